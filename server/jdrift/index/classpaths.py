"""The libraries and modules of each source set that has been asked about."""

import logging
import threading
from pathlib import Path
from typing import NamedTuple

from jdrift.background import FailureLog
from jdrift.errors import JdriftError
from jdrift.index.jars import Jar, open_jar
from jdrift.java.availability import LATEST_KNOWN
from jdrift.java.symbols.classpath import UNKNOWN, ResolvedDependencies
from jdrift.java.symbols.libraries import Libraries
from jdrift.java.symbols.table import SourceSet
from jdrift.project import dependencies as build
from jdrift.project.detector import Detector
from jdrift.workspace.disk import Stamp, stamp_of

_Declared = tuple[build.Dependencies, int, tuple[Path, ...]]
_FAILED = "reading the libraries failed: see the log"

logger = logging.getLogger(__name__)


class ClasspathKey(NamedTuple):
    """Where the build puts a file. Files with the same placement have the same classpath."""

    source_set: SourceSet
    name: str | None
    """The build's name for the source set, which tells `test` from `integrationTest`.
    None outside every declared source root, where a file gets the main libraries."""
    java: int | None


class _Resolved(NamedTuple):
    declared: _Declared | None
    """None if resolving failed, so that it is tried again."""
    dependencies: ResolvedDependencies
    problem: str | None
    stamps: dict[Path, Stamp]
    """The jars' stamps, which change when a download ends or a snapshot is installed again."""
    damage: dict[Jar, str | None]
    """Each jar's problem. A damaged class comes to light only when a request reads it."""

    def is_stale(self, declared: _Declared) -> bool:
        return (
            declared != self.declared
            or any(jar.problem != problem for jar, problem in self.damage.items())
            or any(stamp_of(at) != stamp for at, stamp in self.stamps.items())
        )


class ClasspathCache:
    """One thread may refresh it while another asks.

    A classpath is checked against the disk only when it is wanted, so those of modules that the
    user has left cost nothing.
    """

    def __init__(self, detector: Detector) -> None:
        self.is_wanted = threading.Event()
        """Set when the user turns to another classpath, which should be checked at once."""
        self._detector = detector
        self._lock = threading.Lock()
        self._wanted: dict[ClasspathKey, Path] = {}
        self._current: dict[ClasspathKey, Path] = {}
        self._given: dict[tuple[Path | None, bool], tuple[Path, ...]] = {}
        self._resolved: dict[ClasspathKey, _Resolved] = {}
        self._log = FailureLog(logger)

    def give(self, module: Path, is_test: bool, entries: tuple[Path, ...]) -> None:
        """Jars and folders of classes, from an editor that has resolved the build itself."""
        self._given[module, is_test] = entries
        self.is_wanted.set()

    def module_of(self, folder: Path, built: Path | None) -> Path | None:
        """The innermost of the module that a build names, and those that an editor has."""
        given = (one for one, _ in self._given.copy() if one and folder.is_relative_to(one))
        return max(filter(None, (built, *given)), key=lambda one: len(one.parts), default=None)

    def want(self, place: ClasspathKey, file: Path) -> None:
        """The user is at this file. Each refresh checks its classpath until another is wanted."""
        with self._lock:
            if place not in self._current:
                self.is_wanted.set()
            self._wanted[place], self._current = file, {place: file}

    def of(self, place: ClasspathKey) -> ResolvedDependencies | None:
        """None until the next refresh after it is wanted."""
        found = self._resolved.get(place)
        return found.dependencies if found else None

    def problem(self, place: ClasspathKey) -> str | None:
        found = self._resolved.get(place)
        return found.problem if found else None

    def refresh(self) -> bool:
        """Checks the classpaths that are wanted. Says whether any has changed."""
        with self._lock:
            wanted, self._wanted = self._current | self._wanted, {}
        changes = [self.check(place, file) for place, file in wanted.items()]
        return any(changes)

    def check(self, place: ClasspathKey, file: Path) -> bool:
        """Follows one classpath's build and jars. Says whether it has changed. Never raises."""
        earlier = self._resolved.get(place)
        try:
            given = self._given.get(place.source_set[:2], ())
            declared = self._detector.dependencies_of(file), place.java or LATEST_KNOWN, given
            if earlier is None or earlier.is_stale(declared):
                self._resolved[place] = self._resolve(*declared)
        except Exception as error:
            self._log.report(f"the libraries of {place.source_set.module} cannot be read", error)
            self._resolved[place] = _Resolved(None, UNKNOWN, _FAILED, {}, {})
        return self._resolved[place] != earlier

    def _module_that_made(self, classes: Path) -> Path | None:
        """Only sources and jars are read, so a folder of classes stands for its sources."""
        return self.module_of(classes, self._detector.membership_of(classes / "Any.java").module)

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
        for path in paths:
            try:
                jars.append(open_jar(path))
            except JdriftError as error:
                problems.append(str(error))
        damage = {jar: jar.problem for jar in jars}
        problems += filter(None, damage.values())
        for problem in problems:
            self._log.report(problem)
        if declared.missing and not given:
            problems.append(
                f"{len(declared.missing)} of its libraries cannot be found: {declared.remedy}"
            )
        compiled = [self._module_that_made(one) for one in given if one.suffix != ".jar"]
        main = [*declared.modules, *filter(None, compiled)]
        modules = {*((one, False) for one in main), *((one, True) for one in declared.test_modules)}
        is_whole = (declared.is_whole or bool(given)) and all(compiled) and not problems
        found = ResolvedDependencies(Libraries(jars, java), frozenset(modules), is_whole)
        return _Resolved((declared, java, given), found, next(iter(problems), None), stamps, damage)
