"""Jabel gives the syntax of `source` with the APIs of `release`."""

import pytest

from jdrift.java.availability import Target
from jdrift.java.guard import Guard
from jdrift.java.sites import find_site
from jdrift.project.detector import Detector
from jdrift_training.corpus.records import Levels

ARTIFACT = "<artifactId>jabel-javac-plugin</artifactId>"
OPTION = "<compilerArgs><arg>-Xplugin:jabel</arg></compilerArgs>"
JABEL, PLAIN = Target(8, syntax=17), Target(8)


def pom(settings="", dependency="", source=17):
    levels = f"<source>{source}</source><release>8</release>"
    configuration = f"<configuration>{levels}{settings}</configuration>"
    plugin = f"<plugin><artifactId>maven-compiler-plugin</artifactId>{configuration}</plugin>"
    dependencies = f"<dependencies><dependency>{dependency}</dependency></dependencies>"
    return "pom.xml", f"<project>{dependencies}<build><plugins>{plugin}</plugins></build></project>"


def gradle(script):
    levels = "sourceCompatibility = 17; options.release = 8"
    return "build.gradle", f"tasks.withType(JavaCompile) {{ {levels} }}\n{script}"


def targets(top, build):
    (top / build[0]).write_text(build[1])
    levels = (Detector(top / "m2").level_of(top / f"src/{s}/java/A.java") for s in ("main", "test"))
    return [level.target for level in levels]


@pytest.mark.parametrize(
    ("build", "main", "test"),
    [
        (pom(), PLAIN, PLAIN),
        (pom(OPTION), JABEL, JABEL),
        (pom(OPTION, source=8), PLAIN, PLAIN),
        (pom(dependency=ARTIFACT), JABEL, JABEL),
        (pom(f"<annotationProcessorPaths><path>{ARTIFACT}</path></annotationProcessorPaths>"), JABEL, JABEL),
        (gradle("dependencies { annotationProcessor 'a:b:1' }"), PLAIN, PLAIN),
        (gradle("dependencies { annotationProcessor 'com.github.bsideup.jabel:jabel-javac-plugin:1.0.0' }"), JABEL, PLAIN),
        (gradle("dependencies { testAnnotationProcessor(libs.jabel) }"), PLAIN, JABEL),
        (gradle("compileJava.options.compilerArgs << '-Xplugin:jabel'"), JABEL, PLAIN),
    ],
)  # fmt: skip
def test_which_builds_use_it(tmp_path, build, main, test):
    assert targets(tmp_path, build) == [main, test]


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("var first = word.trim();", []),
        ("int n = switch (word) { default -> 1; };", []),
        ("word.isBlank();", ["needs Java 11"]),
        ("switch (word) { case null -> {} default -> {} }", ["needs Java 21"]),
        ("int _ = 1;", ["needs Java 22"]),
    ],
)
def test_the_guard_takes_syntax_and_apis_at_their_own_levels(tmp_path, text, reasons):
    site = find_site("class A { void f(String word) { ", " } }")
    found = Guard().violations(site, text, targets(tmp_path, pom(OPTION))[0])
    assert [one.reason[one.reason.index("needs") :] for one in found] == reasons


def test_stored_levels_open_with_and_without_a_syntax(tmp_path):
    path = tmp_path / "levels.json"
    path.write_text('{"format_version": 1, "files": {"A.java": [8, false]}}')
    assert Levels.read(path).files == {"A.java": PLAIN}
    Levels(files={"A.java": JABEL}).write(path)
    assert Levels.read(path).files == {"A.java": JABEL}
