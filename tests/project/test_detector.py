"""Which source of levels answers, and what happens as its files are saved."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath

import pytest

from jdrift.project import files, maven
from jdrift.project.detector import Detector
from jdrift.project.files import BuildFiles

SOURCE = "app/src/main/java/A.java"
PREFERENCES = "app/.settings/org.eclipse.jdt.core.prefs"
ROOT = "<groupId>g</groupId><artifactId>root</artifactId><version>1</version>"
CHILD = f"<project><parent>{ROOT}</parent><artifactId>app</artifactId></project>"


def pom(release, more=""):
    return f"<project>{ROOT}{more}\n<properties><maven.compiler.release>{release}</maven.compiler.release></properties></project>"


def gradle(level):
    return f"apply plugin: 'java'\nsourceCompatibility = {level}\n"


def misc(level):
    return f'<project>\n<component name="ProjectRootManager" languageLevel="{level}"/></project>'


class Project:
    def __init__(self, top):
        self.top, self.detector, self.saves = top, Detector(top / "m2"), 0

    def save(self, contents):
        for name, content in contents.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            self.saves += 1  # A test saves faster than the file system's clock ticks.
            os.utime(path, (self.saves, self.saves))

    def check(self, java, *says, file=SOURCE, broken=False):
        level = self.detector.level_of(self.top / file)
        assert (level.java, level.problem is not None) == (java, broken), level
        assert [words for words in says if words not in level.source] == [], level
        assert (level.problem or "") in level.source
        return level


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("contents", "java", "says"),
    [
        ({".jdrift.toml": "# ours\njava = 11", "app/pom.xml": pom(17)}, 11, ".jdrift.toml:2"),
        ({".jdrift.toml": "java = 11", "app/.jdrift.toml": "java = 1.8"}, 8, "app/.jdrift.toml:1"),
        ({".jdrift.toml": '\ufeffjava = "1.8"\r\n', "app/pom.xml": "<half"}, 8, ".jdrift.toml:1"),
        ({"pom.xml": pom(17), "app/build.gradle": gradle(11)}, 11, "build.gradle:2"),
        ({"app/pom.xml": pom(17), "build.gradle": gradle(11)}, 17, "pom.xml:2"),
        ({"app/pom.xml": pom(17), "app/build.gradle": gradle(11)}, 17, "pom.xml:2"),
        ({"app/pom.xml": "<project/>", "app/build.gradle": gradle(11)}, 11, "build.gradle:2"),
        ({"app/pom.xml": "<half", "app/build.gradle": gradle(11)}, 11, "build.gradle:2"),
        ({"app/pom.xml": pom(17), ".idea/misc.xml": misc("JDK_11")}, 17, "pom.xml:2"),
        ({"app/pom.xml": "<project/>", ".idea/misc.xml": misc("JDK_1_8")}, 8, "misc.xml:2"),
        ({"app/a.iml": '<module><component LANGUAGE_LEVEL="JDK_17"/></module>', ".idea/misc.xml": misc("JDK_11")}, 17, "a.iml:1"),
        ({"app/a.iml": "<module><component/></module>", ".idea/misc.xml": misc("JDK_11")}, 11, "misc.xml:2"),
        ({PREFERENCES: "eclipse.preferences.version=1\r\norg.eclipse.jdt.core.compiler.source=1.6\r\n", ".idea/misc.xml": misc("JDK_11")}, 6, "prefs:2"),
        ({"app/.classpath": '<classpath><classpathentry path="org.eclipse.jdt.launching.JRE_CONTAINER/x.StandardVMType/J2SE-1.5"/></classpath>'}, 5, ".classpath:1"),
        ({"app/pom.xml": "<project/>", "other.iml": '<module><component LANGUAGE_LEVEL="JDK_17"/></module>'}, None, "sets neither"),
        ({"pom.xml": "<half", "app/pom.xml": pom(17, "<parent><groupId>org.apache</groupId><artifactId>apache</artifactId><version>31</version><relativePath/></parent>")}, 17, "app/pom.xml:2"),
        ({}, None, "no build file above this file: state the level in the build, or in a .jdrift.toml"),
    ],
)  # fmt: skip
def test_who_answers(project, contents, java, says):
    project.save(contents)
    assert not project.check(java, says).preview


@pytest.mark.parametrize(
    "contents",
    [
        {".jdrift.toml": "java = 21\npreview = true"},
        {".idea/misc.xml": misc("JDK_21_PREVIEW")},
        {PREFERENCES: "org.eclipse.jdt.core.compiler.compliance=21\norg.eclipse.jdt.core.compiler.problem.enablePreviewFeatures=enabled"},
    ],
)  # fmt: skip
def test_preview(project, contents):
    project.save(contents)
    assert project.check(21).preview


def declared(encoding):
    text = pom(11, "<name>Zoë</name>")
    return f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        pom(11).encode("utf-8-sig"),
        pom(11).encode("utf-16"),
        declared("UTF-16"),
        declared("ISO-8859-1"),
        declared("windows-1252"),
        pom(11, "<name>Zoë</name>").encode("latin-1"),
        pom(11, "<name>Laugst&oslash;l</name>"),
        pom(11).replace("\n", "\r\n"),
        pom(" \t11\n "),
        pom("<!-- was 8 -->11"),
        pom("<![CDATA[11]]>"),
        "<!DOCTYPE project>" + pom(11),
        pom(11).replace("<project>", '<project xsi:schemaLocation="a b">'),
        pom(11).replace("<", "<m:").replace("<m:/", "</m:").replace("<m:project", '<m:project xmlns:m="http://maven.apache.org/POM/4.0.0"'),
    ],
)  # fmt: skip
def test_poms_as_people_save_them(project, content):
    project.save({"app/pom.xml": content})
    project.check(11, "pom.xml:2")


def tenfold(template):
    return "".join(template.format(n=n, less=n - 1) for n in range(1, 12))


ENTITY_BOMB = '<!ENTITY e0 "x">' + tenfold('<!ENTITY e{n} "' + "&e{less};" * 10 + '">')
PROPERTY_BOMB = "<p0>x</p0>" + tenfold("<p{n}>" + "${{p{less}}}" * 10 + "</p{n}>")
REFUSED = {
    "empty": ("pom.xml", "", "XML"),
    "half-typed": ("pom.xml", pom(11).replace("</properties>", ""), "pom.xml:2 is not valid XML"),
    "cut short after an odd letter": ("pom.xml", pom(11, "<name>ë</name>")[:-12].encode("latin-1"), "not valid XML"),
    "not a pom": ("pom.xml", "<html/>", "is not a pom"),
    "external entity": ("pom.xml", '<!DOCTYPE project [<!ENTITY e SYSTEM "level.txt">]>' + pom("&e;"), "declares XML entities"),
    "entity bomb": ("pom.xml", f"<!DOCTYPE project [{ENTITY_BOMB}]>" + pom("&e11;"), "entit"),
    "property bomb": ("pom.xml", pom("${p11}", f"<properties>{PROPERTY_BOMB}</properties>"), "expands to over"),
    "deep": ("pom.xml", pom(11, "<a>" * 5000 + "</a>" * 5000), "not valid XML"),
    "huge": ("pom.xml", pom(11) + " " * files.MAX_BUILD_FILE_BYTES, "over the limit"),
    "setting: no level": (".jdrift.toml", "", "must give a level, as in `java = 11`"),
    "setting: a word": (".jdrift.toml", '\njava = "eleven"', ".jdrift.toml:2 must give a level"),
    "setting: true": (".jdrift.toml", "java = true", "must give a level"),
    "setting: misspelt": (".jdrift.toml", "java = 11\npreveiw = true", ".jdrift.toml:2 has the key `preveiw`"),
    "setting: preview": (".jdrift.toml", 'java = 11\npreview = "yes"', "`preview = true`"),
    "setting: syntax": (".jdrift.toml", "java: 11", "not valid TOML"),
    "setting: UTF-16": (".jdrift.toml", "java = 11".encode("utf-16"), "is UTF-16"),
}  # fmt: skip


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_are_quick_and_clear(project, case):
    name, content, says = REFUSED[case]
    project.save({f"app/{name}": content, "app/level.txt": "11", ".idea/misc.xml": misc("JDK_11")})
    start = time.process_time()
    project.check(None, name, says, broken=True)
    assert time.process_time() - start < 1


def test_saving_creating_and_deleting_change_the_answer(project):
    project.save({"app/pom.xml": CHILD})
    project.check(None, "g:root:1")
    project.save({"m2/repository/g/root/1/root-1.pom": pom(8)})
    project.check(8)
    project.save({"pom.xml": pom(11)})
    project.check(11)
    project.save({"pom.xml": pom(17)})
    project.check(17)
    project.save({"app/src/.jdrift.toml": "java = 21"})
    project.check(21)
    (project.top / "app/src/.jdrift.toml").unlink()
    project.check(17)
    (project.top / "app/pom.xml").unlink()
    (project.top / "pom.xml").unlink()
    project.check(None, "no build file")


@pytest.mark.parametrize(
    ("name", "text", "half"),
    [
        ("pom.xml", pom, "<project><prop"),
        ("pom.xml", pom, pom("1")),
        ("pom.xml", pom, pom("1.")),
        ("pom.xml", pom, pom("${ja")),
        ("app/build.gradle", gradle, gradle("JavaVersion.VERSION_")),
        ("app/pom.xml", pom, ""),
        ("app/build.gradle", gradle, "java {\n sourceCompatibility = '"),
        (".jdrift.toml", "java = {}".format, "java ="),
    ],
)
def test_a_half_typed_file_keeps_the_last_good_level(project, name, text, half):
    project.save({"app/pom.xml": CHILD} | {name: text(11)})
    project.check(11)
    project.save({name: half})
    project.check(11, "last good level", name, broken=True)
    project.check(11, file="app/src/main/java/never/opened/B.java", broken=True)
    project.save({name: text(17)})
    project.check(17)


def test_a_module_does_not_borrow_the_last_good_level_of_another(project):
    project.save({"pom.xml": pom(11), "app/pom.xml": "<half"})
    project.check(11, file="src/main/java/B.java")
    project.check(None, broken=True)


def test_each_pom_is_read_once_and_each_module_modelled_once(project, monkeypatch):
    read, modelled = [], []
    reader, modeller = files.read_bytes, maven.effective_model
    monkeypatch.setattr(files, "read_bytes", lambda *a: read.append(a) or reader(*a))
    monkeypatch.setattr(maven, "effective_model", lambda *a: modelled.append(a) or modeller(*a))
    project.save({"pom.xml": pom(11)} | {f"m{n}/pom.xml": CHILD for n in range(20)})
    sources = [project.top / f"m{n}/src/p{p}/A.java" for p in range(5) for n in range(20)]
    with ThreadPoolExecutor(8) as pool:
        assert {level.java for level in pool.map(project.detector.level_of, sources)} == {11}
    assert (len(read), len(modelled)) == (21, 20)


def test_a_bug_in_a_reader_is_reported_as_a_problem(project, monkeypatch):
    monkeypatch.setattr(maven, "effective_model", None)
    project.save({"app/pom.xml": pom(11)})
    project.check(None, "TypeError", broken=True)


def test_a_build_cannot_send_windows_to_another_host(monkeypatch):
    monkeypatch.setattr("jdrift.project.files.stamp_of", lambda path: (1, 1, 1))
    files = BuildFiles()
    paths = "//home/code/app/pom.xml", "//home/code/pom.xml", "//elsewhere/share/pom.xml"
    assert [files.exists(PureWindowsPath(path)) for path in paths] == [True, True, False]


def test_a_script_that_was_not_read_is_mentioned(project):
    project.save(
        {"app/build.gradle": gradle(11) + "\napply from: 'https://example.com/java.gradle'"}
    )
    project.check(11, "was not read")


CATALOG = "java.sourceCompatibility = libs.versions.java.get()"
BUNDLE = "<project><packaging>eclipse-plugin</packaging></project>"


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "text", "others"),
    [
        ("build.gradle", gradle(11), {}),
        ("build.gradle.kts", "java { sourceCompatibility = JavaVersion.VERSION_11 }", {}),
        ("settings.gradle", "include 'app'", {"build.gradle": gradle(11)}),
        ("java.gradle", gradle(11), {"build.gradle": "apply from: 'java.gradle'"}),
        ("gradle.properties", "level=11", {"build.gradle": gradle("findProperty('level') ?: 8")}),
        ("gradle.properties", "other=1", {"build.gradle": gradle(11)}),
        ("gradle/libs.versions.toml", "[versions]\njava = '11'", {"build.gradle": CATALOG}),
        ("gradle/libs.versions.toml", "[versions]", {"build.gradle": gradle(11)}),
        ("buildSrc/src/main/groovy/ours.gradle", gradle(11), {"build.gradle": "plugins { id 'ours' }"}),
        ("logic/build.gradle.kts", "plugins { `kotlin-dsl` }", {"settings.gradle": "includeBuild 'logic'", "build.gradle": "plugins { id 'ours' }"}),
        (".mvn/maven.config", "-Dmaven.compiler.release=11", {"pom.xml": pom(8)}),
        ("META-INF/MANIFEST.MF", "Bundle-RequiredExecutionEnvironment: JavaSE-11", {"pom.xml": BUNDLE}),
        (PREFERENCES, "org.eclipse.jdt.core.compiler.source=11", {}),
        (".jdrift.toml", "java = 11", {}),
    ],
)  # fmt: skip
def test_utf_16_is_named(project, name, text, others, codec):
    project.save(others | {name: text.encode(codec)})
    project.check(None, f"{name} is UTF-16", broken=True)


def test_a_file_that_a_script_reads_matters_only_to_a_level_in_it(project):
    script = "description = file('notes').text\n" + gradle("file('level').text.trim()")
    project.save({"build.gradle": script, "notes": "a".encode("utf-16"), "level": "11\r\n"})
    project.check(11)
    project.save({"level": "\ufeff17"})
    project.check(17)
    project.save({"level": "17".encode("utf-16")})
    project.check(None, "level is UTF-16")
