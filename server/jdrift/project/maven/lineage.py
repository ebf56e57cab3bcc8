"""A pom's parents: beside it, then in the local repository, then by convention."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.maven.conventions import conventional_pom
from jdrift.project.xml import Node, parse_xml

POM = "pom.xml"
_COORDINATES = ("groupId", "artifactId", "version")


@dataclass(frozen=True)
class Pom:
    path: Path
    project: Node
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
    convention: Node | None = None
    """A pom that stands in for the unread parent."""


def parse_pom(path: Path, content: bytes) -> Node:
    project = parse_xml(path, content)
    if project.name != "project":
        raise BrokenBuild(f"{project.place} is not a pom: it starts with <{project.name}>")
    return project


def lineage_of(pom: Pom, repository: Path, files: BuildFiles) -> Lineage:
    poms = [pom]
    while (parent := poms[-1].project.find("parent")) is not None:
        found = _find(parent, poms[-1], repository, files)
        if found is None:
            coordinates = ":".join(map(parent.text_of, _COORDINATES))
            return Lineage(tuple(poms), coordinates, _convention(parent))
        if any(found.path.samefile(seen.path) for seen in poms):
            raise BrokenBuild(f"{parent.place} makes a cycle of parents, back to {found.path}")
        poms.append(found)
    return Lineage(tuple(poms))


def _find(parent: Node, child: Pom, repository: Path, files: BuildFiles) -> Pom | None:
    if not child.own:
        return _in_repository(parent, repository, files)
    folder, relative = child.path.parent, parent.find("relativePath")
    beside = [_pom_at(folder, relative.text if relative else "..")]
    if (relative is None or relative.text) and (found := _among(beside, parent, files)):
        return found
    try:
        found = _among(_reactor(folder, parent, files), parent, files)
    except BrokenBuild:
        # That pom may well have nothing to do with this module, if the parent is a published one.
        if not (_in_repository(parent, repository, files) or _convention(parent)):
            raise
        found = None
    return found or _in_repository(parent, repository, files)


def _among(paths: Iterable[Path], parent: Node, files: BuildFiles) -> Pom | None:
    for path in paths:
        project = files.parse(path, parse_pom)
        if project and _is_named_by(parent, Pom(path, project)):
            return Pom(path, project)
    return None


def _reactor(folder: Path, parent: Node, files: BuildFiles) -> Iterator[Path]:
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
                    yield _pom_at(above, module.text)


def _convention(parent: Node) -> Node | None:
    group, artifact, version = map(parent.text_of, _COORDINATES)
    return conventional_pom(f"{group}:{artifact}", version, parent.place)


def _pom_at(folder: Path, relative: str) -> Path:
    path = Path(os.path.normpath(folder / relative.replace("\\", "/")))
    return path if path.suffix in (".xml", ".pom") else path / POM


def _is_named_by(parent: Node, pom: Pom) -> bool:
    def agree(wanted: str, found: str) -> bool:
        # Maven 4 lets a child leave out coordinates; `${revision}` and ranges match any version.
        return wanted in (found, "") or "${" in wanted + found or wanted.startswith(("[", "("))

    return all(agree(parent.text_of(name), pom.coordinate(name)) for name in _COORDINATES)


def _in_repository(parent: Node, repository: Path, files: BuildFiles) -> Pom | None:
    group, artifact, version = map(parent.text_of, _COORDINATES)
    path = repository.joinpath(*group.split("."), artifact, version, f"{artifact}-{version}.pom")
    project = files.parse(path, parse_pom)
    return Pom(path, project, own=False) if project else None
