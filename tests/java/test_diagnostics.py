import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.completions import completions_at
from jdrift.java.diagnostics import errors_in, warnings_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.sites import find_site
from support.scripted import CURSOR, write_files

MAIN = """package app;
import depot.*;
import java.io.*;
import java.util.*;
import java.util.stream.*;
import static java.lang.Math.max;
class Main {
    static final int FIXED = 1;
    int n, own; boolean flag; Object o; String text; String[] array;
    List<String> names; Map<String, Integer> index; Crate crate; Load load; Point point;
    int f(int local) {
        ▮
        int later = 0;
        return 0;
    }
}
"""
DEPOT = {
    "depot/Base.java": "package depot; public class Base { public int shared; public int inherited() { return 0; } protected int guarded() { return 0; } }",
    "depot/Crate.java": "package depot; public class Crate extends Base { public static int LIMIT; private int grams; public Crate(int grams) {} public int mass() { return 0; } public String sticker() { return null; } }",
    "depot/Load.java": "package depot; public enum Load { EMPTY, BRIMMING }",
    "depot/Point.java": "package depot; public record Point(int x, int y) {}",
    "depot/Shape.java": "package depot; public sealed interface Shape { record Dot() implements Shape {} record Line() implements Shape {} }",
}
LINES = Path(__file__).with_name("diagnostic_cases.txt").read_text("utf-8").splitlines()
CASES = [line.split(maxsplit=1) for line in LINES if line and not line.startswith("#")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    (index := ProjectIndex(write_files(tmp_path_factory.mktemp("src"), DEPOT))).refresh()
    return index


def reader_at(project, source, name="app/Main.java"):
    site = find_site(*source.split(CURSOR))
    return InsertionReader(site, Target(17), project.classpath(project.root / name))


def verdict(reader, text):
    insertion = reader.in_file(text)
    assert not insertion.error_bytes
    return "bad" if errors_in(insertion) else "hmm" if warnings_in(insertion) else "ok"


@pytest.mark.parametrize(("expected", "code"), CASES)
def test_case(project, expected, code):
    assert verdict(reader_at(project, MAIN), code) == expected


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")
def test_javac_agrees_with_the_cases(project, tmp_path):
    for number, (_, code) in enumerate(CASES):
        source = MAIN.replace(CURSOR, code).replace("Main", f"Main{number}")
        (tmp_path / f"Main{number}.java").write_text(source, "utf-8")

    def failing(files):
        options = ["-XDrawDiagnostics", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "9999"]
        command = ["javac", "-d", tmp_path / "out", "-sourcepath", project.root, *options, *files]
        output = subprocess.run(command, capture_output=True, text=True).stderr
        return {int(n) for n in re.findall(r"Main(\d+)\.java:\S+ compiler\.err", output)}

    # One kind of error can hide another, so the rest are compiled again.
    left = set(range(len(CASES)))
    while failed := failing([tmp_path / f"Main{number}.java" for number in left]):
        left -= failed
    assert [code for n, (kind, code) in enumerate(CASES) if (n in left) != (kind == "ok")] == []


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("class A extends Unknown { void f() { ▮ } }", "inherited(field).more();"),
        ("class A { lib.Client client; void f() { ▮ } }", "int n = client.anything(1).size;"),
        ("import static lib.Api.*; class A { void f() { ▮ } }", "call(CONSTANT);"),
        ("class A { void f() { new lib.Base() { void g() { ▮ } }; } }", "inherited(field);"),
        ("class A { interface H extends lib.Handler {} void on(H h) { ▮ } }", "on(() -> {});"),
        ("class A { <T extends lib.Node> void f(T t) { ▮ } }", "t.visit();"),
        ("class A { lib.B b; int f() { return ▮ } }", "java.util.Arrays.stream(b.all()).sum();"),
        ("class A { void e( { } void f() { ▮ } }", "e();"),
        ("class A { String s; int e() { return Math.\n } void f() { ▮ } }", "s.trim();"),
        ("class A { String s; int e() { return 1 +\n } void f() { ▮ } }", "s.trim();"),
        (
            "interface Any { Object build(); } interface Of<T> { T build(); }"
            " interface Builder extends Any, Of<String> {} class A { int f(Builder b) { return ▮ } }",
            "b.build().length();",
        ),
        # A line that is half typed, and would run into the next.
        ("class A { void f(String s) {\n  s.\n  int n = 1;\n  ▮\n } }", "n++;"),
        ("class A { void f(String s) {\n  Object\n  s = null;\n  ▮\n } }", "s.trim();"),
        ("class A { void f(String s) {\n  int\n\n  s.trim();\n  ▮\n } }", "s.trim();"),
        # A jump above a stub, above code that awaits a brace, and one that the user began.
        ("class A { String f(String s) {\n  ▮\n  return null;\n } }", "return s;"),
        ("class A { void f(String s) {\n  if (s == null) {\n    ▮\n  s.trim();\n } }", "return;"),
        ("class A { void f(String s) {\n  ret▮\n  s.trim();\n } }", "urn;"),
        # What the user wrote, or has yet to write, is not the suggestion's fault.
        ("class A { void f(String s) { missing(▮); } }", "s"),
        ("class A { void f(String s) { int n = s.substring(▮); } }", "1"),
        ("class A { void f(String s) { int n = s.substring(▮)\n } }", "1"),
        ("class A { int f(String s) { return ▮\n } }", "s.trim()"),
        ("class A { int f(String s) { return ▮\n } }", "s.length"),
    ],
)
def test_where_a_type_is_unknown_nothing_is_said(project, source, text):
    assert errors_in(reader_at(project, source).in_file(text)) == []


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("class A { void f(String s) { s.substring(▮)\n } }", "s"),
        ("class A { void f(String s) { s.replace(▮); } }", "s"),
        ("class A { void f(String s) { s.substring(1, ▮\n } }", ");"),
        ("class A { int f(String s) { return s▮ } }", ";"),
        ("class A { int f(String s) { return s.▮(); } }", "trim"),
        ("class A { static final String B = ▮ }", "B;"),
    ],
)
def test_the_code_around_the_cursor_counts(project, source, text):
    assert verdict(reader_at(project, source), text) == "bad"


@pytest.mark.parametrize(
    ("typed", "has", "lacks", "fitting"),
    [
        ("n = crate.", "mass inherited shared toString", "grams guarded LIMIT clone", "mass inherited shared hashCode"),
        ("text = crate.", "mass", "", "sticker toString"),
        ("n = Crate.", "LIMIT class", "mass", "LIMIT"),
        ("n = array.", "length", "size", "length hashCode"),
        ("names.stream().map(String::", "trim valueOf new", "CASE_INSENSITIVE_ORDER", ""),
        ("names.forEach(each -> each.", "trim", "size", ""),
        ("o = new Map.", "Entry", "of", ""),
        ("switch (load) { case EMPTY -> {} case ", "BRIMMING", "EMPTY values", "BRIMMING"),
        ("point = new ", "Point Crate ArrayList int", "Nowhere", "Point"),
        ("text.concat(", "local own max null Anything", "later missing", "text toString"),
        ("if (", "flag", "missing", "flag equals"),
        ("if (flag) { n = 1; while (crate.", "mass", "grams", "equals"),
        ("int ", "anything", "", ""),
        ("names.forEach(", "anything", "", ""),
        ("unknown().", "anything", "", ""),
    ],
)  # fmt: skip
def test_the_names_that_can_follow(project, typed, has, lacks, fitting):
    found = completions_at(reader_at(project, MAIN), typed)
    allowed = {
        name for name in f"{has} {lacks}".split() if name in found.names or found.may_begin(name)
    }
    assert (allowed, found.fitting) == ({*has.split()}, {*fitting.split()})


@pytest.mark.parametrize(
    ("typed", "has", "lacks"),
    [
        ("import java.util.", "Map concurrent", "List SequencedMap Nowhere"),
        ("import depot.Shape.", "Dot", "Crate"),
        ("import static java.lang.Math.", "abs PI", "toString"),
    ],
)
def test_the_names_in_an_import(project, typed, has, lacks):
    found = completions_at(
        reader_at(project, f"import java.util.List;\n{typed}▮\nclass A {{}}"), ""
    )
    assert {*has.split()} <= found.names and not {*lacks.split()} & found.names
    assert not found.may_begin("N")


def test_a_sealed_types_unused_cases_fit(project):
    source = "class A { void f(depot.Shape s) { switch (s) { case Dot d -> {} case ▮ } } }"
    assert completions_at(reader_at(project, source), "").fitting == {"Line"}


def test_the_table_follows_unsaved_edits(project):
    crate = project.root / "depot/Crate.java"
    project.edit(crate, DEPOT["depot/Crate.java"].replace("mass", "weight"))
    assert [
        verdict(reader_at(project, MAIN), f"crate.{name}();") for name in ("mass", "weight")
    ] == ["bad", "ok"]
    project.edit(crate, None)
    assert verdict(reader_at(project, MAIN), "crate.mass();") == "ok"


WORDS = [*"(){}[]<>;,.@=?:+!", "::", "->", "n", "names", "Crate", "new", "var", "class", "case"]
WORDS += ["switch", "return", "try", "this", "super", "instanceof", "1", '"é"', "\n", "int", "for"]
SOUP = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)


@given(before=SOUP, text=SOUP, after=SOUP)
def test_any_text_gets_a_verdict(project, before, text, after):
    reader = reader_at(project, MAIN.replace(CURSOR, before + CURSOR + after))
    insertion = reader.in_file(text)
    assert all(one.start <= one.end for one in errors_in(insertion) + warnings_in(insertion))
    found = completions_at(reader, text)
    assert found.fitting <= found.names
