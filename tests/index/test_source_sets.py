"""Each file gets the classpath of its own module and source set, whichever is opened first."""

import pytest

from jdrift.index.project_index import ProjectIndex
from jdrift.project.detector import Detector
from support.jars import packages, pom, publish
from support.scripted import write_files

GRADLE = """
plugins { id 'java-library'; id 'java-test-fixtures' }
sourceSets {
    integrationTest {}
    jmh {}
    contest {}
    smoke {}
    test { java { srcDir 'src/checks/java' } }
}
configurations { smokeImplementation.extendsFrom testImplementation }
testing { suites { acceptance(JvmTestSuite) {} } }
dependencies {
    implementation 'g:a:1'
    testImplementation 'g:b:1'
    integrationTestImplementation 'g:c:1'
    testFixturesImplementation 'g:d:1'
    jmhImplementation 'g:e:1'
    contestImplementation 'g:f:1'
}
"""
ECLIPSE = """<classpath><classpathentry kind="src" path="src"/>
<classpathentry kind="src" path="checks"><attributes><attribute name="test" value="true"/></attributes></classpathentry>
<classpathentry kind="lib" path="../../m2/repository/g/%s/1/%s-1.jar"/></classpath>"""
ROOTS = "<build><sourceDirectory>%s</sourceDirectory><testSourceDirectory>%s</testSourceDirectory></build>"
REACTOR = {
    "pom.xml": pom("all", more="<packaging>pom</packaging><modules><module>one</module><module>two</module></modules>"),
    "one/pom.xml": pom("one", "a", "b:test"),
    "two/pom.xml": pom("two", "c"),
}  # fmt: skip

# A build's files; and for each folder, its libraries and whether it holds tests.
CASES = {
    "a setting at the root": (
        REACTOR | {".jdrift.toml": "java = 17"},
        {"one/src/main/java": ("a", False), "one/src/test/java": ("ab", True), "two/src/main/java": ("c", False)},
    ),
    "a setting inside a module": (
        {"pom.xml": pom("one", "a", "b:test"), "src/.jdrift.toml": "java = 17", "src/test/java/p/.jdrift.toml": "java = 8"},
        {"src/main/java/test": ("a", False), "src/test/java/p": ("ab", True)},
    ),
    "gradle": (
        {"build.gradle": GRADLE, "src/checks/java/A.java": ""},
        {
            "src/main/java/test": ("a", False),
            "src/test/java": ("ab", True),
            "src/checks/java": ("ab", True),
            "src/integrationTest/java": ("c", True),
            "src/testFixtures/java": ("d", True),
            "src/jmh/java": ("e", True),
            "src/contest/java": ("f", False),
            "src/smoke/java": ("ab", True),
            "src/acceptance/java": ("", True),
        },
    ),
    "maven's own folders": (
        {"pom.xml": pom("one", "a", "b:test", more=ROOTS % ("code", "checks"))},
        {"code/contest": ("a", False), "code/test": ("a", False), "checks": ("ab", True)},
    ),
    "a folder that maven does not declare": (
        {"pom.xml": pom("one", "a", "b:test")},
        {"test/p": ("a", True), "src/test/java": ("ab", True)},
    ),
    "two eclipse projects": (
        {"one/.classpath": ECLIPSE % ("a", "a"), "two/.classpath": ECLIPSE % ("b", "b")},
        {"one/src/test": ("a", False), "one/checks": ("a", True), "two/src": ("b", False)},
    ),
    "no build": (
        {".jdrift.toml": "java = 17"},
        {
            "contest": ("", False),
            "src/latest": ("", False),
            "src/it/unibo": ("", False),
            "src/main/java/test": ("", False),
            "com/test": ("", False),
            "test/p": ("", True),
            "javatests/p": ("", True),
            "testsrc": ("", True),
            "core/tests": ("", True),
            "src/functionaltest/java": ("", True),
            "app/src/test/java": ("", True),
            "src/it/java": ("", True),
        },
    ),
}  # fmt: skip


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("name", CASES)
def test_a_file_has_its_own_libraries_and_kind(tmp_path, m2, name, order):
    files, expected = CASES[name]
    for library in "abcdef":
        publish(m2, library)
    index = ProjectIndex(write_files(tmp_path / "shop", files), Detector(m2, tmp_path / "gradle"))
    found = {
        folder: (
            "".join(sorted(packages(index, f"{folder}/A.java"))),
            index.source_set(index.root / folder / "A.java").is_test,
        )
        for folder in order(list(expected))
    }
    assert found == expected


def test_a_setting_at_the_root_keeps_modules_apart(tmp_path, m2):
    sources = {f"{one}/src/main/java/p/{one.title()}.java": f"package p; class {one.title()} {{}}" for one in ("one", "two")}  # fmt: skip
    files = REACTOR | sources | {".jdrift.toml": "java = 17", "two/pom.xml": pom("two", "one")}
    (index := ProjectIndex(write_files(tmp_path / "shop", files), Detector(m2))).refresh()
    seen = [index.classpath(index.root / one / "src/main/java/p/A.java") for one in ("one", "two")]
    assert [set(one.classes_in("p")) for one in seen] == [{"One"}, {"One", "Two"}]


def test_source_sets_outlast_a_broken_script(tmp_path, m2):
    root = write_files(tmp_path / "shop", {"build.gradle": GRADLE})
    index, file = ProjectIndex(root, Detector(m2, m2)), root / "src/smoke/java/A.java"
    assert index.source_set(file).is_test
    write_files(root, {"build.gradle": GRADLE + "dependencies {"})
    assert index.source_set(file).is_test
