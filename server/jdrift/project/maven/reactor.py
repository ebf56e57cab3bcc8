"""The other modules of a build, which are compiled against as sources."""

from dataclasses import replace
from pathlib import Path

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.maven.lineage import (
    COORDINATES,
    POM,
    Lineage,
    Pom,
    lineage_of,
    parse_pom,
    pom_at,
)
from jdrift.project.maven.model import definitions_of
from jdrift.project.maven.profiles import Circumstances
from jdrift.project.maven.properties import Properties
from jdrift.project.maven.repository import Coordinates
from jdrift.project.maven.versions import in_range
from jdrift.project.xml import XmlElement

_COMPUTED = "${"


class Reactor:
    def __init__(self, lineage: Lineage, given: Circumstances) -> None:
        self._given = given
        self._by_artifact: dict[str, list[Pom]] = {}
        self.top = given.folder
        """The folder of the outermost pom that lists this module."""
        own, seen = lineage.poms[0].path, set[Path]()
        above = [folder / POM for folder in reversed((given.folder, *given.folder.parents))]
        for path in (*above, *(pom.path for pom in reversed(lineage.poms) if pom.own)):
            if path not in seen and given.files.exists(path):
                listed = given.files.shared(_modules_under, path)
                if own in listed and self.top == given.folder:
                    self.top = path.parent
                self._add([pom for path, pom in listed.items() if path not in seen])
                seen.update(listed)
        self._computed = self._by_artifact.pop(_COMPUTED, [])
        self._coordinates: dict[Path, Coordinates | None] = {}

    def find(self, named: Coordinates) -> tuple[Pom, Circumstances] | None:
        """A dependency on another version than the module's is one on a published jar."""
        for pom in (*self._by_artifact.get(named.artifact, ()), *self._computed):
            given = replace(self._given, folder=pom.path.parent)
            if pom.path not in self._coordinates:
                self._coordinates[pom.path] = _coordinates_of(pom, given)
            found = self._coordinates[pom.path]
            if (found and found[:2] == named[:2]) and (
                named.version in (found.version, "") or in_range(found.version, named.version)
            ):
                return pom, given
        return None

    def _add(self, poms: list[Pom]) -> None:
        for pom in poms:
            artifact = pom.project.text_of("artifactId")
            name = _COMPUTED if _COMPUTED in artifact else artifact
            self._by_artifact.setdefault(name, []).append(pom)


def _modules_under(top: Path, files: BuildFiles) -> dict[Path, Pom]:
    """Those of every profile. A broken pom is left out: whoever needs it finds it missing."""
    found: dict[Path, Pom] = {}
    waiting, seen = [top], set()
    while waiting:
        path = waiting.pop()
        try:
            project = files.parse(path, parse_pom)
        except BrokenBuild:
            continue
        if project and (real := path.resolve()) not in seen:
            seen.add(real)
            found[path] = Pom(path, project)
            waiting += (pom_at(path.parent, module.text) for module in _listed_by(project))
    return found


def _listed_by(project: XmlElement) -> list[XmlElement]:
    layers = (project, *project.find_all("profiles", "profile"))
    sections = ("modules", "subprojects")
    return [node for layer in layers for name in sections for node in layer.find_all(name, "*")]


def _coordinates_of(pom: Pom, given: Circumstances) -> Coordinates | None:
    try:
        lineage = lineage_of(pom, given.invocation.repository, given.files)
        expand = Properties(definitions_of([one.project for one in lineage.poms], given)).text
        return Coordinates(*(expand(pom.coordinate(name), str(pom.path)) for name in COORDINATES))
    except BrokenBuild:
        return None
