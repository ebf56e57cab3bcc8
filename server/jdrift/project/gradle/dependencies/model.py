"""What a project's scripts say of dependencies, as plain data."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Literal

from jdrift.project.gradle.catalog_file import STRICT
from jdrift.project.maven.dependency import Exclusions
from jdrift.project.source_sets import SourceSetKind, kind_named

Usage = Literal["api", "runtime"]
ModuleId = tuple[str, str]
"""Group and artifact."""
EVERYTHING: Exclusions = frozenset({("*", "*")})
ALL = "*"
"""The configuration that every classpath extends."""


class DependencyKind(Enum):
    LIBRARY = auto()
    PLATFORM = auto()
    TEST_FIXTURES = auto()
    OUTPUT = auto()
    """The classes of another project's source set, without its dependencies."""
    CONSTRAINT = auto()
    RULE = auto()
    """Of a resolution strategy, which holds for its own project and not for consumers."""


@dataclass(frozen=True)
class DependencyRequest:
    """For a module, a project or a file. With none of them, it holds only a problem."""

    group: str = ""
    artifact: str = ""
    version: str = ""
    classifier: str = ""
    """For a project, the source set or the configuration that is asked for."""
    extension: str = "jar"
    kind: DependencyKind = DependencyKind.LIBRARY
    is_forced: bool = False
    exclusions: Exclusions = frozenset()
    project: str = ""
    file: Path | None = None
    problem: str = ""

    @property
    def module(self) -> ModuleId:
        return self.group, self.artifact

    def at_version(self, written: str) -> "DependencyRequest":
        version, strict, preferred = written.partition(STRICT)
        return replace(self, version=preferred or version, is_forced=bool(strict))


@dataclass
class Bucket:
    """A configuration."""

    requests: list[DependencyRequest] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    exclusions: Exclusions = frozenset()
    is_transitive: bool = True


@dataclass
class Management:
    """What Spring's dependency-management plugin is told."""

    boms: list[DependencyRequest] = field(default_factory=list)
    """The last one wins."""
    entries: list[DependencyRequest] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    """They override those of the BOMs."""
    applies_exclusions: bool = True


@dataclass(frozen=True)
class Declarations:
    buckets: dict[str, Bucket]
    source_sets: dict[str, list[Path]]
    management: Management | None
    test_suites: frozenset[str]

    def kind_of(self, source_set: str) -> SourceSetKind:
        """A source set holds tests if it is a suite, inherits from one, or is named like one."""
        inherited = self._extended_by(configuration_of(source_set, "compileClasspath"))
        is_test = source_set != "main" and any(
            configuration_of(suite, "implementation") in inherited for suite in self.test_suites
        )
        return SourceSetKind(source_set, True) if is_test else kind_named(source_set)

    def gathered(self, configuration: str) -> Bucket:
        """With all that it extends."""
        found = Bucket()
        for name in self._extended_by(configuration):
            bucket = self.buckets.get(name, Bucket())
            found.requests += bucket.requests
            found.exclusions |= bucket.exclusions
        if not self.buckets.get(configuration, found).is_transitive:
            found.requests = [replace(one, exclusions=EVERYTHING) for one in found.requests]
        return found

    def _extended_by(self, configuration: str) -> list[str]:
        """The configuration itself, and then all that it extends."""
        found, seen = [], {configuration, ALL}
        waiting = [ALL, configuration]
        while waiting:
            found.append(waiting.pop())
            parents = self.buckets.get(found[-1], Bucket()).parents
            waiting += [name for name in reversed(parents) if name not in seen]
            seen.update(parents)
        return found

    def source_roots(self) -> dict[Path, str]:
        """The source set of each folder. The first to name a folder has it, and main is first."""
        roots: dict[Path, str] = {}
        for name, folders in self.source_sets.items():
            for folder in folders:
                roots.setdefault(folder, name)
        return roots


def configuration_of(source_set: str, role: str) -> str:
    """`testCompileOnly` for `test` and `compileOnly`."""
    return role if source_set == "main" else f"{source_set}{role[0].upper()}{role[1:]}"


def parse_notation(text: str) -> DependencyRequest | None:
    """`group:name:version:classifier@extension`"""
    written, _, extension = text.strip().partition("@")
    if not 2 <= len(parts := written.split(":")) <= 4 or not parts[1]:
        return None
    group, artifact, version, classifier = (*parts, "", "")[:4]
    found = DependencyRequest(group, artifact, "", classifier, extension or "jar").at_version(
        version
    )
    return replace(found, exclusions=EVERYTHING) if extension else found
