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
from jdrift.workspace.disk import Stamp, stamp_of

_Declared = tuple[build.Dependencies, int, tuple[Path, ...]]


class _Resolved(NamedTuple):
    declared: _Declared
    dependencies: Dependencies
    problem: str | None
    stamps: dict[Path, Stamp]
    """Of its jars: a download ends, or a snapshot is installed again."""

    def is_stale(self, declared: _Declared) -> bool:
        return declared != self.declared or any(
            stamp_of(at) != stamp for at, stamp in self.stamps.items()
        )


class Classpaths:
    """One thread may refresh it while another asks."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._wanted: dict[SourceSet, Path] = {}
        self._given: dict[tuple[Path | None, bool], tuple[Path, ...]] = {}
        self._resolved: dict[SourceSet, _Resolved] = {}

    def give(self, module: Path, is_test: bool, entries: tuple[Path, ...]) -> None:
        """Jars and folders of classes, from an editor that has resolved the build itself."""
        self._given[module, is_test] = entries

    def module_of(self, folder: Path, built: Path | None) -> Path | None:
        """The innermost of the module that a build names, and those that an editor has."""
        given = (one for one, _ in self._given.copy() if one and folder.is_relative_to(one))
        return max(filter(None, (built, *given)), key=lambda one: len(one.parts), default=None)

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
            java = self._detector.level_of(file).java or LATEST_KNOWN
            declared = (
                self._detector.dependencies_of(file),
                java,
                self._given.get(source_set[:2], ()),
            )
            if source_set not in earlier or earlier[source_set].is_stale(declared):
                self._resolved[source_set] = self._resolve(*declared)
        return self._resolved != earlier

    def _module_that_made(self, classes: Path) -> Path | None:
        """Only sources and jars are read, so a folder of classes stands for its sources."""
        built = self._detector.module_of(classes / "Any.java")
        return self.module_of(classes, built.folder if built else None)

    def _resolve(
        self, declared: build.Dependencies, java: int, given: tuple[Path, ...]
    ) -> _Resolved:
        """An editor's classpath may be that for running, which lacks what is only provided."""
        paths = dict.fromkeys(
            [
                *(one for one in given if one.suffix == ".jar"),
                *(one.jar for one in declared.libraries),
            ]
        )
        jars: list[Jar] = []
        problems, stamps = [], {path: stamp_of(path) for path in paths}
        if declared.missing and not given:
            problems.append(
                f"{len(declared.missing)} of its libraries cannot be found: {declared.remedy}"
            )
        for path in paths:
            try:
                jars.append(open_jar(path))
            except JdriftError as error:
                problems.append(str(error))
        compiled = [self._module_that_made(one) for one in given if one.suffix != ".jar"]
        main = [*declared.modules, *filter(None, compiled)]
        modules = {*((one, False) for one in main), *((one, True) for one in declared.test_modules)}
        is_whole = (declared.is_whole or bool(given)) and all(compiled) and not problems
        found = Dependencies(Libraries(jars, java), frozenset(modules), is_whole)
        return _Resolved((declared, java, given), found, next(iter(problems), None), stamps)
