"""What a pom says of dependencies, once its parents, profiles and imported BOMs are applied."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from jdrift.project.files import BrokenBuild
from jdrift.project.maven.dependency import Dependency, Key, dependency_in
from jdrift.project.maven.lineage import (
    COORDINATES,
    Pom,
    lineage_of,
    parse_dependencies,
    published_pom,
)
from jdrift.project.maven.model import definitions_of
from jdrift.project.maven.profiles import Circumstances, active_profiles, platform_properties
from jdrift.project.maven.properties import Properties
from jdrift.project.maven.repository import Coordinates
from jdrift.project.maven.versions import select_version
from jdrift.project.xml import XmlElement

_MAX_IMPORT_DEPTH = 50


@dataclass(frozen=True)
class Descriptor:
    coordinates: Coordinates
    packaging: str = "jar"
    dependencies: tuple[Dependency, ...] = ()
    managed: dict[Key, Dependency] = field(default_factory=dict)
    relocation: Coordinates | None = None
    folder: Path | None = None
    """Set for a module of the user's build."""
    missing: tuple[str, ...] = ()
    """Itself, a parent or a BOM."""
    problems: tuple[str, ...] = ()


class Descriptors:
    """Reads each pom once. `given` is what the published ones are read with."""

    def __init__(
        self,
        given: Circumstances,
        sibling: Callable[[Coordinates], tuple[Pom, Circumstances] | None] = lambda _: None,
    ) -> None:
        self._given, self._sibling = given, sibling
        self.repository = given.invocation.repository
        self._platform = platform_properties()
        self._read: dict[Coordinates, Descriptor] = {}
        self._reading: list[Coordinates] = []

    def of(self, named: Coordinates) -> Descriptor:
        if named in self._reading or len(self._reading) > _MAX_IMPORT_DEPTH:
            return Descriptor(named, problems=(f"{named} is imported in a cycle, or too deeply",))
        if named not in self._read:
            self._reading.append(named)
            try:
                self._read[named] = self._find(named)
            except BrokenBuild as error:
                self._read[named] = Descriptor(named, problems=(str(error),))
            self._reading.pop()
        return self._read[named]

    def of_pom(self, pom: Pom, given: Circumstances) -> Descriptor:
        lineage = lineage_of(pom, self.repository, given.files, parse_dependencies)
        projects = [one.project for one in lineage.poms]
        expand = Properties(self._platform | definitions_of(projects, given)).text

        def merged(*section: str) -> dict[Key, Dependency]:
            found: dict[Key, Dependency] = {}
            for project in projects:
                layers = (project, *active_profiles(project, given))
                nodes = (node for layer in layers for node in layer.find_all(*section, "*"))
                own = {one.key: one for one in (dependency_in(node, expand) for node in nodes)}
                found = found | own | found  # A child's come first, and win.
            return found

        def coordinates(holder: XmlElement) -> Coordinates:
            written = (holder.text_of(name) or pom.coordinate(name) for name in COORDINATES)
            return Coordinates(*(expand(text, holder.place) for text in written))

        moved = pom.project.find("distributionManagement", "relocation")
        found = self._with_imports(
            Descriptor(
                coordinates(pom.project),
                expand(pom.project.text_of("packaging"), str(pom.path)) or "jar",
                managed=merged("dependencyManagement", "dependencies"),
                relocation=coordinates(moved) if moved else None,
                folder=pom.path.parent if pom.own else None,
                missing=(lineage.unread,) if lineage.unread else (),
            )
        )
        declared = merged("dependencies").values()
        return replace(found, dependencies=tuple(_managed(one, found.managed) for one in declared))

    def _find(self, named: Coordinates) -> Descriptor:
        if sibling := self._sibling(named):
            return self.of_pom(*sibling)
        if pom := published_pom(named, self.repository, self._given.files, parse_dependencies):
            return replace(self.of_pom(pom, self._given), coordinates=named)
        return Descriptor(named, missing=(str(named),))

    def _with_imports(self, found: Descriptor) -> Descriptor:
        """Its own entries win, and then those of the earliest BOM."""
        own = {key: one for key, one in found.managed.items() if one.scope != "import"}
        imported = (one.coordinates for one in found.managed.values() if one.scope == "import")
        boms = [self.of(select_version(named, self.repository)) for named in imported]
        managed: dict[Key, Dependency] = {}
        for bom in reversed(boms):
            managed |= bom.managed
        missing = [*found.missing, *(name for bom in boms for name in bom.missing)]
        problems = [problem for bom in boms for problem in bom.problems]
        return replace(
            found,
            managed=managed | own,
            missing=tuple(dict.fromkeys(missing)),
            problems=tuple(dict.fromkeys(problems)),
        )


def _managed(declared: Dependency, managed: dict[Key, Dependency]) -> Dependency:
    """Management fills in only what a pom's own dependency leaves out."""
    defaults = managed.get(declared.key, declared)
    return declared._replace(
        version=declared.version or defaults.version,
        scope=declared.scope or defaults.scope or "compile",
        exclusions=declared.exclusions or defaults.exclusions,
        system_path=declared.system_path or defaults.system_path,
    )
