"""Every case in gradle_classpaths.toml, against its label and against Gradle's own answer."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.project.dependencies import Dependencies, Library
from jdrift.project.detector import Detector
from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.dependencies.classpath import classpaths_in
from jdrift.project.gradle.dependencies.versions import order_of
from project.published import EMPTY_JAR, gradle_cache, local_repository, names, pom, save

HERE = Path(__file__).parent
CASES = tomllib.loads((HERE / "gradle_classpaths.toml").read_text("utf-8"))
JUDGED = [name for name, case in CASES.items() if not {"not_in_gradle", "problems"} & case.keys()]
BOOT = "org.springframework.boot"


def build_of(case):
    files = {"settings.gradle": "include 'app'"} | dict.fromkeys(case.get("jars", ()), EMPTY_JAR)
    if "script" in case:
        files["app/build.gradle"] = f"plugins {{ id 'java-library' }}\n{case['script']}"
    return files | case.get("files", {})


def libraries_of(case, layout):
    groups = {"g": case.get("repository", {})} | case.get("other_groups", {})
    return {name: file for one in groups for name, file in layout(groups[one], one).items()}


class Build:
    def __init__(self, top, case):
        self.top, self.detector = top, Detector(top / "m2", top / "home")
        save(top, build_of(case))
        save(top / "home", libraries_of(case, gradle_cache))

    def ask(self, source_set="main"):
        return self.detector.dependencies_of(self.top / "app/src" / source_set / "java/A.java")


def in_any_order(written):
    return sorted(written.split())


@pytest.mark.parametrize("name", CASES)
def test_case(tmp_path, name):
    build = Build(tmp_path, case := CASES[name])
    for source_set, classpath in case["classpaths"].items():
        found, problem = build.ask(source_set), case.get("problems", {}).get(source_set)
        assert in_any_order(names(found)) == in_any_order(classpath), found
        assert (found.missing, found.is_whole) == ((), problem is None), found
        assert problem is None or problem in found.problems[0]


@pytest.mark.parametrize("name", JUDGED)
def test_gradle_itself_agrees(tmp_path, gradle, name):
    save(tmp_path, build_of(case := CASES[name]))
    save(tmp_path / "repository", libraries_of(case, local_repository))
    script = HERE / "gradle/classpaths.init.gradle"
    result = gradle("--quiet", "--init-script", str(script), ":app:classpaths", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    reported = {}
    for line in re.findall(r"(?m)^CLASSPATH\t[^\t]*\t(.*)", result.stdout):
        source_set, *paths = line.split("\t")
        outputs = [path.partition("/build/")[::2] for path in paths if "/build/" in path]
        outputs = [
            (Path(module), output) for module, output in outputs if Path(module).name != "app"
        ]
        reported[source_set] = Dependencies(
            tuple(Library("", "", "", Path(path)) for path in paths if "/build/" not in path),
            tuple({module for module, _ in outputs}),
            tuple(module for module, output in outputs if "test" in output),
        )
    for source_set, classpath in case["classpaths"].items():
        assert in_any_order(names(reported[source_set])) == in_any_order(classpath), source_set


@pytest.mark.parametrize(
    "files",
    [
        {"build.gradle": f"buildscript {{ ext.v = '3.1'\n dependencies {{ classpath \"{BOOT}:spring-boot-gradle-plugin:$v\" }} }}"},
        {"settings.gradle": f"pluginManagement {{ plugins {{ id '{BOOT}' version \"$v\" }} }}\ninclude 'app'", "gradle.properties": "v=3.1"},
        {"build.gradle.kts": "plugins { alias(libs.plugins.boot).apply(false) }", "gradle/libs.versions.toml": f"[versions]\nv = '3.1'\n[plugins]\nboot = {{ id = '{BOOT}', version.ref = 'v' }}"},
        {"buildSrc/build.gradle": f"dependencies {{ implementation '{BOOT}:spring-boot-gradle-plugin:3.1' }}"},
    ],
    ids=["buildscript", "settings", "catalog", "buildSrc"],
)  # fmt: skip
def test_spring_boots_bom_has_its_plugins_version(tmp_path, files):
    script = "dependencies { implementation platform(SpringBootPlugin.BOM_COORDINATES), 'g:b' }"
    boms = CASES["spring-boot"]["other_groups"]
    found = Build(tmp_path, {"script": script, "files": files, "other_groups": boms}).ask()
    assert (names(found), found.is_whole) == ("b-1", True), found


def test_it_follows_a_download_and_a_saved_script(tmp_path):
    build = Build(tmp_path, {"script": "dependencies { implementation 'g:new:1' }"})
    save(tmp_path, {"gradlew": ""})
    assert build.ask("test").missing == ("g:new:1",)
    assert build.ask("test").remedy == f"run `./gradlew :app:testClasses` in {tmp_path}"
    save(tmp_path / "home", gradle_cache({"new:1": "<deps>{a:1}</deps>"}))
    assert (names(build.ask()), build.ask().is_whole) == ("new-1 a-1", True)
    save(tmp_path, build_of({"script": "dependencies { implementation 'g:b:2' }"}))
    assert names(build.ask()) == "b-2"
    save(tmp_path, build_of({"script": "dependencies {"}))
    assert (names(build.ask()), build.ask().is_whole) == ("b-2", False)


def test_it_follows_a_siblings_script(tmp_path):
    build = Build(tmp_path, CASES["projects"])
    assert "c-1" in names(build.ask())
    save(tmp_path, {"base/build.gradle": "dependencies { api 'g:c:3' }"})
    assert "c-3" in names(build.ask())


def test_maven_local_and_gradles_user_home(tmp_path, monkeypatch):
    Build(tmp_path, {"script": "dependencies { implementation 'g:ours:1' }"})
    save(tmp_path / "m2/repository", local_repository({"ours:1": "<deps>{a:1}</deps>"}))
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "home"))
    found = Detector(tmp_path / "m2").dependencies_of(tmp_path / "app/A.java")
    assert [one.jar.relative_to(tmp_path).parts[0] for one in found.libraries] == ["m2", "home"]


def test_of_two_builds_in_a_folder_the_one_that_was_downloaded(tmp_path):
    build = Build(tmp_path, {"script": "dependencies { implementation 'g:a:1' }"})
    save(tmp_path, {"app/pom.xml": pom("app:1", "<deps>{a:1}</deps>")})
    assert (names(build.ask()), build.ask().is_whole) == ("a-1", True)


def test_module_metadata_names_nothing_outside_the_cache(tmp_path):
    file = '{"name": "../../../../../out.jar", "url": "..\\\\out.jar"}'
    repository = {"a:1:.module": f'{{"variants": [{{"files": [{file}]}}]}}'}
    script = "dependencies { implementation 'g:a:1', '..:..:..' }"
    build = Build(tmp_path, {"script": script, "repository": repository, "jars": ["out.jar"]})
    save(tmp_path / "m2/repository", local_repository({}))
    assert (build.ask().libraries, build.ask().missing) == ((), ("g:a:1", "..:..:.."))


@pytest.mark.parametrize("damaged", ["{", "[]", '{"variants": [{"files": [1]}]}'])
def test_damaged_module_metadata_leaves_the_pom(tmp_path, damaged):
    script = "dependencies { implementation 'g:a:1' }"
    found = Build(tmp_path, {"script": script, "repository": {"a:1:.module": damaged}}).ask()
    assert (names(found), found.is_whole) == ("a-1", False)


def test_a_lock_file_with_a_merge_conflict_is_named(tmp_path):
    build = Build(tmp_path, CASES["a-lock-file"])
    save(tmp_path, {"app/gradle.lockfile": "g:a:2=compileClasspath\n<<<<<<< HEAD"})
    assert "gradle.lockfile:2 is not group:name:version" in build.ask().problems[0]


def test_versions_that_undo_each_other_settle(tmp_path):
    repository = {"a:1": "<deps>{b:1}</deps>", "b:1": "<deps>{a:2}</deps>"}
    script = "dependencies { implementation 'g:a:1' }"
    found = Build(tmp_path, {"script": script, "repository": repository}).ask()
    assert (names(found), found.is_whole) == ("a-2", True)


@settings(max_examples=200)
@given(data=st.data())
def test_a_half_typed_file_gives_an_answer_or_a_refusal(tmp_path_factory, data):
    files = build_of(CASES[data.draw(st.sampled_from(sorted(CASES)))])
    name = data.draw(st.sampled_from([name for name in files if not name.endswith(".jar")]))
    start = data.draw(st.integers(0, len(files[name])))
    cut = files[name][:start] + files[name][start + data.draw(st.integers(1, 12)) :]
    save(top := tmp_path_factory.mktemp("cut"), files | {name: cut})
    try:
        found = classpaths_in(top / "app", BuildFiles(), top / "home", top / "m2")
    except BrokenBuild as refusal:
        assert str(top) in str(refusal)
    else:  # The cache is empty.
        assert not found or all(not one.version for one in found.main.libraries)


def test_the_order_of_versions():
    ordered = ["1-dev", "1-android", "1-jre", "1-RC1", "1-SNAPSHOT", "1.Final", "1", "1.0", "1.9", "1.10"]  # fmt: skip
    assert all(order_of(low) < order_of(high) for low, high in pairwise(ordered))
