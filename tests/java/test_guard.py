import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.guard import Guard
from jdrift.java.sites import find_site
from jdrift.java.symbols.classpath import NO_PROJECT

TEMPLATE = """package app;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import static java.util.function.Predicate.*;
[imports]
class Main {
    int n; boolean b; Object o; String text; String[] array; List raw;
    List<String> names; Map<String, Integer> index; Optional<String> maybe;
    static class Own { boolean isBlank() { return true; } }
    String name() { return "größe"; }
    [members]
    void f() {
        [statements]
    }
}
"""
NEIGHBOURS = {
    "Neighbour": """package app;
        class Neighbour extends java.util.ArrayList<String> {
            String title() { return ""; }
            boolean isBlank() { return true; }
            public String getFirst() { return ""; }
        }""",
    "Module": "package app; class Module {}",
}
LEVELS = range(2, 27)


def read_cases():
    for line in Path(__file__).with_name("guard_cases.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line
        elif case := re.fullmatch(r"((?:\d*-\d* +)+)(?:p(\d+) +)?(.*)", line):
            spans = (span.split("-") for span in case[1].split())
            levels = {n for a, b in spans for n in range(int(a or 26), int(b or 26) + 1)}
            code = case[3] if "⟦" in case[3] else f"⟦{case[3]}⟧"
            source = re.sub(r"\[[a-z]{7,}]", "", TEMPLATE.replace(section, code))
            yield pytest.param(source, levels, int(case[2] or 0), id=case[3])


CASES = list(read_cases())


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("src") / "app").mkdir()
    for name, source in NEIGHBOURS.items():
        (folder / f"{name}.java").write_text(source)
    return folder


def violation(source, java, preview=False, classpath=NO_PROJECT, guard=None):
    before, text, after = re.split("[⟦⟧]", source)
    site = find_site(before, after)
    found = (guard or Guard()).violations(site, text, Target(java, preview), classpath)
    return found[0] if found else None


@pytest.mark.parametrize(("source", "levels", "first_preview"), CASES)
def test_case_at_every_level(package, source, levels, first_preview):
    guard, project = Guard(), ProjectIndex(package)
    project.refresh()
    classpath = project.classpath(package / "Main.java")

    def accepting(preview):
        return {java for java in LEVELS if not violation(source, java, preview, classpath, guard)}

    assert accepting(False) == levels & {*LEVELS}
    if first_preview:
        assert accepting(True) == (levels | {*range(first_preview, 27)}) & {*LEVELS}


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_javac_agrees_with_the_cases(package, tmp_path):
    usage = subprocess.run(["javac", "--help"], capture_output=True, text=True).stdout
    latest = int(re.search(r"Supported releases:[\d,\s]*?(\d+)\s*[^\d,\s]", usage)[1])
    releases = [java for java in (8, 9, 10, 11, 14, 16, 17, 21, 22, 25) if java <= latest]
    for number, case in enumerate(CASES):
        source = re.sub("[⟦⟧]", "", case.values[0]).replace("Main", f"Main{number}")
        source = source.replace("HttpClient", "java.net.http.HttpClient")  # it is not imported
        (tmp_path / f"Main{number}.java").write_text(source, "utf-8")

    files = [*package.glob("*.java"), *tmp_path.glob("*.java")]
    for java in releases:
        options = ["-XDrawDiagnostics", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "9999"]
        command = ["javac", "--release", str(java), "-encoding", "utf-8", "-d", tmp_path, *options]
        output = subprocess.run([*command, *files], capture_output=True, text=True).stderr
        failed = {int(n) for n in re.findall(r"Main(\d+)\.java:\S+ compiler\.err", output)}
        wrong = [c.id for n, c in enumerate(CASES) if (n in failed) == (java in c.values[1])]
        assert (java, wrong) == (java, [])


@pytest.mark.parametrize(
    ("source", "java", "reason"),
    [
        # What the user wrote is not the suggestion's fault.
        ("class A { void f() { var a = List.of(⟦1, 2⟧); } }", 8, None),
        ("class A { void f() { Runnable r = () -> ⟦f();⟧ } }", 7, None),
        # Libraries.
        ("import com.google.common.collect.ImmutableList; class A { Object o = ⟦ImmutableList.of(1);⟧ }", 6, None),
        ("import io.vavr.collection.List; class A { Object o = ⟦List.of(1);⟧ }", 8, None),
        ("import org.jooq.*; class A { ⟦Record r;⟧ }", 8, None),
        ("import java.util.*; class A extends Unknown implements List { Object o = ⟦getFirst();⟧ }", 8, None),
        ("class A { Object o = ⟦unknown().stream().toList();⟧ }", 8, None),
        ("import javax.xml.bind.Marshaller; class A { ⟦javax.xml.bind.JAXBContext c;⟧ }", 17, None),
        ("import javax.annotation.PostConstruct; class A { ⟦@PostConstruct⟧ void f() {} }", 17, None),
        ("class A { ⟦javax.xml.bind.JAXBContext c;⟧ }", 11, "javax.xml.bind.JAXBContext was removed in Java 11"),
        # Not imported yet.
        ("class A { void f() { List<String> roles = ⟦List.of();⟧ } }", 8, "java.util.List.of needs Java 9"),
        # Unfinished code.
        ("class A { void f(String s) { ⟦if (s.isBlank())⟧\n } }", 8, "java.lang.String.isBlank needs Java 11"),
        ("class A { void f(String s) { g(⟦s.strip()⟧)\n h(); } }", 8, "java.lang.String.strip needs Java 11"),
        ("class A { void f(String s) {\n return ⟦s.strip();⟧", 8, "java.lang.String.strip needs Java 11"),
        ("class A { void e() { return Optional.\n }\n void f(String s) { ⟦s.strip();⟧ } }", 8, "java.lang.String.strip needs Java 11"),
        ("class A { int f(int n) { return ⟦switch (n)⟧\n } }", 11, "a switch expression needs Java 14"),
        ("class A { void f(int n) { switch (n) { ⟦case 1 ->⟧\n } } }", 11, "an arrow in a switch needs Java 14"),
        ("class A { ⟦record P(int x)⟧\n }", 11, "a record needs Java 16"),
        ("class A { String s; void f() { boolean b = ⟦s.isBlank();⟧ }\n void k() { a.map(x ->\n } }", 8, "java.lang.String.isBlank needs Java 11"),
        ('class A { void k() { g("abc\n }\n void f(String s) { ⟦s.strip();⟧ g("d"); } }', 8, "java.lang.String.strip needs Java 11"),
        ("class A {\n @Foo(\n void f(String s) {\n ⟦s.strip();⟧ } }", 8, "java.lang.String.strip needs Java 11"),
        ("class A { void f() { String s = g()\n ⟦s.strip();⟧ } }", 8, "java.lang.String.strip needs Java 11"),
        ("class A { void f(String s) { g(a, ⟦h(s.strip(),⟧\n } }", 8, "java.lang.String.strip needs Java 11"),
        ("class A { boolean f(String s) { return s.⟦isBlank⟧; } }", 8, "java.lang.String.isBlank needs Java 11"),
        ("class A { void f(int n) { switch (n) { case 1: break; ⟦case 2 -> g();⟧ } } }", 8, "an arrow in a switch needs Java 14"),
        ("class A { void f(int n) { switch (n) { case 1: break;\n default ⟦-> throw e;⟧\n } } }", 8, "an arrow in a switch needs Java 14"),
        # Beside unknown classes.
        ("import lombok.*;\nclass A { List<String> a = ⟦List.of();⟧ }", 8, "java.util.List.of needs Java 9"),
        ("import io.vavr.collection.*;\nclass A { List<String> a;\n Object b = ⟦List.of();⟧ }", 8, None),
        ("import lombok.var; class A { void f() { ⟦var a = 1;⟧ } }", 8, None),
        ("class A extends Base { ⟦Record r;⟧ }", 8, None),
        ("import static lib.Types.*; class A { ⟦Record r;⟧ }", 8, None),
        ("class A { ⟦Record r;⟧ }", 8, "java.lang.Record needs Java 16"),
        ("import javax.xml.bind.annotation.XmlElement; import ⟦javax.xml.bind.JAXBContext;⟧", 17, None),
        ("import jdk.jfr.Event; class A { ⟦Event e;⟧ }", 8, "jdk.jfr.Event needs Java 11"),
        ("class A { Object f(B[] a) { return ⟦Arrays.stream(a).map(B::c).toList();⟧ } }", 8, "java.util.stream.Stream.toList needs Java 16"),
        ("class A { Object o = ⟦Arrays.stream(B.values()).toList();⟧ }", 8, "java.util.stream.Stream.toList needs Java 16"),
        ("class A { Predicate<String> f() { return s -> ⟦s.isBlank();⟧ } }", 8, "java.lang.String.isBlank needs Java 11"),
        # The rest of the table.
        ('class A { String s = ⟦"""\n a""";⟧ }', 11, "a text block needs Java 15"),
        ('class A { String s = ⟦STR."a";⟧ }', 21, "a string template is a preview"),
        ('class A { String s = name().⟦"a";⟧ }', 8, "a string template is a preview"),
        ("⟦void main() {}⟧", 21, "a method outside a class needs Java 25"),
        ("class Secret extends java.util.concurrent.ForkJoinPool { void f() { ⟦try (Secret s = null) {}⟧ } }", 17, "java.util.concurrent.ForkJoinPool as a resource needs Java 19"),
        ("⟦module a {}⟧", 8, "a module needs Java 9"),
        ("class A { List<⟦@B String⟧> a; }", 7, "a type annotation needs Java 8"),
        ("class A { @B ⟦@B⟧ int a; }", 7, "a repeated annotation needs Java 8"),
        ("class A { void f() { ⟦Object enum = null;⟧ } }", 5, "`enum` as a name was removed in Java 5"),
        ("class A { void f() { ⟦Object enum = null;⟧ } }", 4, None),
        ("class A { void f(Object o) { switch (o) { ⟦case S.P(int x): ⟧ } } }", 17, "a record pattern needs Java 21"),
        ("class A extends A { class B extends B.B { Object o = ⟦new B().x.y();⟧ } }", 8, None),
    ],
)  # fmt: skip
def test_reason(source, java, reason):
    found = violation(source, java)
    assert (found and found.reason) == reason


def test_the_violation_covers_what_to_rewrite():
    found = violation('class A { Object o = ⟦f("é", List.of(1));⟧ }', 8)
    assert 'f("é", List.of(1));'[found.start : found.end] == "List.of("


def test_parameters_that_were_parsed_without_their_lambda_have_no_type():
    assert violation("class A { void f() { .(a, b)⟦)a.c(⟧ } }", 8) is None


WORDS = [*"(){}[]<>;,.@=", "::", "->", "a", "List", "new", "var", "class", "case", "switch", '"']
WORDS += ["import", "static", "try", "this", "super", "instanceof", "of", "1", "é", "\n", "int"]
SOUP = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(before=SOUP, text=SOUP, after=SOUP, java=st.sampled_from([2, 7, 17]), inside=st.booleans())
def test_any_text_gets_a_verdict_that_lies_within_it(before, text, after, java, inside):
    source = f"{before}⟦{text}⟧{after}"
    found = violation(f"class A {{ void f() {{ {source} }} }}" if inside else source, java)
    assert found is None or 0 <= found.start <= found.end <= len(text)
