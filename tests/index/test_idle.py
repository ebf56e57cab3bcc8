"""An idle server follows the builds and jars in use, at a cost that does not grow."""

import pytest

from jdrift.index.classpaths import ClasspathCache
from jdrift.project.detector import Detector
from support.jars import eventually, kept, packages, pom, publish
from support.scripted import write_files

MODULES, LOOKS = 30, 10


def source(number):
    return f"m{number}/src/main/java/A.java"


@pytest.fixture
def visited(tmp_path, m2):
    """A file of each module is open, and the last one is in use."""
    publish(m2, "a")
    poms = {f"m{number}/pom.xml": pom(f"m{number}", "a") for number in range(MODULES)}
    with kept(root := write_files(tmp_path / "shop", poms), m2) as watcher:
        for number in range(MODULES):
            watcher.index.edit(path := root / source(number), "class A {}")
            eventually(lambda path=path: watcher.libraries_of(path) == (True, None))
        yield watcher


@pytest.mark.parametrize("still_open", [1, MODULES])
def test_a_look_checks_at_most_two_modules(visited, monkeypatch, still_open):
    for number in range(MODULES - still_open):
        visited.index.edit(visited.index.root / source(number), None)
    looks = [set()]
    refresh, builds = ClasspathCache.refresh, Detector._nearest_builds

    def look(self):
        if self is visited.index.classpaths:
            looks.append(set())
        return refresh(self)

    def ask(self, file):
        if self is visited.index.detector:
            looks[-1].add(file.parent)
        return builds(self, file)

    monkeypatch.setattr(ClasspathCache, "refresh", look)
    monkeypatch.setattr(Detector, "_nearest_builds", ask)
    eventually(lambda: len(looks) > LOOKS + 2)
    assert {len(one) for one in looks[2 : LOOKS + 2]} <= {1, 2}


@pytest.mark.parametrize("number", [0, MODULES - 1], ids=["in the background", "in use"])
def test_an_open_file_follows_its_pom_and_jars_unasked(visited, m2, number):
    index = visited.index
    place = index.placement(index.root / source(number))

    def has(*expected):
        return lambda: set(index.classpaths.of(place).libraries.packages) == set(expected)

    write_files(index.root, {f"m{number}/pom.xml": pom(f"m{number}", "a", "b")})
    eventually(lambda: "cannot be found" in (index.classpaths.problem(place) or ""))
    publish(m2, "b")
    eventually(has("a", "b"))
    publish(m2, "b", {"newer/A.class": b""})
    eventually(has("a", "newer"))


def test_a_module_that_was_left_is_checked_on_return(visited, m2):
    visited.index.edit(visited.index.root / source(0), None)
    publish(m2, "a", {"newer/A.class": b""})
    eventually(lambda: packages(visited.index, source(0)) == {"newer"})
