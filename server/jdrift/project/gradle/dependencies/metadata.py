"""What a published module gives a classpath: by its `.module` file, or else its pom."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.catalog_file import rich_version
from jdrift.project.gradle.dependencies.model import DependencyKind, DependencyRequest, Usage
from jdrift.project.maven.dependency import Dependency
from jdrift.project.maven.descriptors import Descriptor, Descriptors
from jdrift.project.maven.repository import Coordinates
from jdrift.workspace.disk import decode

FileNames = tuple[str, ...]
"""The names that one file may have in a repository."""

_PREFERRED = {
    "org.gradle.jvm.environment": ("standard-jvm",),
    "org.jetbrains.kotlin.platform.type": ("jvm",),
    "org.gradle.libraryelements": ("jar",),
    "org.gradle.dependency.bundling": ("external",),
}


@dataclass(frozen=True)
class Component:
    requests: tuple[DependencyRequest, ...] = ()
    files: tuple[FileNames, ...] = ()
    missing: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Variant:
    attributes: dict[str, object]
    capabilities: tuple[str, ...]
    component: Component


class Metadata:
    def __init__(
        self, descriptors: Descriptors, files: BuildFiles, java: int | None, usage: Usage
    ) -> None:
        self._descriptors, self._files, self._java, self._usage = descriptors, files, java, usage
        self.repository = descriptors.repository
        self._read: dict[tuple[Coordinates, DependencyKind], Component] = {}

    def of(self, named: Coordinates, kind: DependencyKind) -> Component:
        if (named, kind) not in self._read:
            try:
                path = self.repository.find(named, "module")
                variants = self._files.parse(path, _parse_variants) if path else None
                found = self._select(variants or (), named, kind) or self._from_pom(named, kind)
            except BrokenBuild as error:
                found = replace(self._from_pom(named, kind), problems=(str(error),))
            self._read[named, kind] = found
        return self._read[named, kind]

    def _select(
        self, variants: tuple[_Variant, ...], named: Coordinates, kind: DependencyKind
    ) -> Component | None:
        category = "platform" if kind == DependencyKind.PLATFORM else "library"
        capability = named.artifact + "-test-fixtures" * (kind == DependencyKind.TEST_FIXTURES)
        fitting = [
            variant
            for variant in variants
            if variant.attributes.get("org.gradle.category", "library") == category
            and str(variant.attributes.get("org.gradle.usage", "java-")).startswith("java-")
            and capability in (variant.capabilities or (named.artifact,))
        ]
        return max(fitting, key=self._merit).component if fitting else None

    def _merit(self, variant: _Variant) -> tuple[int, ...]:
        attribute = variant.attributes.get
        java = attribute("org.gradle.jvm.version")
        java = java if isinstance(java, int) else 0
        return (
            java <= (self._java or java),
            *(attribute(name, values[0]) in values for name, values in _PREFERRED.items()),
            str(attribute("org.gradle.usage")).startswith(f"java-{self._usage}"),
            java,
        )

    def _from_pom(self, named: Coordinates, kind: DependencyKind) -> Component:
        pom = self._descriptors.of(named)
        found = Component(missing=pom.missing, problems=pom.problems)
        if pom.relocation and pom.relocation[:2] != named[:2]:
            # Gradle keeps what the new one needs at this version, even if another version wins.
            needed = self._needed_by(self._descriptors.of(pom.relocation))
            return replace(found, requests=(DependencyRequest(*pom.relocation, kind=kind), *needed))
        if kind == DependencyKind.PLATFORM:
            managed = (one for one in pom.managed.values() if one.scope in ("", "compile"))
            constraints = (
                DependencyRequest(*one.coordinates, kind=DependencyKind.CONSTRAINT)
                for one in managed
            )
            return replace(found, requests=tuple(constraints))
        name = named.file_name("aar" if pom.packaging == "aar" else "jar")
        has_file = pom.packaging != "pom" or self.repository.find_file(named, name)
        if kind == DependencyKind.TEST_FIXTURES:
            name = named.file_name("jar", "test-fixtures")
        return replace(found, requests=self._needed_by(pom), files=((name,),) if has_file else ())

    def _needed_by(self, pom: Descriptor) -> tuple[DependencyRequest, ...]:
        needed = (one for one in pom.dependencies if one.scope in ("compile", self._usage))
        return tuple(request_for(one) for one in needed if not one.optional)


def request_for(one: Dependency) -> DependencyRequest:
    extension = "jar" if one.extension == "pom" else one.extension
    return DependencyRequest(*one.coordinates, one.classifier, extension, exclusions=one.exclusions)


def _parse_variants(path: Path, content: bytes) -> tuple[_Variant, ...]:
    try:
        return tuple(
            _Variant(
                dict(variant.get("attributes", {})),
                tuple(str(one["name"]) for one in variant.get("capabilities", ())),
                Component(
                    tuple(_requests_of(variant)), tuple(map(_names, variant.get("files", ())))
                ),
            )
            for variant in json.loads(decode(path, content)).get("variants", ())
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise BrokenBuild(f"{path} is not Gradle's module metadata") from None


def _names(file: dict[str, Any]) -> FileNames:
    return str(file["name"]), file["url"].rpartition("/")[2]


def _requests_of(variant: dict[str, Any]) -> Iterator[DependencyRequest]:
    if moved := variant.get("available-at"):
        yield DependencyRequest(str(moved["group"]), str(moved["module"]), str(moved["version"]))
    for entry in variant.get("dependencies", ()):
        category = entry.get("attributes", {}).get("org.gradle.category", "")
        capabilities = [one["name"] for one in entry.get("requestedCapabilities", ())]
        kind = DependencyKind.PLATFORM if category.endswith("platform") else DependencyKind.LIBRARY
        if any(name.endswith("-test-fixtures") for name in capabilities):
            kind = DependencyKind.TEST_FIXTURES
        yield _request(entry, kind)
    for entry in variant.get("dependencyConstraints", ()):
        yield _request(entry, DependencyKind.CONSTRAINT)


def _request(entry: dict[str, Any], kind: DependencyKind) -> DependencyRequest:
    selector = entry.get("thirdPartyCompatibility", {}).get("artifactSelector", {})
    version = {key.removesuffix("s"): text for key, text in entry.get("version", {}).items()}
    excluded = ((str(one["group"]), str(one["module"])) for one in entry.get("excludes", ()))
    return DependencyRequest(
        str(entry["group"]),
        str(entry["module"]),
        classifier=str(selector.get("classifier", "")),
        extension=str(selector.get("extension", "jar")),
        kind=kind,
        exclusions=frozenset(excluded),
    ).at_version(rich_version(version))
