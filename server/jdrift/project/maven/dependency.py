"""One <dependency>, and the file that its type stands for."""

from collections.abc import Callable
from typing import NamedTuple

from jdrift.project.maven.repository import Coordinates
from jdrift.project.xml import XmlElement

Key = tuple[str, str, str, str]
"""Group, artifact, extension and classifier: what may be on a classpath only once."""
Exclusions = frozenset[tuple[str, str]]
"""Groups and artifacts, either of which may be `*`."""

_JAR_TYPES = frozenset(
    {"jar", "test-jar", "bundle", "maven-plugin", "ejb", "ejb-client", "modular-jar",
     "classpath-jar", "eclipse-plugin"}
)  # fmt: skip
_IMPLIED_CLASSIFIERS = {"test-jar": "tests", "ejb-client": "client"}


class Dependency(NamedTuple):
    group: str
    artifact: str
    version: str
    extension: str = "jar"
    classifier: str = ""
    scope: str = ""
    optional: bool = False
    exclusions: Exclusions = frozenset()
    system_path: str = ""

    def __str__(self) -> str:
        return ":".join(filter(None, (*self.coordinates, self.classifier)))

    @property
    def coordinates(self) -> Coordinates:
        return Coordinates(self.group, self.artifact, self.version)

    @property
    def key(self) -> Key:
        return self.group, self.artifact, self.extension, self.classifier

    def moved_to(self, named: Coordinates) -> "Dependency":
        return self._replace(group=named.group, artifact=named.artifact, version=named.version)


def dependency_in(node: XmlElement, expand: Callable[[str, str], str]) -> Dependency:
    """`expand` takes a text and its place."""

    def fields_of(holder: XmlElement) -> Callable[[str, str], str]:
        return {child.name: expand(child.text, child.place) for child in holder.children}.get

    field = fields_of(node)
    kind = field("type", "") or "jar"
    excluded = map(fields_of, node.find_all("exclusions", "*"))
    return Dependency(
        field("groupId", ""),
        field("artifactId", ""),
        field("version", ""),
        "jar" if kind in _JAR_TYPES else kind,
        field("classifier", "") or _IMPLIED_CLASSIFIERS.get(kind, ""),
        field("scope", ""),
        field("optional", "").lower() == "true",
        frozenset([(one("groupId", ""), one("artifactId", "")) for one in excluded]),
        field("systemPath", ""),
    )


def excludes(exclusions: Exclusions, group: str, artifact: str) -> bool:
    return not exclusions.isdisjoint(((group, artifact), (group, "*"), ("*", artifact), ("*", "*")))
