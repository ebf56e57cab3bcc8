"""A pom's parents: beside it, then in the local repository, then by convention."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.maven.conventions import conventional_pom
from jdrift.project.maven.repository import Coordinates, MavenRepository
from jdrift.project.maven.versions import select_version
from jdrift.project.xml import XmlElement, parse_xml

POM = "pom.xml"
COORDINATES = ("groupId", "artifactId", "version")
_NOT_ABOUT_DEPENDENCIES = (
    *("build", "reporting", "developers", "contributors", "licenses", "mailingLists", "scm"),
    *("repositories", "pluginRepositories", "modules", "description", "organization"),
)

PomParser = Callable[[Path, bytes], XmlElement]


@dataclass(frozen=True)
class Pom:
    path: Path
    project: XmlElement
    own: bool = True
    """It is part of the user's project, not a parent that someone published."""

    def coordinate(self, name: str) -> str:
        return self.project.text_of(name) or self.project.text_of("parent", name)


@dataclass(frozen=True)
class Lineage:
    poms: tuple[Pom, ...]
    """The module's own comes first."""
    unread: str | None = None
    """The coordinates of a parent that is nowhere on this machine."""
    convention: XmlElement | None = None
    """A pom that stands in for the unread parent."""


def parse_pom(path: Path, content: bytes, skipped: tuple[str, ...] = ()) -> XmlElement:
    project = parse_xml(path, content, skipped)
    if project.name != "project":
        raise BrokenBuild(f"{project.place} is not a pom: it starts with <{project.name}>")
    return project


def parse_dependencies(path: Path, content: bytes) -> XmlElement:
    """Most of a library's pom is about its own build, and a classpath reads hundreds."""
    return parse_pom(path, content, _NOT_ABOUT_DEPENDENCIES)


def lineage_of(
    pom: Pom, repository: MavenRepository, files: BuildFiles, parser: PomParser = parse_pom
) -> Lineage:
    """`parser` reads the parents that are in the repository."""
    poms = [pom]
    while (parent := poms[-1].project.find("parent")) is not None:
        published = partial(_in_repository, parent, repository, files, parser)
        found = _find(parent, poms[-1], files, published)
        if found is None:
            coordinates = ":".join(map(parent.text_of, COORDINATES))
            return Lineage(tuple(poms), coordinates, _convention(parent))
        if any(found.path.samefile(seen.path) for seen in poms):
            raise BrokenBuild(f"{parent.place} makes a cycle of parents, back to {found.path}")
        poms.append(found)
    return Lineage(tuple(poms))


def _find(
    parent: XmlElement, child: Pom, files: BuildFiles, published: Callable[[], Pom | None]
) -> Pom | None:
    if not child.own:
        return published()
    folder, relative = child.path.parent, parent.find("relativePath")
    beside = [pom_at(folder, relative.text if relative else "..")]
    if (relative is None or relative.text) and (found := _among(beside, parent, files)):
        return found
    try:
        found = _among(_reactor(folder, parent, files), parent, files)
    except BrokenBuild:
        # That pom may well have nothing to do with this module, if the parent is a published one.
        if not (published() or _convention(parent)):
            raise
        found = None
    return found or published()


def _among(paths: Iterable[Path], parent: XmlElement, files: BuildFiles) -> Pom | None:
    for path in paths:
        project = files.parse(path, parse_pom)
        if project and _is_named_by(parent, Pom(path, project)):
            return Pom(path, project)
    return None


def _reactor(folder: Path, parent: XmlElement, files: BuildFiles) -> Iterator[Path]:
    """A parent may be another module of the build, of which the repository holds only a copy.

    Only those named like it are opened, or each module would depend on all the others.
    """
    artifact = parent.text_of("artifactId")
    for above in folder.parents:
        if aggregator := files.parse(above / POM, parse_pom):
            yield above / POM
            for module in aggregator.find_all("modules", "module"):
                name = module.text.rstrip("/").rpartition("/")[2]
                if "parent" in name or artifact.endswith(name):
                    yield pom_at(above, module.text)


def _convention(parent: XmlElement) -> XmlElement | None:
    group, artifact, version = map(parent.text_of, COORDINATES)
    return conventional_pom(f"{group}:{artifact}", version, parent.place)


def pom_at(folder: Path, relative: str) -> Path:
    path = Path(os.path.normpath(folder / relative.replace("\\", "/")))
    return path if path.suffix in (".xml", ".pom") else path / POM


def _is_named_by(parent: XmlElement, pom: Pom) -> bool:
    def agree(wanted: str, found: str) -> bool:
        # Maven 4 lets a child leave out coordinates; `${revision}` and ranges match any version.
        return wanted in (found, "") or "${" in wanted + found or wanted.startswith(("[", "("))

    return all(agree(parent.text_of(name), pom.coordinate(name)) for name in COORDINATES)


def _in_repository(
    parent: XmlElement, repository: MavenRepository, files: BuildFiles, parser: PomParser
) -> Pom | None:
    named = select_version(Coordinates(*map(parent.text_of, COORDINATES)), repository)
    return published_pom(named, repository, files, parser)


def published_pom(
    named: Coordinates, repository: MavenRepository, files: BuildFiles, parser: PomParser
) -> Pom | None:
    path = repository.find(named, "pom")
    project = files.parse(path, parser) if path else None
    return Pom(path, project, own=False) if path and project else None
