"""The libraries and modules of each source set that has been asked about."""

from pathlib import Path
from typing import NamedTuple

from jdrift.errors import JdriftError
from jdrift.java.lifetime import LATEST_KNOWN
from jdrift.java.symbols.classpath import Dependencies
from jdrift.java.symbols.jars import Jar, open_jar
from jdrift.java.symbols.libraries import Libraries
from jdrift.java.symbols.table import SourceSet
from jdrift.project import dependencies as build
from jdrift.project.detector import Detector


class _Resolved(NamedTuple):
    declared: tuple[build.Dependencies, int]
    dependencies: Dependencies
    problem: str | None


class Classpaths:
    """One thread may refresh it while another asks."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._wanted: dict[SourceSet, Path] = {}
        self._resolved: dict[SourceSet, _Resolved] = {}

    def want(self, source_set: SourceSet, file: Path) -> None:
        self._wanted.setdefault(source_set, file)

    def of(self, source_set: SourceSet) -> Dependencies | None:
        """None until the next refresh after it is wanted."""
        found = self._resolved.get(source_set)
        return found.dependencies if found else None

    def problem(self, source_set: SourceSet) -> str | None:
        found = self._resolved.get(source_set)
        return found.problem if found else None

    def refresh(self) -> bool:
        """Follows the builds and the downloads. Says whether anything changed."""
        earlier = self._resolved.copy()
        for source_set, file in self._wanted.copy().items():
            declared = (
                self._detector.dependencies_of(file),
                self._detector.level_of(file).java or LATEST_KNOWN,
            )
            if source_set not in earlier or earlier[source_set].declared != declared:
                self._resolved[source_set] = _resolve(*declared)
        return self._resolved != earlier


def _resolve(declared: build.Dependencies, java: int) -> _Resolved:
    jars: list[Jar] = []
    problems = [
        f"{len(declared.missing)} of its libraries cannot be found: {declared.remedy}"
    ] * bool(declared.missing)
    for library in declared.libraries:
        try:
            jars.append(open_jar(library.jar))
        except JdriftError as error:
            problems.append(str(error))
    modules = {
        *((one, False) for one in declared.modules),
        *((one, True) for one in declared.test_modules),
    }
    found = Dependencies(
        Libraries(jars, java), frozenset(modules), declared.is_whole and not problems
    )
    return _Resolved((declared, java), found, next(iter(problems), None))
