"""Small Maven builds and their libraries, with an index that is kept in the background."""

import time
import zipfile
from contextlib import contextmanager

from jdrift.index.project_index import ProjectIndex
from jdrift.index.watch import IndexWatcher
from jdrift.project.detector import Detector


def pom(artifact, *dependencies, more=""):
    """Each dependency is `artifact` or `artifact:scope`, in the group `g` at version 1."""
    listed = "".join(
        f"<dependency><groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>"
        f"<scope>{scope or 'compile'}</scope></dependency>"
        for name, _, scope in (one.partition(":") for one in dependencies)
    )
    return (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>{artifact}"
        f"</artifactId><version>1</version><dependencies>{listed}</dependencies>{more}</project>"
    )


def publish(m2, name, entries=None, compression=zipfile.ZIP_STORED):
    """By default the jar lists one class, in a package that is named after the library."""
    jar = m2 / f"repository/g/{name}/1/{name}-1.jar"
    jar.parent.mkdir(parents=True, exist_ok=True)
    jar.with_suffix(".pom").write_text(pom(name))
    with zipfile.ZipFile(fresh := jar.with_suffix(".part"), "w", compression) as archive:
        for entry, content in (entries or {f"{name}/A.class": b""}).items():
            archive.writestr(entry, content)
    return fresh.replace(jar)


def packages(index, name):
    return set(index.classpath(index.root / name).dependencies.libraries.packages)


@contextmanager
def kept(root, m2, on_change=lambda: None):
    watcher = IndexWatcher(ProjectIndex(root, Detector(m2), waits=False), on_change)
    try:
        eventually(lambda: watcher.is_built)
        yield watcher
    finally:
        watcher.stop()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
