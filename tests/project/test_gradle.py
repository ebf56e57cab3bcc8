import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.project.detector import Detector
from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle import module_of
from jdrift.project.gradle.configuration import Configuration
from jdrift.project.gradle.interpreter import Interpreter
from jdrift.project.memo import Memo

DATA = Path(__file__).with_name("gradle")
CASES = {
    name: case
    for path in sorted(DATA.glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
MARK = "»"
SOURCE = "Sample.java"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(
            content if isinstance(content, bytes) else content.replace(MARK, "").encode()
        )


def write_case(root, case):
    write(root, case["files"] | {f"{folder}/{SOURCE}": "" for folder in case["levels"]})


def level_in(folder, files=None):
    return module_of(folder / SOURCE, files or BuildFiles()).level_of(folder / SOURCE)


def known_levels(case):
    return {
        folder: str(level) for folder, level in case["levels"].items() if str(level)[0].isdigit()
    }


def check(root, case):
    write_case(root, case)
    for folder, expected in case["levels"].items():
        level = level_in(root / folder)
        if folder in known_levels(case):
            assert f"{level.java}{' preview' * level.preview}" == str(expected), (folder, level)
        else:
            assert level.java is None and expected in level.source, (folder, level)
    source = level_in(root / next(iter(case["levels"]))).source
    for name, text in case["files"].items():
        if MARK in text:
            line = text.partition(MARK)[0].count("\n") + 1
            assert re.match(rf"{re.escape(str(root / name))}:{line}\b", source)


@pytest.mark.parametrize("name", CASES)
def test_level(tmp_path, name):
    check(tmp_path, CASES[name])


@pytest.mark.parametrize(
    "name",
    [name for name, case in CASES.items() if known_levels(case) and "not_in_gradle" not in case],
)
def test_gradle_itself_agrees(tmp_path, gradle, name):
    write_case(tmp_path, CASES[name])
    result = gradle(
        "--quiet", "--init-script", str(DATA / "report.init.gradle"), "help", cwd=tmp_path
    )
    if "Cannot find a Java installation" in result.stderr:
        pytest.skip("set JDK17 and JDK25 to the homes of those JDKs")
    assert result.returncode == 0, result.stderr
    reported = dict(re.findall(r"^LEVEL\t(.*)\t(.*)$", result.stdout, re.MULTILINE))
    expected = known_levels(CASES[name])
    assert {
        folder: reported.get(str(tmp_path / folder / SOURCE)) for folder in expected
    } == expected


@pytest.mark.parametrize("doubled", ["[a, a]", "[x: a, y: a]", '"$a$a"', "a + a"])
def test_a_value_that_keeps_doubling_is_unknown(tmp_path, doubled):
    write(
        tmp_path,
        {
            "build.gradle": "def a = '1'\n"
            + f"a = {doubled}\n" * 60
            + "compileJava.options.release = a"
        },
    )
    assert "options.release cannot be read" in level_in(tmp_path).source


def test_a_file_in_no_build(tmp_path):
    assert module_of(tmp_path / "src" / SOURCE, BuildFiles()) is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"build.gradle": "\njava {\n"}, r"build.gradle:2: \{ is never closed"),
        ({"build.gradle": "java {\n of(17 }"}, r"build.gradle:2: \} does not close the \("),
        ({"build.gradle.kts": '\nval a = "17\nval b = ""'}, "build.gradle.kts:2: a string is never"),
        ({"settings.gradle": "\n/* include 'a'"}, "settings.gradle:2: a comment is never"),
        ({"build.gradle": "a {" * 500}, "build.gradle:1: brackets are nested"),
        ({"build.gradle": "a = " + "! " * 5000 + "b"}, "build.gradle:1: .* nested too deeply"),
        ({"build.gradle": "a = b" + ".c" * 5000}, "build.gradle:1: .* nested too deeply"),
        ({"build.gradle": "apply from: 'a.gradle'", "a.gradle": "\napply from: 'build.gradle'"}, "a.gradle:2: a cycle"),
        ({"build.gradle": "apply from: '0.gradle'"} | {f"{n}.gradle": f"apply from: '{n + 1}.gradle'" for n in range(40)}, r"\d.gradle:1: scripts are applied over"),
        ({"build.gradle": "[1, 2, 3].each {" * 20 + "}" * 20}, "build.gradle:1: the build takes over"),
        ({"build.gradle": "java.sourceCompatibility = libs.versions.java.get()", "gradle/libs.versions.toml": "[versions]\njava = \"1\n"}, "libs.versions.toml:2: "),
    ],
)  # fmt: skip
def test_a_broken_build_is_refused_with_its_line(tmp_path, files, message):
    write(tmp_path, files)
    with pytest.raises(BrokenBuild, match=message):
        level_in(tmp_path)


@pytest.mark.parametrize("name", ["groovy-decoys", "properties-file", "catalog"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text, comment: text.encode("utf-8-sig"),
        lambda text, comment: text.replace("\n", "\r\n").encode(),
        lambda text, comment: f"{text}\n{comment} José\n".encode("latin-1"),
    ],
    ids=["bom", "crlf", "latin-1"],
)
def test_files_as_people_save_them(tmp_path, name, save):
    folder = tmp_path / next(iter(CASES[name]["levels"]))
    write_case(tmp_path, CASES[name])
    clean = level_in(folder)
    for file, text in CASES[name]["files"].items():
        write(
            tmp_path,
            {file: save(text.replace(MARK, ""), "//" if file.endswith(".gradle") else "#")},
        )
    assert level_in(folder) == clean


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_a_half_typed_file_gives_a_level_or_a_refusal(tmp_path_factory, data):
    case = CASES[data.draw(st.sampled_from(sorted(CASES)))]
    name, text = data.draw(st.sampled_from(sorted(case["files"].items())))
    start = data.draw(st.integers(0, len(text)))
    root = tmp_path_factory.mktemp("cut")
    write(
        root, case["files"] | {name: text[:start] + text[start + data.draw(st.integers(1, 12)) :]}
    )
    try:
        answer = level_in(root / next(iter(case["levels"]))).source
    except BrokenBuild as refusal:
        answer = str(refusal)
    assert str(root) in answer


def test_an_answer_depends_on_files_that_do_not_exist_yet(tmp_path):
    write(tmp_path, {"build.gradle": "java.sourceCompatibility = findProperty('level') ?: 8"})
    files = BuildFiles()
    assert level_in(tmp_path, files).java == 8
    write(tmp_path, {"gradle.properties": "level=17"})
    assert not files.unchanged
    assert level_in(tmp_path).java == 17


def test_a_module_is_interpreted_once_for_all_its_packages(tmp_path, monkeypatch):
    follow, runs = Configuration.follow, []
    monkeypatch.setattr(Configuration, "follow", lambda self: runs.append(1) or follow(self))
    detector = Detector()
    for java in (8, 17):
        write(tmp_path, {"build.gradle": f"java.sourceCompatibility = {java}"})
        assert {detector.level_of(tmp_path / name / SOURCE).java for name in "abc"} == {java}
    assert len(runs) == 2


def test_a_file_in_an_unknown_folder_may_exist(tmp_path):
    script = "java.sourceCompatibility = new File(System.getenv('X'), 'a').exists() ? 17 : 8"
    write(tmp_path, {"build.gradle": script})
    assert level_in(tmp_path).java is None


def test_work_for_one_module_does_not_grow_with_the_build(tmp_path, monkeypatch):
    evaluate, steps = Interpreter.evaluate, []
    monkeypatch.setattr(Interpreter, "evaluate", lambda *call: steps.append(1) or evaluate(*call))

    def steps_among(count):
        root, cache = tmp_path / str(count), Memo()
        write(root, {
            "settings.gradle": "".join(f"include 'm{n}'\n" for n in range(count)),
            "build.gradle": "subprojects { apply plugin: 'java' }\n"
            + "".join(f"project(':m{n}') {{ java.sourceCompatibility = 11 }}\n" for n in range(count)),
        })  # fmt: skip
        level_in(root / "m0", BuildFiles(cache))
        steps.clear()
        assert level_in(root / "m1", BuildFiles(cache)).java == 11
        return len(steps)

    assert steps_among(500) == steps_among(5)
