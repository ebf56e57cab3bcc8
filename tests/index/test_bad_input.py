"""One bad jar or source file costs only itself, and ends no background thread."""

import random
import shutil
import subprocess
import zipfile

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.classpaths import ClasspathCache
from jdrift.index.project_index import ProjectIndex
from jdrift.index.source_file import SourceFile
from jdrift.java.availability import Target
from jdrift.project.detector import Detector
from jdrift.workspace.folder import Workspace
from support.jars import eventually, kept, packages, pom, publish
from support.odds import OddsModel
from support.scripted import write_files

MAIN, CLASS, MANIFEST = "src/main/java/A.java", "bad/Shelf.class", "META-INF/MANIFEST.MF"
SHELF = """package bad; public class Shelf<T extends Number> extends java.util.ArrayList<T> {
    public int size; public <E> Shelf<T> top(java.util.List<? extends E> all) { return this; } }"""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    if not shutil.which("javac"):
        pytest.skip("there is no javac")
    folder = write_files(tmp_path_factory.mktemp("shelf"), {"bad/Shelf.java": SHELF})
    subprocess.run(["javac", "-g", folder / "bad/Shelf.java"], check=True)
    return (folder / CLASS).read_bytes()


@pytest.fixture
def root(tmp_path, m2):
    publish(m2, "good")
    return write_files(tmp_path / "shop", {"pom.xml": pom("shop", "bad", "good")})


def garbled(content):
    """Overwrites the first entry's data, after the header that LZMA begins with."""
    start = 30 + int.from_bytes(content[26:28], "little") + 9
    return content[:start] + b"\xff" * 12 + content[start + 12 :]


def with_field(offset, value):
    """Sets a field in the directory's record of the first entry."""

    def change(content):
        at = content.index(b"PK\1\2") + offset
        return content[:at] + bytes([value]) + content[at + 1 :]

    return change


DAMAGE = {
    "zlib": (zipfile.ZIP_DEFLATED, garbled),
    "bz2": (zipfile.ZIP_BZIP2, garbled),
    "lzma": (zipfile.ZIP_LZMA, garbled),
    "checksum": (zipfile.ZIP_STORED, garbled),
    "unsupported compression": (zipfile.ZIP_STORED, with_field(10, 99)),
    "encryption": (zipfile.ZIP_STORED, with_field(8, 1)),
    "truncation": (zipfile.ZIP_STORED, lambda content: content[:-30]),
}


def assert_costs_only_that_jar(root, m2, shelf, caplog):
    with kept(root, m2) as watcher:

        def dependencies():
            return watcher.index.classpath(root / MAIN).dependencies

        eventually(lambda: "good" in packages(watcher.index, MAIN))
        assert dependencies().libraries.find("bad.Shelf") is None
        eventually(lambda: "bad-1.jar is damaged" in (watcher.libraries_of(root / MAIN)[1] or ""))
        assert "good" in packages(watcher.index, MAIN) and not dependencies().is_whole
        publish(m2, "good", {"better/A.class": b""})
        eventually(lambda: "better" in packages(watcher.index, MAIN))
        publish(m2, "bad", {CLASS: shelf})
        eventually(lambda: dependencies().libraries.find("bad.Shelf"))
        assert watcher.libraries_of(root / MAIN) == (True, None) and dependencies().is_whole
    assert len(caplog.messages) == 1 and "bad-1.jar" in caplog.messages[0]


@pytest.mark.parametrize("first", [MANIFEST, CLASS], ids=["on opening", "in a request"])
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_jar(root, m2, shelf, caplog, kind, first):
    entries = {MANIFEST: b"Manifest-Version: 1.0\nMulti-Release: true\n", CLASS: shelf}
    entries = {first: entries[first], **entries, "META-INF/versions/11/bad/B.class": shelf}
    compression, damage = DAMAGE[kind]
    jar = publish(m2, "bad", entries, compression)
    jar.write_bytes(damage(jar.read_bytes()))
    assert_costs_only_that_jar(root, m2, shelf, caplog)


@pytest.mark.parametrize("part", [slice(0), slice(1, None), slice(40), slice(-20)])
def test_a_malformed_class(root, m2, shelf, caplog, part):
    publish(m2, "bad", {CLASS: shelf[part]})
    assert_costs_only_that_jar(root, m2, shelf, caplog)


def test_a_class_for_a_later_java_is_no_damage(root, m2, shelf):
    entries = {MANIFEST: b"Multi-Release: true\n", f"META-INF/versions/21/{CLASS}": shelf}
    publish(m2, "bad", entries)
    index = ProjectIndex(write_files(root, {".jdrift.toml": "java = 17"}), Detector(m2))
    assert index.classpath(root / MAIN).dependencies.libraries.find("bad.Shelf") is None
    assert not index.classpaths.refresh()


def test_no_changed_byte_of_a_class_fails_a_request(root, m2, shelf):
    chance, index = random.Random(0), ProjectIndex(root, Detector(m2))
    source = "class A {\n int f(bad.Shelf<Long> shelf) {\n return shelf.top(null)."
    cyclic = shelf.replace(b"\0\x13java/util/ArrayList", b"\0\x09bad/Shelf")
    cyclic = cyclic.replace(b"Ljava/util/ArrayList<TT;>;", b"Lbad/Shelf<TT;>;".ljust(26, b"I"))
    places, answered = chance.sample(range(len(shelf)), 100), 0
    changed = (
        shelf[:at] + bytes([chance.choice(b"\0\1<;[L\xff")]) + shelf[at + 1 :] for at in places
    )
    for content in (cyclic, *changed):
        publish(m2, "bad", {CLASS: content})
        index.classpaths.refresh()
        model = OddsModel({"return shelf.top(null).size;": 1.0})
        request = Request(source + "\n }\n}", len(source), False, Target(17), root / MAIN, index)
        answered += bool(Completer.local(model).complete(request).choices)
    assert answered > len(places) / 2


def failing(monkeypatch, owner, name, is_bad):
    """Makes a method raise for some arguments. Returns the list of those that it refused."""
    real, refused = getattr(owner, name), []

    def method(*arguments):
        if is_bad(*arguments):
            refused.append(arguments)
            raise TypeError("secret " + "text")
        return real(*arguments)

    monkeypatch.setattr(owner, name, method)
    return refused


def test_a_classpath_that_fails_is_logged_once_and_tried_again(root, m2, monkeypatch, caplog):
    write_files(root, {"other/pom.xml": pom("other", "good")})
    with kept(root, m2) as watcher:
        with monkeypatch.context() as patch:
            refused = failing(
                patch, ClasspathCache, "_resolve", lambda _, found, *rest: found.missing
            )
            watcher.libraries_of(root / MAIN)
            eventually(lambda: len(refused) > 3)
            assert (
                watcher.libraries_of(root / MAIN)[1] == "reading the libraries failed: see the log"
            )
            eventually(lambda: packages(watcher.index, f"other/{MAIN}") == {"good"})
        eventually(lambda: packages(watcher.index, MAIN) == {"good"})
    assert len(caplog.messages) == 1 and "secret text" not in caplog.text


def test_a_source_file_that_fails_costs_only_itself(root, m2, monkeypatch, caplog):
    failing(monkeypatch, SourceFile, "read", lambda header, text, *rest: "poison" in text)
    write_files(root, {"A.java": "class poison {}", "B.java": "class B {}"})
    with kept(root, m2) as watcher:
        assert watcher.index.paths() == [root / "B.java"] and "A.java" in watcher.problem
        watcher.index.edit(root / "A.java", "class poison2 {}")
        assert not watcher.index.classpath(root / "B.java").table.declaring("poison2")
        watcher.index.edit(root / "A.java", None)
        write_files(root, {"A.java": "class A {}"})
        eventually(lambda: len(watcher.index.paths()) == 2 and watcher.problem is None)
    assert "A.java" in caplog.text and "secret text" not in caplog.text


def test_the_index_outlives_a_failed_listing(root, m2, monkeypatch, caplog):
    write_files(root, {"A.java": "class A {}"})
    refused = failing(monkeypatch, Workspace, "sources", lambda *_: len(refused) < 4)
    with kept(root, m2) as watcher:
        eventually(lambda: watcher.index.paths() and watcher.problem is None)
    assert len(caplog.messages) == 1
