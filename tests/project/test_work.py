"""Large builds get the right level, for work that is counted and never timed."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from jdrift.project.detector import Detector
from jdrift.project.gradle import sources
from jdrift.project.gradle.configuration import Configuration
from jdrift.project.gradle.interpreter import Interpreter
from project.published import save

SOURCE = "src/main/java/A.java"
LEVEL = "java.sourceCompatibility = 11"
PATIENCE = 20  # seconds, which only a failing test waits


def listed(count, form="'m{}'"):
    return ", ".join(map(form.format, range(count)))


@pytest.fixture
def steps(monkeypatch):
    evaluate, taken = Interpreter.evaluate, []
    monkeypatch.setattr(Interpreter, "evaluate", lambda *call: taken.append(1) or evaluate(*call))
    return taken


NAMES = f"def names = [{listed(1000)}]\ndef pairs = []\n"
LARGE = {
    "each in each": (NAMES + "names.each { a -> names.each { b -> pairs << a + b } }", 30_000),
    "for in for": (NAMES + 'for (a in names) for (b in names) println "$a$b"', 30_000),
    "collect in collect": (NAMES + "names.collect { a -> names.findAll { it != a } }", 30_000),
    "a string of lines": ("def text = '''" + "a line/of $text\n" * 112_000 + "'''", 20),
    "a string of escapes": ('def text = "' + "a\\n" * 600_000 + '"', 20),
    "nested returns": ("def f() {\n" + "if (a) { if (b) return 1 }\n" * 20 + "}\nf()", 200),
    "returns in a row": ("def f() {\n" + "if (a) return 1\n" * 2000 + "}\nf()", 12_000),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_script_keeps_its_level(tmp_path, steps, name):
    script, most = LARGE[name]
    save(tmp_path, {"build.gradle": f"{script}\n{LEVEL}"})
    assert Detector().level_of(tmp_path / SOURCE).java == 11
    assert len(steps) < most


def test_a_level_set_in_a_loop_that_is_too_long_is_unknown(tmp_path):
    body = "if (a + b == 'm999m999') java.sourceCompatibility = 17"
    loops = f"names.each {{ a -> names.each {{ b -> {body} }} }}"
    save(tmp_path, {"build.gradle": f"{NAMES}{LEVEL}\n{loops}"})
    level = Detector().level_of(tmp_path / SOURCE)
    assert (level.java, level.problem) == (None, None)
    assert "build.gradle:4 is too long to follow" in level.source


def test_a_long_loop_is_followed_to_its_end(tmp_path):
    save(tmp_path, {"build.gradle": f"{NAMES}names.each {{ if (it == 'm999') {LEVEL} }}"})
    assert Detector().level_of(tmp_path / SOURCE).java == 11


def test_continuation_lines(tmp_path):
    properties = "notes=" + "some words\\\n" * 150_000 + "level=8\nlev\\\n  el\\u0020set : 1\\\n  1"
    script = "java.sourceCompatibility = findProperty('level') ?: findProperty('level set')"
    save(tmp_path, {"build.gradle": script, "gradle.properties": properties})
    level = Detector().level_of(tmp_path / SOURCE)
    assert level.java == 11
    assert "gradle.properties:150002" in level.source


@pytest.mark.parametrize("script", ["a\n" * 900_000, f'"{"$a" * 900_000}"'], ids=["code", "string"])
def test_too_many_tokens_are_refused_before_they_are_followed(tmp_path, steps, script):
    save(tmp_path, {"build.gradle": script})
    assert "over 200,000 tokens" in Detector().level_of(tmp_path / SOURCE).problem
    assert not steps


PROJECTS = "project(':m{}')"
LISTS = {
    "configure": lambda n: f"configure([{listed(n, PROJECTS)}]) {{ {LEVEL} }}",
    "a variable": lambda n: f"def ours = [{listed(n, PROJECTS)}]\nconfigure(ours) {{ {LEVEL} }}",
    "listOf": lambda n: f"configure(listOf({listed(n, PROJECTS)})) {{ {LEVEL} }}",
    "collect": lambda n: f'configure([{listed(n)}].collect {{ project(":$it") }}) {{ {LEVEL} }}',
    "findAll": lambda n: f"configure(subprojects.findAll {{ it.name in [{listed(n)}] }}) {{ {LEVEL} }}",
    "each": lambda n: f"[{listed(n)}].each {{ name -> project(':' + name) {{ {LEVEL} }} }}",
    "one by one": lambda n: "".join(f"configure([project(':m{k}')]) {{ {LEVEL} }}\n" for k in range(n)),
    "relative paths": lambda n: "".join(f"project('m{k}') {{ {LEVEL} }}\n" for k in range(n)),
}  # fmt: skip


@pytest.mark.parametrize("name", LISTS)
def test_a_module_does_not_follow_the_rest_of_a_list_of_projects(tmp_path, steps, name):
    def steps_among(count):
        root, detector = tmp_path / str(count), Detector()
        settings = f"include 'other', 'other:m1', {listed(count)}"
        save(root, {"settings.gradle": settings, "build.gradle": LISTS[name](count)})
        assert detector.level_of(root / "other" / SOURCE).java is None
        namesake = detector.level_of(root / "other/m1" / SOURCE)
        assert namesake.java == (11 if name == "findAll" else None)
        steps.clear()
        assert detector.level_of(root / "m1" / SOURCE).java == 11
        return len(steps)

    assert steps_among(400) == steps_among(4)


def test_a_broken_module_is_followed_once_for_all_its_packages(tmp_path, monkeypatch):
    follow, runs = Configuration.follow, []
    monkeypatch.setattr(Configuration, "follow", lambda self: runs.append(1) or follow(self))
    save(tmp_path, {"build.gradle": "apply from: 'build.gradle'"})
    detector = Detector()
    assert all("cycle" in detector.level_of(tmp_path / name / "A.java").problem for name in "abc")
    assert len(runs) == 1


@pytest.mark.parametrize("slow", ["settings.gradle", "build.gradle", "buildSrc/src/main/kotlin/A.kt"])  # fmt: skip
def test_no_folder_waits_for_anothers_build(tmp_path, monkeypatch, slow):
    begun, released, tokenize = Event(), Event(), sources.tokenize

    def stalling(path: Path, text):
        if path == tmp_path / "slow" / slow:
            begun.set()
            released.wait()
        return tokenize(path, text)

    monkeypatch.setattr(sources, "tokenize", stalling)
    for folder, java in (("slow", 8), ("quick", 17)):
        save(tmp_path / folder, {
            "settings.gradle": "",
            "build.gradle": "java.sourceCompatibility = level()",
            "buildSrc/src/main/kotlin/A.kt": f"fun level() = {java}",
        })  # fmt: skip
    detector = Detector()
    with ThreadPoolExecutor(2) as pool:
        try:
            stalled = pool.submit(detector.level_of, tmp_path / "slow" / SOURCE)
            assert begun.wait(PATIENCE)
            other = pool.submit(detector.level_of, tmp_path / "quick" / SOURCE)
            assert other.result(PATIENCE).java == 17
        finally:
            released.set()
    assert stalled.result().java == 8
