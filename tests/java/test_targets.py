"""Every `@Target` in front of every kind of declaration, with javac as the judge."""

import re
import shutil
import subprocess
from itertools import product

import pytest

from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.diagnostics import errors_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.sites import find_site
from jdrift.java.symbols.stubs import stub_of
from jdrift.java.types import ELEMENT_TYPES
from support.scripted import CURSOR, write_files

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")

TARGETS = {f"On_{one}": [one] for one in sorted(ELEMENT_TYPES)}
TARGETS |= {"OnTwo": ["FIELD", "METHOD"], "Nowhere": [], "Anywhere": None}
PLACES = [
    "▮\nclass A {}",
    "▮\n@interface A {}",
    "class A {\n▮\nint a;\n}",
    "class A {\n▮\nint a = 1, b;\n}",
    "class A {\n▮\n@Deprecated\nint f() { return 0; }\n}",
    "class A {\n▮\nA() {}\n}",
    "class A {\n▮\nenum B {}\n}",
    "interface A {\n▮\nint B = 1;\n}",
    "@interface A {\n▮\nint value();\n}",
    "record A(▮ int a) {}",
    "record A(int a) {\n▮\nA {}\n}",
    "class A { void f(▮ int a) {} }",
    "class A { void f(▮ int... a) {} }",
    "class A { void f() {\n▮\nint a = 1;\n} }",
    "class A { void f() { try {} catch (▮ Error e) {} } }",
]


def declaration(name, targets):
    listed = ", ".join(f"ElementType.{one}" for one in targets or ())
    target = "" if targets is None else f"@Target({{{listed}}})"
    return f"import java.lang.annotation.*; {target} @interface {name} {{}}"


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    files = {f"{name}.java": declaration(name, targets) for name, targets in TARGETS.items()}
    return write_files(tmp_path_factory.mktemp("annotations"), files)


def test_an_annotation_is_vetoed_exactly_where_javac_rejects_it(sources, tmp_path):
    (project := ProjectIndex(sources)).refresh()
    cases, vetoed = list(product(PLACES, TARGETS)), set()
    for number, (place, name) in enumerate(cases):
        site = find_site(*place.split(CURSOR))
        reader = InsertionReader(site, Target(17), project.classpath(sources / "A.java"))
        if errors_in(reader.in_file(f"@{name}")):
            vetoed.add((place, name))
        source = re.sub(r"\bA\b", f"A{number}", place).replace(CURSOR, f"@{name}")
        (tmp_path / f"A{number}.java").write_text(source, "utf-8")
    options = ["-XDrawDiagnostics", "-XDshould-stop.ifError=FLOW", "-Xmaxerrs", "9999"]
    files = [*sources.glob("*.java"), *tmp_path.glob("*.java")]
    output = subprocess.run(["javac", "-d", tmp_path, *options, *files], capture_output=True).stderr
    numbers = re.findall(rb"A(\d+)\.java:\S+ compiler\.err", output)
    assert vetoed == {cases[int(number)] for number in numbers}


def test_a_class_file_gives_its_targets(sources, tmp_path):
    subprocess.run(["javac", "-d", tmp_path, *sources.glob("*.java")], check=True)
    stubs = (stub_of(path.read_bytes(), "", []) for path in tmp_path.glob("*.class"))
    assert {one.name: one.targets for one in stubs} == TARGETS
