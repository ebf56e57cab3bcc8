"""Real jars, which javac makes, in a local Maven repository."""

import shutil
import subprocess
import zipfile

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.index import jars
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.project.detector import Detector
from support.editor import editor_on
from support.odds import OddsModel
from support.scripted import CURSOR, write_files

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="there is no javac")

LIBRARIES = {
    "store": {
        "store/Shelf.java": """package store; import java.util.*;
            public class Shelf<T> extends ArrayList<T> {
                public T top(int depth, String label) throws java.io.IOException { return null; }
                @Deprecated public int count() { return 0; }
                public int total() { return 0; }
                int hidden() { return 0; }
                public class Slot { public Slot(int width) {} }
                public static class Label { public static Label of(String text) { return null; } }
            }""",
        "store/Check.java": """package store; import java.util.*;
            public class Check<S extends Check<S>> {
                public S present() { return null; }
                public static class Sized<S extends Sized<S>> extends Check<S> { public S empty() { return null; } }
                public static class Ordered extends Check<Ordered> { public void least() {} }
                public static <T> Check<?> that(T value) { return null; }
                public static <T extends Comparable<T>> Ordered that(T value) { return null; }
                public static <E> Sized<?> that(List<? extends E> list) { return null; }
            }""",
        "store/Logger.java": "package store; public class Logger {}",
    },
    "jupiter": {
        "org/junit/jupiter/api/Test.java": "package org.junit.jupiter.api; public @interface Test {}",
        "org/junit/jupiter/api/Assertions.java": "package org.junit.jupiter.api; public class Assertions { public static void assertTrue(boolean b) {} }",
    },
    "junit4": {"org/junit/Test.java": "package org.junit; public @interface Test {}"},
}
MAIN, TEST = "src/main/java/app/A.java", "src/test/java/app/ATest.java"
CLASS = "package app;\nimport store.Shelf;\nclass A extends Shelf<String> {\n  void f(Shelf<String> shelf) {\n    %s\n  }\n}"


def pom(artifact, *dependencies):
    listed = "".join(
        f"<dependency><groupId>g</groupId><artifactId>{name}</artifactId><version>1</version><scope>{scope}</scope></dependency>"
        for name, scope in dependencies
    )
    head = f"<modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>{artifact}</artifactId><version>1</version>"
    return f"<project>{head}<properties><maven.compiler.release>17</maven.compiler.release></properties><dependencies>{listed}</dependencies></project>"


def classes(folder, sources):
    write_files(folder, sources)
    subprocess.run(
        ["javac", "-g", "-d", folder / "out", *(folder / name for name in sources)], check=True
    )
    return {
        path.relative_to(folder / "out").as_posix(): path.read_bytes()
        for path in folder.rglob("*.class")
    }


def write_jar(path, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    m2 = tmp_path_factory.mktemp("m2")
    for name, sources in LIBRARIES.items():
        jar = write_jar(
            m2 / f"repository/g/{name}/1/{name}-1.jar",
            classes(tmp_path_factory.mktemp(name), sources),
        )
        jar.with_suffix(".pom").write_text(pom(name))
    return m2


@pytest.fixture
def m2(published, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(tmp_path / "home"))
    return shutil.copytree(published, tmp_path / "m2")


@pytest.fixture
def project(m2, tmp_path):
    root = write_files(
        tmp_path / "shop", {"pom.xml": pom("shop", ("store", "compile"), ("jupiter", "test"))}
    )
    (index := ProjectIndex(root, Detector(m2))).refresh()
    return index


def suggest(project, source, says, name=MAIN, model=None):
    """Each of `says` is half as likely as the one before."""
    typed = source.partition(CURSOR)[0].rpartition("\n")[2].lstrip()
    model = model or OddsModel({typed + text: 0.5**rank for rank, text in enumerate(says)})
    request = Request(
        source.replace(CURSOR, ""),
        source.index(CURSOR),
        False,
        Target(17),
        project.root / name,
        project,
    )
    choices = Completer.local(model, [Ablation.CACHE]).complete(request).choices
    return [choices[0].text, *choices[0].imports] if choices else []


@pytest.mark.parametrize(
    ("code", "says", "expected"),
    [
        ("int n = shelf.▮", ["invented();", "hidden();", "get(0);", "get(0).length();"], ["get(0).length();"]),
        ("int n = shelf.▮", ["count();", "total();"], ["total();"]),
        ("Object o = new Slot(▮", ["this, 1);", "1);"], ["1);"]),
        ("Object o = new ▮", ["Shel();", "Slot(1);"], ["Slot(1);"]),
        ("Object o = Shelf.▮", ["Slot.of(1);", 'Label.of("a");'], ['Label.of("a");']),
        ("store.Check.that(shelf).present().present().▮", ["least();", "invented();", "empty();"], ["empty();"]),
        ("store.Check.that(new Object()).▮", ["empty();", "least();", "present();"], ["present();"]),
        ('store.Check.that("a").present().▮', ["empty();", "least();"], ["least();"]),
        ("Object o = ▮", ['shelf.top(1, "a");', "shelf;"], ["shelf;"]),
    ],
)  # fmt: skip
def test_a_librarys_members_guide_decoding(project, code, says, expected):
    assert suggest(project, CLASS % code, says) == expected


def test_a_librarys_members_stand_in_the_prompt(project):
    model = OddsModel({})
    suggest(project, CLASS % "shelf.t▮", [], model=model)
    assert b"String top(int depth, String label);" in model.vocabulary.spell(
        model.prompts[0].decoder_ids
    )


def test_only_what_is_on_the_classpath_is_imported(project):
    source, says = "package app;\nimport org.junit.▮\nclass A {}", ["Test;", "jupiter.api.Test;"]
    assert suggest(project, source, says, TEST) == ["jupiter.api.Test;"]
    assert suggest(project, source, says, MAIN) == []


def test_a_test_library_serves_only_tests(project):
    source = "package app;\nclass A {\n  void f() {\n    f(); ▮\n  }\n}"
    assert suggest(project, source, ["assertTrue(true);"], TEST) == [
        "assertTrue(true);",
        "static org.junit.jupiter.api.Assertions.assertTrue",
    ]
    assert suggest(project, source, ["assertTrue(true);"], MAIN) == []


def test_the_projects_imports_settle_a_doubt(project):
    source = "package app;\nclass A {\n  void f() {\n    Logger log = ▮\n  }\n}"
    assert suggest(project, source, ["null;"]) == ["null;"]
    write_files(
        project.root, {"src/main/java/app/B.java": "package app; import store.Logger; class B {}"}
    )
    project.refresh()
    assert suggest(project, source, ["null;"]) == ["null;", "store.Logger"]


@pytest.mark.parametrize(
    ("content", "problem"), [(None, "cannot be found: run `mvn"), (b"PK", "is damaged")]
)
def test_a_jar_that_cannot_be_read_makes_its_names_unknown_until_it_can(
    project, m2, content, problem
):
    jar = m2 / "repository/g/store/1/store-1.jar"
    whole, place = jar.read_bytes(), project.placement(project.root / MAIN)
    jar.write_bytes(content) if content else jar.unlink()
    assert suggest(project, CLASS % "shelf.▮", ["invented();"]) == ["invented();"]
    assert problem in project.classpaths.problem(place)
    jar.write_bytes(whole)
    assert project.classpaths.refresh()
    assert suggest(project, CLASS % "shelf.▮", ["invented();"]) == []
    assert project.classpaths.problem(place) is None


def test_a_jar_that_is_installed_again_is_read_again(project, m2, tmp_path):
    says = ["added();", "total();"]
    assert suggest(project, CLASS % "shelf.▮", says) == ["total();"]
    source = (
        LIBRARIES["store"]["store/Shelf.java"].replace("count", "added").replace("@Deprecated", "")
    )
    write_jar(
        m2 / "repository/g/store/1/store-1.jar", classes(tmp_path / "new", {"Shelf.java": source})
    )
    assert project.classpaths.refresh()
    assert suggest(project, CLASS % "shelf.▮", says) == ["added();"]


def test_a_given_classpath_serves_its_own_folder_where_there_is_no_build(m2, tmp_path):
    (project := ProjectIndex(write_files(tmp_path / "bare", {"a/X.java": "class X {}"}))).refresh()
    jar = m2 / "repository/g/store/1/store-1.jar"
    project.classpaths.give(project.root / "a", False, (jar,))
    project.classpaths.give(project.root / "c", False, (jar, tmp_path / "classes"))
    says = ["invented();", "total();"]
    found = [suggest(project, CLASS % "shelf.▮", says, f"{one}/A.java") for one in "abc"]
    assert found == [["total();"], ["invented();"], ["total();"]]
    known = [project.classpath(project.root / one / "A.java").dependencies for one in "ac"]
    assert [one.is_whole for one in known] == [True, False]  # a folder of classes is not read


def test_an_oversized_jar_is_skipped_with_its_reason(project, monkeypatch):
    monkeypatch.setattr(jars, "MAX_JAR_BYTES", 100)
    assert suggest(project, CLASS % "shelf.▮", ["invented();"]) == ["invented();"]
    assert "over the limit" in project.classpaths.problem(project.placement(project.root / MAIN))


def test_a_damaged_class_is_unknown(m2):
    jar = jars.open_jar(
        write_jar(m2 / "bad.jar", {"a/B.class": b"\xca\xfe\xba\xbe\0\0\0\1\0\x09\7"})
    )
    assert (jar.classes_in("a"), jar.stub("a", "B", 17)) == ({"B"}, None)


def test_a_member_with_a_garbled_signature_takes_anything(project, m2):
    jar = m2 / "repository/g/store/1/store-1.jar"
    with zipfile.ZipFile(jar) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    whole = entries["store/Shelf.class"]
    entries["store/Shelf.class"] = whole.replace(b"String;)TT;", b"String;)L<;")
    assert entries["store/Shelf.class"] != whole
    write_jar(jar, entries)
    assert suggest(project, CLASS % "shelf.▮", ["invented();", "top().any();"]) == ["top().any();"]


def test_a_multi_release_jar_gives_the_levels_own_class(m2, tmp_path):
    old, new = (
        classes(
            tmp_path / name, {"a/B.java": f"package a; public class B {{ public int {name}; }}"}
        )
        for name in ("old", "newer")
    )
    entries = old | {
        "META-INF/versions/11/a/B.class": new["a/B.class"],
        "META-INF/MANIFEST.MF": "Multi-Release: true\r\n",
    }
    jar = jars.open_jar(write_jar(m2 / "multi.jar", entries))
    assert [list(jar.stub("a", "B", java).fields) for java in (8, 17)] == [["old"], ["newer"]]


def test_a_jar_is_listed_once_for_all_projects(m2, monkeypatch):
    path = m2 / "repository/g/store/1/store-1.jar"
    jars.open_jar(path)
    jars._jar.cache_clear()
    monkeypatch.setattr(jars, "_list", None)
    assert jars.open_jar(path).packages_with("Shelf") == ["store"]


async def test_a_client_can_pass_the_classpath(m2, tmp_path):
    calls = "shelf.invented(1); " * 3 + "shelf.total();"
    files = {
        "pom.xml": pom("shop", ("absent", "compile")),
        "src/main/java/app/B.java": (CLASS % calls).replace("A", "B"),
    }
    root = write_files(tmp_path / "shop", files)
    uri = (root / MAIN).as_uri()
    async with editor_on(tmp_path, root_uri=root.as_uri()) as editor:
        cursor = editor.open(CLASS % "shelf.▮", uri)
        await editor.wait_for(lambda status: status.libraries_problem, uri)
        assert (await editor.texts(cursor, uri=uri))[0] == "invented(1);"
        jar = str(m2 / "repository/g/store/1/store-1.jar")
        editor.client.protocol.notify("jdrift/classpath", {"uri": root.as_uri(), "main": [jar]})
        await editor.wait_for(lambda status: not status.libraries_problem, uri)
        assert (await editor.texts(cursor, uri=uri))[0] == "total();"
