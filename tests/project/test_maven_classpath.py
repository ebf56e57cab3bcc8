"""Every case in maven_classpaths.toml, against its label and against Maven's own answer."""

import re
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from threading import Event

import pytest

from jdrift.project import files
from jdrift.project.dependencies import Library
from jdrift.project.detector import Detector
from jdrift.project.maven import classpath
from jdrift.project.maven.versions import order_of
from project.published import EMPTY_JAR, elements, local_repository, names, pom, save
from support.maven import offline_arguments, with_debian_plugins

CASES = tomllib.loads(Path(__file__).with_name("maven_classpaths.toml").read_text("utf-8"))
MAIN, TEST = "app/src/main/java/A.java", "app/src/test/java/T.java"
PATIENCE = 20  # seconds, which only a failing test waits


def aggregator(modules, group):
    listed = "".join(elements(module=name) for name in modules)
    return pom("root:1", f"<pom/><modules>{listed}</modules>", group)


def build_of(case, group):
    modules = case.get("modules") or {"app": case["pom"]}
    poms = {f"{name}/pom.xml": pom(f"{name}:1", text, group) for name, text in modules.items()}
    jars = {f"app/{name}": EMPTY_JAR for name in case.get("files", ())}
    return poms | jars | {"pom.xml": aggregator(modules, group)}


def expected(case):
    return [case["main"], case.get("test", case["main"])]


@pytest.mark.parametrize("name", CASES)
def test_case(tmp_path, name):
    save(tmp_path, build_of(CASES[name], "g"))
    save(tmp_path / "m2/repository", local_repository(CASES[name].get("repository", {})))
    detector = Detector(tmp_path / "m2")
    found = [detector.dependencies_of(tmp_path / file) for file in (MAIN, TEST)]
    assert list(map(names, found)) == expected(CASES[name])
    assert all(one.is_whole and not one.remedy for one in found), found


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """The paths that one run of Maven hands to the compiler plugin, by module."""
    top, home = tmp_path_factory.mktemp("judged"), tmp_path_factory.mktemp("m2")
    offline = offline_arguments(home)
    for name in CASES:
        build = build_of(CASES[name], name)
        poms = {file: with_debian_plugins(build[file]) for file in build if "pom.xml" in file}
        save(top / name, build | poms)
        save(home / "repository", local_repository(CASES[name].get("repository", {}), name))
    save(top, {"pom.xml": aggregator(CASES, "all")})
    skips = ["-Dmaven.main.skip", "-Dmaven.test.skip"]
    command = ["mvn", *offline, "-B", "-X", "-fn", *skips, "test-compile"]
    log = subprocess.run(command, cwd=top, capture_output=True, text=True).stdout
    paths = {}
    for run in log.split("--- maven-compiler-plugin:")[1:]:
        folder = Path(re.search(r"basedir = (.*)", run)[1])
        listed = re.search(r"\(f\) (?:compilePath|testPath) = \[(.*)]", run)[1].split(", ")
        paths.setdefault(folder.relative_to(top).parts, []).append(list(map(Path, listed)))
    return paths, re.findall(r"\[ERROR.*", log)


@pytest.mark.parametrize("name", CASES)
def test_maven_agrees(judged, name):
    def written(paths):
        others = [path for path in paths if path.suffix != ".jar" and path.parts[-3] != "app"]
        modules = [f"@{path.parts[-3]}{'+' * ('test' in path.name)}" for path in others]
        return " ".join([path.stem for path in paths if path.suffix == ".jar"] + modules)

    paths, errors = judged
    assert list(map(written, paths.get((name, "app"), ()))) == expected(CASES[name]), errors[:3]


class Project:
    def __init__(self, top):
        self.top, self.repository = top, top / "m2/repository"
        self.detector = Detector(top / "m2")

    def write(self, shorthand):
        save(self.top, {"app/pom.xml": pom("app:1", shorthand)})

    def publish(self, poms):
        save(self.repository, local_repository(poms))

    def ask(self, file=MAIN):
        return self.detector.dependencies_of(self.top / file)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    made.publish({})
    return made


def test_a_library_has_its_coordinates_and_its_jar(project):
    project.write("<deps>{a:2}</deps>")
    assert project.ask().libraries == (
        Library("g", "a", "2", project.repository / "g/a/2/a-2.jar"),
    )


def test_it_follows_a_download_step_by_step(project):
    project.write("<deps>{a:1}{new:1 scope=test}</deps>")
    assert project.ask().is_whole
    found = project.ask(TEST)
    assert (names(found), found.missing, found.is_whole) == ("a-1", ("g:new:1",), False)
    assert found.remedy == f"run `mvn test-compile` in {project.top / 'app'}"
    save(project.repository, {"g/new/1/new-1.pom": pom("new:1", "<deps>{b:1}</deps>")})
    assert (names(project.ask(TEST)), project.ask(TEST).missing) == ("a-1 b-1", ("g:new:1",))
    save(project.repository, {"g/new/1/new-1.jar": EMPTY_JAR})
    found = project.ask(TEST)
    assert (names(found), found.is_whole, found.remedy) == ("a-1 new-1 b-1", True, None)


def test_a_range_follows_a_download(project):
    project.write("<deps>{a:[4,)}</deps>")
    assert project.ask().missing == ("g:a:[4,)",)
    project.publish({"a:4": ""})
    assert names(project.ask()) == "a-4"


@pytest.mark.parametrize("needs", ["<parent p:1/>", "<managed>{p:1 type=pom scope=import}</managed>"])  # fmt: skip
def test_a_missing_parent_or_bom_is_the_one_thing_reported(project, needs):
    project.write(needs + "<deps>{a}{b:${v}}{c:1}</deps>")
    found = project.ask()
    assert (names(found), found.missing, found.problems) == ("c-1", ("g:p:1",), ())


def test_a_version_that_no_pom_gives(project):
    project.write("<deps>{a:${from.outside}}{b:1}</deps>")
    found = project.ask()
    assert (names(found), found.is_whole, found.remedy) == ("b-1", False, None)
    assert "g:a:${from.outside}" in found.problems[0]


def test_it_follows_a_saved_pom_and_keeps_the_last_good_one(project):
    for version in "12":
        project.write(f"<deps>{{a:{version}}}</deps>")
        assert names(project.ask()) == f"a-{version}"
    project.write("<deps>")
    found = project.ask()
    assert (names(found), found.is_whole) == ("a-2", False)
    assert "pom.xml:1 is not valid XML" in found.problems[0]


def test_it_follows_a_siblings_pom_and_names_the_top_of_the_build(project):
    project.write("<deps>{lib:1}</deps>")
    save(project.top, {"pom.xml": aggregator(["app", "lib", "broken"], "g"), "mvnw": ""})
    save(project.top, {"broken/pom.xml": "<project><"})
    assert project.ask().remedy == f"run `./mvnw test-compile` in {project.top}"
    save(project.top, {"lib/pom.xml": pom("lib:${revision}", "[revision=1]<deps>{a:1}</deps>")})
    assert (names(project.ask()), project.ask().is_whole) == ("a-1 @lib", True)


def test_an_unchanged_answer_reads_nothing(project, monkeypatch):
    project.write("<deps>{a:1}{gone:1}</deps>")
    first = project.ask()
    monkeypatch.setattr(files, "read_bytes", None)
    monkeypatch.setattr(classpath, "resolve", None)
    assert project.ask("app/src/main/java/B.java") is first


@pytest.mark.parametrize(
    ("poms", "says"),
    [
        ({"x:1:.pom": "<html>Not found</html>", "x:1:.jar": ""}, "is not a pom"),
        ({"x:1": "[v=${v}]<deps>{a:${v}}</deps>"}, "cycle of properties"),
        ({"x:1": "<parent p:1/>", "p:1": "<parent x:1/>"}, "cycle of parents"),
        ({"x:1": "<managed>{p:1 scope=import}</managed>", "p:1": "<managed>{x:1 scope=import}</managed>"}, "in a cycle"),
    ],
)  # fmt: skip
def test_a_library_with_a_broken_pom_keeps_its_jar(project, poms, says):
    project.write("<deps>{x:1}{b:1}</deps>")
    project.publish(poms)
    found = project.ask()
    assert (names(found), found.is_whole) == ("x-1 b-1", False)
    assert says in found.problems[0]


def test_the_newest_build_of_a_downloaded_snapshot(project):
    builds = ("20240101.010101-1", "20240202.020202-2")
    for build in builds:
        folder = project.repository / "g/s/1-SNAPSHOT"
        save(folder, {f"s-1-{build}.pom": pom("s:1-SNAPSHOT"), f"s-1-{build}.jar": EMPTY_JAR})
    for version, build in (("SNAPSHOT", builds[1]), (builds[0], builds[0])):
        project.write(f"<deps>{{s:1-{version}}}</deps>")
        assert (names(project.ask()), project.ask().is_whole) == (f"s-1-{build}", True)


@pytest.mark.parametrize(
    "fields",
    [
        {"groupId": "g", "artifactId": "../../../out/x", "version": "1"},
        {"groupId": "g", "artifactId": "a", "version": "../../../../out/x"},
        {"groupId": "g", "artifactId": "..", "version": ".."},
        {"groupId": "TOP/out", "artifactId": "x", "version": "1"},
        {"groupId": "g", "artifactId": "..\\..\\out", "version": "[1,)"},
        {"groupId": "g", "artifactId": "a", "version": "1", "classifier": "/../../../../../../out/x"},
    ],
)  # fmt: skip
@pytest.mark.parametrize("section", ["<deps><dependency>{}</dependency></deps>", "<parent>{}<relativePath/></parent>"])  # fmt: skip
def test_a_coordinate_names_nothing_outside_the_repository(project, monkeypatch, fields, section):
    written = section.format(elements(**fields)).replace("TOP", str(project.top))
    project.write(written.replace("[1,)", "&#91;1,)"))
    looked, stamp_of = [], files.stamp_of
    monkeypatch.setattr(files, "stamp_of", lambda path: looked.append(path) or stamp_of(path))
    assert project.ask().libraries == ()
    assert looked
    assert [path for path in looked if {"..", "out"} & {*re.split(r"[/\\]", str(path))}] == []


@pytest.mark.parametrize(
    "moved",
    [
        {"m2/settings.xml": "<settings><localRepository>${user.home}/far</localRepository></settings>"},
        {"app/.mvn/maven.config": "-Dmaven.repo.local=../far"},
    ],
)  # fmt: skip
def test_the_local_repository_may_be_elsewhere(project, moved):
    project.write("<deps>{a:1}</deps>")
    assert project.ask().libraries[0].jar.is_relative_to(project.repository)
    save(project.top / "far", local_repository({}))
    save(project.top, moved)
    assert project.ask().libraries[0].jar == project.top / "far/g/a/1/a-1.jar"


def test_the_users_profiles_reach_the_project_and_no_library(project):
    extra = "<profiles><profile><id>ours</id><deps>{%s:1}</deps></profile></profiles>"
    project.write("[v=1]<deps>{a:${v}}</deps>" + extra % "c")
    project.publish({"a:2": "[v=1]<deps>{b:${v}}</deps>" + extra % "d"})
    profile = (
        "<profiles><profile><id>ours</id><properties><v>2</v></properties></profile></profiles>"
    )
    active = "<activeProfiles><activeProfile>ours</activeProfile></activeProfiles>"
    save(project.top, {"m2/settings.xml": f"<settings>{profile}{active}</settings>"})
    assert names(project.ask()) == "a-2 b-1 c-1"


@pytest.mark.parametrize(("jdk", "level", "jars"), [("1.8.0_402", 8, ""), ("11.0.2", 8, "a-1"), ("1.8.0", 11, "a-1")])  # fmt: skip
def test_profiles_are_those_of_the_jdk_at_hand(project, monkeypatch, jdk, level, jars):
    save(project.top, {"jdk/release": f'JAVA_VERSION="{jdk}"'})
    monkeypatch.setenv("JAVA_HOME", str(project.top / "jdk"))
    profile = "<profile><activation><jdk>[9,)</jdk></activation><deps>{a:1}</deps></profile>"
    project.write(f"[maven.compiler.source={level}]<profiles>{profile}</profiles>")
    assert names(project.ask()) == jars


def test_which_folders_are_tests(project):
    helper = "<goals><goal>add-test-source</goal></goals><configuration><sources><source>src/it</source></sources></configuration>"
    plugin = f"<plugins><plugin><executions><execution>{helper}</execution></executions></plugin></plugins>"
    folders = elements(sourceDirectory="checks/main", testSourceDirectory="checks")
    project.write(f"<deps>{{a:1 scope=test}}</deps><build>{folders}{plugin}</build>")
    asked = ("checks", "src/it", "src/test/java17", "checks/main", "src/main/java17")
    assert [names(project.ask(f"app/{folder}/A.java")) for folder in asked] == ["a-1"] * 3 + [
        ""
    ] * 2


def test_a_long_chain_and_a_dense_graph(project):
    chain = {f"n{n}:1": f"<deps>{{n{n + 1}:1}}</deps>" for n in range(1500)} | {"n1500:1": ""}
    everyone = "<deps>" + "".join(f"{{k{n}:1}}" for n in range(60)) + "</deps>"
    project.publish(chain | {f"k{n}:1": everyone for n in range(60)})
    project.write("<deps>{n0:1}{k0:1}</deps>")
    assert (len(project.ask().libraries), project.ask().is_whole) == (1561, True)


def test_a_slow_classpath_holds_up_neither_its_level_nor_another_folder(project, monkeypatch):
    begun, released, resolve = Event(), Event(), classpath.resolve

    def stalling(module, descriptors):
        if module.coordinates.artifact == "app":
            begun.set()
            released.wait()
        return resolve(module, descriptors)

    monkeypatch.setattr(classpath, "resolve", stalling)
    project.write("[maven.compiler.release=17]<deps>{a:1}</deps>")
    save(project.top, {"other/pom.xml": pom("other:1", "<deps>{a:1}</deps>")})
    with ThreadPoolExecutor(2) as pool:
        try:
            stalled = pool.submit(project.ask)
            assert begun.wait(PATIENCE)
            assert names(pool.submit(project.ask, "other/A.java").result(PATIENCE)) == "a-1"
            level = pool.submit(project.detector.level_of, project.top / MAIN)
            assert level.result(PATIENCE).java == 17
        finally:
            released.set()
    assert names(stalled.result()) == "a-1"


def test_our_own_bug_is_an_answer_that_is_not_whole(project, monkeypatch):
    project.write("")
    monkeypatch.setattr(classpath, "resolve", None)
    assert project.ask().problems == (
        f"the build of {project.top / 'app'} cannot be read (TypeError)",
    )


def test_a_tycho_bundle_is_not_whole(project):
    project.write("<packaging>eclipse-plugin</packaging>")
    assert (project.ask().is_whole, "MANIFEST.MF" in project.ask().problems[0]) == (False, True)


def test_the_order_of_versions():
    ordered = "1-alpha-2 1-a10 1.0-beta 1-M1 1-rc1 1-SNAPSHOT 1 1-sp1 1-jre 1.0.1 1.2 1.10".split()  # noqa: SIM905
    assert all(order_of(low) < order_of(high) for low, high in pairwise(ordered))
    assert order_of("1") == order_of("1.0.0") == order_of("1.0.Final")
