"""`jdrift bench --metric compiles`, against the real javac."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from jdrift.completion.request import Choice
from jdrift.errors import JdriftError
from jdrift.project.detector import Detector
from jdrift.scoring.masking import Mask, Scenario
from jdrift_eval.bench.results import read_run
from jdrift_eval.compiles.classpath import read_classpath
from jdrift_eval.compiles.judge import open_judge
from jdrift_eval.compiles.statements import is_finished
from jdrift_training.dataset.cases import Origin
from support import java, reciting_server
from support.process import jdrift, jdrift_json, refusal

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")

SHOP = """package app;

import java.util.List;

/** Caf\u00e9 \U0001f600\U0001f600\U0001f600\U0001f600\U0001f600\U0001f600\U0001f600\U0001f600 */
class Shop {
    int total(List<String> names, Till till) {
        int sum;
        Object seen = «value»names;«»
        «start»sum = till.count();«»
        if («condition»names.isEmpty()«») {
            sum += names.«dot»size();«»
        }
        «last»return sum;«»
    }
}
"""
TILL = "package app; class Till { int count() { return 1; } private int secret() { return 2; } }"
COUNTER = """package app;
class Counter {
    int count(String name) {
        int size = name.trim().length();
        size = Math.max(size, 1);
        return size + name.length();
    }
}
"""


def write(folder, level, **sources):
    """A source's name is its class's, with `__` after each folder."""
    java.write_project(folder, level, files=0)
    for name, text in sources.items():
        path = folder / "src/main/java" / f"{name.replace('__', '/')}.java"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return folder


def unmarked(marked):
    """The source, and each «name»span«» of it."""
    first, *rest = marked.split("«")
    text, spans = first, {}
    for opening, closing in zip(rest[::2], rest[1::2], strict=True):
        name, _, inside = opening.partition("»")
        spans[name] = len(text), len(text + inside)
        text += inside + closing.removeprefix("»")
    return text, spans


def case_in(project, name, marked, span, module=""):
    text, spans = unmarked(marked)
    path = f"{module}src/main/java/{name}.java"
    origin = Origin(project.name, "", path, Detector().level_of(project / path).target)
    return origin.case(text, 0, Mask(Scenario.TOKEN, *spans[span]))


@contextmanager
def judging(project, classpath=(), processors=False):
    with open_judge(project, classpath, processors, lambda step: None) as judge:
        yield judge


def outcome(judge, case, text, *imports):
    verdict = judge.verdict(case, Choice(text, imports))
    if not verdict.is_finished:
        return "unfinished"
    return "compiles" if verdict.compiles else "outside" if verdict.fails_only_outside else "fails"


def left_out(judge):
    return {count.java: (count.left_out, count.files) for count in judge.compilation().files}


def library(folder, services=None, **sources):
    folder.mkdir()
    for name, text in sources.items():
        (folder / f"{name}.java").write_text(text)
    files = list(folder.glob("*.java"))
    subprocess.run(
        ["javac", "-proc:none", "--release", "17", "-d", folder, *files],
        check=True,
        capture_output=True,
    )
    for service, provider in (services or {}).items():
        (folder / "META-INF/services").mkdir(parents=True, exist_ok=True)
        (folder / "META-INF/services" / service).write_text(provider)
    return Path(shutil.make_archive(str(folder), "zip", folder)).rename(f"{folder}.jar")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = write(tmp_path_factory.mktemp("shop"), 8, app__Shop=unmarked(SHOP)[0], app__Till=TILL)
    with judging(project) as judge:
        yield project, judge


@pytest.mark.parametrize(
    ("span", "text", "imports", "expected"),
    [
        ("dot", "hashCode();", (), "compiles"),
        ("dot", "length();", (), "fails"),
        ("dot", "get(0);", (), "fails"),
        ("dot", "size()", (), "unfinished"),
        ("dot", "size());", (), "fails"),
        ("start", "sum = till.secret();", (), "fails"),
        ("start", "sum++;", (), "fails"),  # only flow analysis finds it
        ("start", "till.count();", (), "outside"),
        ("start", "return 1;", (), "outside"),
        ("start", "sum = 1; }", (), "fails"),  # the parser gives up further down
        ("last", "till.count();", (), "outside"),
        ("last", "throw new Exception();", (), "fails"),
        ("value", "List.of();", (), "fails"),  # Java 9
        ("value", "new ArrayList<String>();", (), "fails"),
        ("value", "new ArrayList<String>();", ("java.util.ArrayList",), "compiles"),
        ("value", "names;", ("java.util.Invented",), "fails"),
        ("last", "new Date();", ("java.util.Date",), "outside"),
        ("condition", "sum > 0", (), "compiles"),
        ("condition", "names.size()", (), "fails"),
        ("condition", "sum >", (), "unfinished"),
    ],
)
def test_verdicts(shop, span, text, imports, expected):
    project, judge = shop
    assert outcome(judge, case_in(project, "app/Shop", SHOP, span), text, *imports) == expected


@pytest.mark.parametrize(
    ("suggestion", "hidden", "expected"),
    [
        ("", "a();", False),
        ("a(); // why", "b();", True),
        ('a("x;', "b();", False),
        ("a;", "b);", True),  # wrong, but no half statement
        ("if (a) { b();", "c();", False),
        ("if (a) { b(); }", "c();", True),
        ("for (int i = 0;", "c();", False),
        ("x -> { a(); }", "b);", False),
        ("a.b(", "c", False),
        ("a instanceof", "c", False),
        ("a instanceof List<?>", "c", True),
        ('a == "x"', "c", True),
        ("a < .5", "c", True),
    ],
)
def test_what_is_finished(suggestion, hidden, expected):
    assert is_finished(suggestion, hidden) == expected


def test_each_module_has_its_own_level_and_sees_only_the_modules_that_it_uses(tmp_path):
    user = "package a; import c.Core; class A { Object f() { new Core(); return «it»null;«» } }"
    write(tmp_path / "a", 11, a__A=unmarked(user)[0])
    write(tmp_path / "b", 8, b__Other="package b; public class Other {}")
    core = "package c; public class Core { Object f() { return «it»null;«» } }"
    write(tmp_path / "c", 8, c__Core=unmarked(core)[0])
    (tests := tmp_path / "a/src/test/java/a").mkdir(parents=True)
    (tests / "Helper.java").write_text("package a; class Helper {}")
    with judging(tmp_path) as judge:
        new = case_in(tmp_path, "a/A", user, "it", "a/")
        old = case_in(tmp_path, "c/Core", core, "it", "c/")
        assert left_out(judge) == {8: (0, 2), 11: (0, 1)}
        assert [outcome(judge, one, '"".strip();') for one in (new, old)] == ["compiles", "fails"]
        classes = ("Core", "b.Other", "Helper")
        assert [outcome(judge, new, f"new {name}();") for name in classes] == [
            *("compiles", "fails", "fails")
        ]


def test_a_broken_file_takes_along_only_those_that_cannot_do_without_it(tmp_path):
    user = "package app; class User { int f() { return «it»new Body().g();«» } }"
    write(
        tmp_path,
        11,
        app__User=unmarked(user)[0],
        app__Body='package app; class Body extends Thread { final int n; Body() { super(""); } int g() { return nope; } }',
        app__Head="package app; class Head extends Missing {}",
        app__Heir="package app; class Heir extends Head {}",
        app__Torn="package app; class Torn { void f( }",
    )
    with judging(tmp_path) as judge:
        case = case_in(tmp_path, "app/User", user, "it")
        assert left_out(judge) == {11: (4, 5)}
        assert outcome(judge, case, "new Body().g() + 1;") == "compiles"
        assert outcome(judge, case, "new Head().invented();") == "fails"


def test_sealed_classes_may_cross_the_packages_of_a_module(tmp_path):
    leaf = "package b; public final class Leaf extends a.Tree { int f() { return «it»1;«» } }"
    tree = "package a; public sealed class Tree permits b.Leaf {}"
    write(
        tmp_path / "m",
        17,
        **{"module-info": "module m {}"},
        a__Tree=tree,
        b__Leaf=unmarked(leaf)[0],
    )
    user = "package u; class User { Object f() { new a.Tree(); return «it»null;«» } }"
    write(tmp_path / "u", 17, u__User=unmarked(user)[0])
    with judging(tmp_path) as judge:
        inside = case_in(tmp_path, "b/Leaf", leaf, "it", "m/")
        assert [outcome(judge, inside, t) for t in ("2;", "true;", "3;")] == [
            *("compiles", "fails", "compiles")
        ]
        outside = case_in(tmp_path, "u/User", user, "it", "u/")
        assert outcome(judge, outside, "new a.Tree() instanceof b.Leaf;") == "compiles"


def test_a_file_is_read_and_saved_in_its_own_encoding(tmp_path):
    marked = "package app; class A { int f(int caf\u00e9) { return «it»caf\u00e9;«» } }"
    pom = write(tmp_path, 8) / "pom.xml"
    declared = "<project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>"
    pom.write_text(pom.read_text().replace("<properties>", f"<properties>{declared}"))
    (tmp_path / "src/main/java/app/A.java").write_text(unmarked(marked)[0], "latin-1")
    with judging(tmp_path) as judge:
        case = case_in(tmp_path, "app/A", marked, "it")
        assert outcome(judge, case, "-caf\u00e9;") == "compiles"
        assert outcome(judge, case, "((Comparable<A>) \u03c0 -> 1).hashCode();") == "fails"


def test_the_classpath_runs_no_code_unless_processors_are_asked_for(tmp_path):
    ran = tmp_path / "ran"
    touch = f"static {{ new java.io.File({json.dumps(str(ran))}).mkdir(); }}"
    jar = library(
        tmp_path / "tools",
        {"javax.annotation.processing.Processor": "Maker", "com.sun.source.util.Plugin": "Eager"},
        Eager=f"""public class Eager implements com.sun.source.util.Plugin {{ {touch}
            public String getName() {{ return "Eager"; }}
            public boolean autoStart() {{ return true; }}
            public void init(com.sun.source.util.JavacTask task, String... args) {{}} }}""",
        Maker=f"""import java.util.Set; import javax.annotation.processing.*;
            @SupportedAnnotationTypes("java.lang.Deprecated")
            public class Maker extends AbstractProcessor {{ {touch}
            public boolean process(Set<? extends javax.lang.model.element.TypeElement> found, RoundEnvironment round) {{
                System.out.println("jdrift");
                if (!found.isEmpty()) try (var file = processingEnv.getFiler().createSourceFile("app.Made").openWriter()) {{
                    file.write("package app; class Made {{ static int one = 1; }}");
                }} catch (java.io.IOException error) {{ throw new RuntimeException(error); }}
                return false; }} }}""",
    )
    marked = "package app; @Deprecated class A { int f() { return «it»Made.one;«» } }"
    project = write(tmp_path / "shop", 11, app__A=unmarked(marked)[0])
    with judging(project, [jar]) as judge:
        assert left_out(judge) == {11: (1, 1)}
        assert "--processors" in judge.compilation().warning
    assert not ran.exists()
    with judging(project, [jar], processors=True) as judge:
        case = case_in(project, "app/A", marked, "it")
        assert [outcome(judge, case, t) for t in ("-Made.one;", "Made.two;")] == [
            "compiles",
            "fails",
        ]
    assert ran.exists()


def test_a_classpath_is_a_list_or_a_file_that_holds_one(tmp_path):
    jars = [tmp_path / f"{name} {'x' * 200}.jar" for name in "ab"]
    for jar in jars:
        jar.touch()
    (listed := tmp_path / "cp.txt").write_text(os.pathsep.join(map(str, jars)))
    warnings = []
    for given in ([str(listed)], [listed.read_text()], map(str, jars), [str(tmp_path / "*")]):
        assert read_classpath(given, warnings.append) == jars
    assert not warnings
    assert read_classpath([f"{jars[0]}{os.pathsep}gone"], warnings.append) == jars[:1]
    assert "gone" in warnings[0]
    with pytest.raises(JdriftError, match="does not exist"):
        read_classpath(["cp.typo"], warnings.append)


def test_a_server_is_judged_by_version_with_its_imports_and_resumes(tmp_path):
    project, out = tmp_path / "shop", tmp_path / "run.jsonl"
    source = "package app; class A { void f(int n) { n++; if (n > 0) { n = -n; } } }"
    write(project / "old", 8, app__A=source)
    write(project / "new", 11, app__A=source, app__Torn="package app; class Torn { <b> }")
    script = tmp_path / "script.json"
    script.write_text(
        json.dumps(
            {
                "manual": ['Objects.hash(List.of("<i>"));', "java.util.List", "java.util.Objects"],
                "automatic": ["name."],
            }
        )
    )
    server = shlex.join([sys.executable, reciting_server.__file__, str(script)])
    command = ["bench", project, "--metric", "compiles", "--scenario", "block", "--out", out]
    rows = jdrift_json(tmp_path, *command, "--server", server)
    keys = "java", "n", "finished", "compiles", "failures", "files", "files_left_out"
    assert [[row[key] for key in keys] for row in rows] == [
        *([8, 2, 2, 0, 2, 1, 0], [11, 2, 2, 1, 0, 2, 1])
    ]
    assert [(row["automatic"]["unfinished"], row["automatic"]["compiles"]) for row in rows] == [
        (2, None)
    ] * 2

    jdrift(tmp_path, "compare", out, "--html", page := tmp_path / "report.html")
    assert "<td>100.0%</td>" in (html := page.read_text()) and "cannot find symbol" in html
    assert "&lt;i&gt;" in html and "<i>" not in html

    script.write_text("{}")  # were it asked again, it would fail
    forged = out.read_text().replace("cannot find symbol", "forged")
    out.write_text(forged)
    again = jdrift(tmp_path, *command, "--server", server)
    assert "1 of 3 files do not compile" in again.stderr and "100.0%" in again.stdout
    assert "forged" in out.read_text()
    jdrift(tmp_path, *command, "--server", server, "--classpath", tmp_path / "shop")
    assert "forged" not in out.read_text() and len(read_run(out).predictions) == 4


def test_the_deployed_model_is_judged_on_the_suggestions_of_exact_match(own_home, tmp_path):
    project = write(tmp_path / "shop", 11, app__Counter=COUNTER)
    [cell] = jdrift_json(own_home, "bench", project, "--scenario", "token")
    asked = read_run(Path(cell["results"])).predictions
    [row] = jdrift_json(own_home, "bench", project, "--scenario", "token", "--metric", "compiles")
    assert row["silent"] + row["unfinished"] + row["finished"] == row["n"] == 3
    judged = read_run(Path(row["results"])).predictions
    assert [(one.text, one.ms) for one in judged] == [(one.text, one.ms) for one in asked]
    assert all(one.verdict and one.automatic_verdict for one in judged)


def test_it_says_why_it_cannot_judge(tmp_path):
    def why(project, *options, **variables):
        return refusal(tmp_path, "bench", project, "--metric", "compiles", *options, **variables)

    project = write(tmp_path / "shop", 17, app__Counter=COUNTER.replace("Math", "lib.Maths"))
    assert "needs a JDK" in why(project, JAVA_HOME="", PATH=str(tmp_path))
    assert "no javac in JAVA_HOME" in why(project, JAVA_HOME=str(tmp_path))
    said = why(project)
    assert "Counter.java:5: package lib does not exist" in said and "--classpath" in said
    jar = library(
        tmp_path / "lib",
        Maths="package lib; public class Maths { public static int max(int a, int b) { return a; } }",
    )
    with judging(project, [jar]) as judge:
        assert left_out(judge) == {17: (0, 1)}

    assert "too old for Java 99" in why(write(tmp_path / "new", 99, app__Counter=COUNTER))
    assert "set JAVA_HOME to JDK 4" in why(write(tmp_path / "old", "1.4", app__Counter=COUNTER))
    assert "not a dataset" in why(Path(__file__).with_name("stored") / "dataset")
    assert "for --metric compiles" in refusal(tmp_path, "bench", project, "--processors")
