import pytest

from support.process import jdrift, jdrift_json, refusal


def pom(**compiler):
    lines = (f"<maven.compiler.{k}>{v}</maven.compiler.{k}>" for k, v in compiler.items())
    return f"<project><properties>{''.join(lines)}</properties></project>"


FILES = {
    "pom.xml": "<project/>",
    "build/pom.xml": pom(source="1.8"),
    "core/pom.xml": pom(release=11, testRelease=17),
    "core/src/main/java/A.java": "",
    "core/src/test/java/T.java": "",
    "core/target/classes/META-INF/pom.xml": pom(release=9),
    ".hidden/pom.xml": pom(release=9),
    "next/pom.xml": pom(release=21, enablePreview="true"),
    "plain/pom.xml": "<project/>",
    "plain/src/B.java": "",
    "tools/settings.gradle": "include 'bare'",
    "tools/build.gradle": "subprojects {\n apply plugin: 'java'\n sourceCompatibility = 16\n}",
    "tools/bare/src/main/java/build/C.java": "",
}


@pytest.fixture
def top(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_folder_gets_a_row_for_each_module_and_each_root_that_differs(top):
    rows = jdrift_json(top, "detect", ".", cwd=top)
    assert [(row["path"], row["java"], row["preview"]) for row in rows] == [
        ("build", 8, False),
        ("core", 11, False),
        ("core/src/test/java", 17, False),
        ("next", 21, True),
        ("plain", None, False),
        ("tools/bare", 16, False),
    ]


def test_a_file_or_a_folder_inside_a_module_gets_one_row(top):
    paths = [str(top / "core/src/test/java/T.java"), str(top / "core/src/test/java")]
    assert jdrift_json(top, "detect", *paths) == [
        {"path": path, "java": 17, "source": f"{top / 'core/pom.xml'}:1", "preview": False}
        for path in paths
    ]


def test_the_table(top):
    lines = jdrift(top, "detect", "next", "plain", cwd=top).stdout.splitlines()
    assert lines[0].split() == ["path", "java", "source"]
    assert lines[1].split() == ["next", "21", "preview", "next/pom.xml:1"]
    assert lines[2].split()[:3] == ["plain", "unknown", "plain/pom.xml"]
    assert ".jdrift.toml" in lines[2]


def test_a_missing_path_is_refused(top):
    assert "nowhere does not exist" in refusal(top, "detect", "core", "nowhere", cwd=top)


def test_a_syntax_that_is_newer_than_the_apis(top):
    jabel = "<dependencies><dependency><artifactId>jabel-javac-plugin</artifactId></dependency></dependencies>"
    (top / "plain/pom.xml").write_text(pom(source=17, release=8).replace("<prop", f"{jabel}<prop"))
    assert [
        (row["java"], row["syntax"]) for row in jdrift_json(top, "detect", "plain", cwd=top)
    ] == [(8, 17)]
    assert "8, syntax 17" in jdrift(top, "detect", "plain", cwd=top).stdout


@pytest.fixture
def with_libraries(tmp_path):
    """The folder is the user's home too, and its local repository has one library of two."""

    def needs(name, scope="compile"):
        named = f"<groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>"
        return f"<dependency>{named}<scope>{scope}</scope></dependency>"

    both = f"<dependencies>{needs('here')}{needs('gone', 'test')}</dependencies>"
    files = {
        "app/pom.xml": pom(release=17).replace("<prop", f"{both}<prop"),
        "app/src/main/java/A.java": "",
        "app/src/test/java/T.java": "",
        ".m2/repository/g/here/1/here-1.pom": "<project/>",
        ".m2/repository/g/here/1/here-1.jar": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return {"cwd": tmp_path, "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}


def test_the_classpath_of_each_source_set(tmp_path, with_libraries):
    rows = jdrift_json(tmp_path, "detect", "app", "--classpath", **with_libraries)
    jar = tmp_path / ".m2/repository/g/here/1/here-1.jar"
    libraries = [{"group": "g", "artifact": "here", "version": "1", "jar": str(jar)}]
    assert [(row["path"], row["libraries"], row["missing"], row["is_whole"]) for row in rows] == [
        ("app", libraries, [], True),
        ("app/src/test/java", libraries, ["g:gone:1"], False),
    ]


def test_a_classpath_in_words(tmp_path, with_libraries):
    file = "app/src/test/java/T.java"
    lines = jdrift(tmp_path, "detect", file, "--classpath", **with_libraries).stdout.splitlines()
    assert lines[-3].split() == ["g:here", "1", ".m2/repository/g/here/1/here-1.jar"]
    assert lines[-2:] == [
        "missing: g:gone:1",
        f"to download what is missing, run `mvn test-compile` in {tmp_path / 'app'}",
    ]


@pytest.mark.parametrize(
    ("path", "state", "detail"),
    [
        ("app/src/main", "ok", "1 jar"),
        ("app", "note", "1 jar; g:gone:1 is not on disk: run `mvn test-compile` in"),
        (".m2", "note", "they are checked in a project"),
    ],
)
def test_the_doctors_line(tmp_path, with_libraries, path, state, detail):
    rows = jdrift_json(tmp_path / "data", "doctor", path, expect=None, **with_libraries)
    [row] = [row for row in rows if row["check"] == "libraries"]
    assert (row["state"], row["detail"][: len(detail)]) == (state, detail)
