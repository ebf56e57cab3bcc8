"""The level and classpath of any source file: which build answers, and for how long."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from jdrift.errors import kind_and_place
from jdrift.project import gradle, ide, maven, setting
from jdrift.project.charsets import DEFAULT_CODEC, codec_of
from jdrift.project.dependencies import Classpaths, Dependencies
from jdrift.project.files import BrokenBuild, BuildFiles
from jdrift.project.gradle.build_logic import BUILD_FILES
from jdrift.project.gradle.dependencies import classpath as gradle_classpath
from jdrift.project.level import Level, Module, innermost
from jdrift.project.maven import classpath as maven_classpath
from jdrift.project.memo import Memo
from jdrift.project.source_sets import Membership
from jdrift.workspace.disk import absolute, stamp_of

Reader = Callable[[Path, BuildFiles], Module | None]
ClasspathReader = Callable[[Path, BuildFiles], Classpaths | None]

GRADLE_SCRIPTS = (*BUILD_FILES, "settings.gradle", "settings.gradle.kts")
_REMEDY = f"state the level in the build, or in a {setting.SETTING_FILE} with a line like java = 17"
_REPAIR = f"correct it, or set the level in {setting.SETTING_FILE}"
_NO_BUILD = Classpaths(Dependencies(problems=("no build file above this file",)))

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Reading:
    files: BuildFiles
    module: Module | None


class Detector:
    """Each answer is checked against the disk, but only changed files are parsed.

    Thread-safe, and a thread waits only for the files that its own answer needs.
    """

    def __init__(self, m2: Path | None = None, gradle_home: Path | None = None) -> None:
        """Maven's folder, if not ~/.m2, and Gradle's, if not GRADLE_USER_HOME or ~/.gradle."""
        home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() raises if there is none
        m2 = m2 or home / ".m2"
        gradle_home = absolute(
            gradle_home or Path(os.environ.get("GRADLE_USER_HOME") or home / ".gradle")
        )
        self._maven: Reader = partial(maven.module_in, m2=m2)
        self._classpath_readers: dict[Reader, ClasspathReader] = {
            self._maven: partial(maven_classpath.classpaths_in, m2=m2),
            _gradle_module: partial(gradle_classpath.classpaths_in, home=gradle_home, m2=m2),
        }
        self._parsed, self._readings = Memo(), Memo()
        self._last_good: dict[tuple[Reader, Path], Module] = {}
        self._last_classpaths: dict[tuple[ClasspathReader, Path], Classpaths | None] = {}

    def level_of(self, path: Path) -> Level:
        """Never raises. The file need not exist."""
        file = absolute(path)
        module = self.module_of(file)
        level = module.level_of(file) if module else Level(None, "no build file above this file")
        if level.java is None and level.problem is None:
            return replace(level, source=f"{level.source}: {_REMEDY}")
        return level

    def encoding_of(self, path: Path) -> str:
        """The codec that the build, or else an IDE, declares for a source file. Never raises."""
        file = absolute(path)
        return self.encodings_in(file.parent)(file)

    def encodings_in(self, folder: Path) -> Callable[[Path], str]:
        """Gives each file of this absolute folder its codec, since an IDE may set one per file."""
        any_file = folder / "Any.java"
        settings = (self._read(ide.charsets_in, one) for one in any_file.parents)
        modules = [*self._nearest_builds(any_file).values(), *filter(None, settings)]

        def encoding_of(file: Path) -> str:
            charsets = filter(None, (innermost(one.charsets, file) for one in modules))
            return next(map(codec_of, charsets), DEFAULT_CODEC)

        return encoding_of

    def dependencies_of(self, path: Path) -> Dependencies:
        """The compile classpath of a source file. Never raises. The file need not exist."""
        file = absolute(path)
        return self.classpaths_of(file).of(file)

    def classpaths_of(self, file: Path) -> Classpaths:
        """The classpaths of the module that holds this absolute path."""
        builds = []
        for reader, module in self._nearest_builds(file).items():
            if classpaths := self._classpaths(self._classpath_readers[reader], module.folder):
                if classpaths.of(file).is_whole:
                    return classpaths
                builds.append(classpaths)
        if builds:  # Of two builds, the one that is in use has had its libraries downloaded.
            return max(builds, key=lambda classpaths: len(classpaths.of(file).libraries))
        of_eclipse = (self._classpaths(ide.classpaths_in, folder) for folder in file.parents)
        return next(filter(None, of_eclipse), _NO_BUILD)

    def membership_of(self, file: Path) -> Membership:
        """The module and source set of this absolute path. Never raises.

        A `.jdrift.toml` sets the level. It stands for a module only where there is no build.
        """
        builds = self._nearest_builds(file)
        answering = self._answering(file, builds)
        java = answering.level_of(file).java if answering else None
        if _gradle_module in builds:
            folder = builds[_gradle_module].folder
            builds[_gradle_module] = (
                self._read(gradle_classpath.source_sets_in, folder) or builds[_gradle_module]
            )
        owners = list(builds.values())
        if not owners and (owner := self._nearest(ide.source_sets_in, file.parents) or answering):
            owners = [owner]
        kinds = filter(None, (innermost(one.source_sets, file) for one in owners))
        return Membership(owners[0].folder if owners else None, next(kinds, None), java)

    def module_of(self, file: Path) -> Module | None:
        """Whatever gives this absolute path its level. That may be a `.jdrift.toml`."""
        return self._answering(file)

    def _answering(self, file: Path, found: dict[Reader, Module] | None = None) -> Module | None:
        """`found` is the nearest builds, if the caller has looked for them already."""

        def answers(module: Module) -> bool:
            level = module.level_of(file)
            return level.java is not None or level.problem is not None

        if chosen := self._nearest(setting.module_in, file.parents):
            return chosen
        builds = list((self._nearest_builds(file) if found is None else found).values())
        # A build that knows comes before its broken neighbour.
        builds.sort(key=lambda module: module.level_of(file).java is None)
        if known := next(filter(answers, builds), None):
            return known
        build = builds[0] if builds else None
        return self._ide_settings(file, build) or build

    def _nearest_builds(self, file: Path) -> dict[Reader, Module]:
        """The innermost build above a file, or both if Maven and Gradle share its folder."""
        found = {
            self._maven: self._nearest(self._maven, file.parents),
            _gradle_module: self._read(_gradle_module, file.parent),
        }
        builds = {reader: module for reader, module in found.items() if module}
        depth = max((len(module.folder.parts) for module in builds.values()), default=0)
        return {reader: one for reader, one in builds.items() if len(one.folder.parts) == depth}

    def _classpaths(self, reader: ClasspathReader, folder: Path) -> Classpaths | None:
        return BuildFiles(self._parsed).shared(self._classpaths_afresh, reader, folder)

    def _classpaths_afresh(
        self, reader: ClasspathReader, folder: Path, files: BuildFiles
    ) -> Classpaths | None:
        try:
            found = self._last_classpaths[reader, folder] = reader(folder, files)
        except Exception as error:
            last_good = self._last_classpaths.get((reader, folder)) or Classpaths(Dependencies())
            return last_good.despite(_problem_of(error, folder))
        return found

    def _ide_settings(self, file: Path, build: Module | None) -> Module | None:
        # The module settings above a build's folder are those of another module.
        own = [
            folder for folder in file.parents if not build or folder.is_relative_to(build.folder)
        ]
        return self._nearest(ide.module_settings_in, own) or self._nearest(
            ide.project_settings_in, file.parents
        )

    def _nearest(self, reader: Reader, folders: Iterable[Path]) -> Module | None:
        return next(filter(None, (self._read(reader, folder) for folder in folders)), None)

    def _read(self, reader: Reader, folder: Path) -> Module | None:
        """Does what `BuildFiles.shared` does with less overhead, since every request comes here."""
        with self._readings.slot(reader, folder) as slot:
            reading: _Reading | None = slot.content
            if reading is None or not reading.files.unchanged:
                files = BuildFiles(self._parsed)
                reading = slot.content = _Reading(files, self._read_afresh(reader, folder, files))
        return reading.module

    def _read_afresh(self, reader: Reader, folder: Path, files: BuildFiles) -> Module | None:
        try:
            module = reader(folder, files)
        except Exception as error:
            return self._despite(_problem_of(error, folder), reader, folder)
        if module and module.main.problem:  # a level that is half typed
            last_good = self._despite(module.main.problem, reader, module.folder)
            return replace(last_good, charsets=module.charsets, source_sets=module.source_sets)
        if module:
            self._last_good[reader, module.folder] = module
        else:
            self._last_good.pop((reader, folder), None)
        return module

    def _despite(self, problem: str, reader: Reader, folder: Path) -> Module:
        """The module as it last was when it could be read."""
        repair = "correct or delete it" if reader is setting.module_in else _REPAIR

        def marked(level: Level) -> Level:
            if level.java is None:
                return Level(None, f"{problem}: {repair}", problem=problem)
            source = f"{level.source} (the last good level; now {problem})"
            return replace(level, source=source, problem=problem)

        if reader is _gradle_module:
            folder = self._likely_gradle_module(folder)
        good = self._last_good.get((reader, folder)) or Module(folder, Level(None, ""))
        roots = tuple((root, marked(level)) for root, level in good.source_roots)
        return replace(good, main=marked(good.main), source_roots=roots)

    def _likely_gradle_module(self, folder: Path) -> Path:
        """Only its settings can say for sure, since a Gradle module needs no script of its own."""
        for above in (folder, *folder.parents):
            if (_gradle_module, above) in self._last_good or any(
                stamp_of(above / script) for script in GRADLE_SCRIPTS
            ):
                return above
        return folder


def _problem_of(error: Exception, folder: Path) -> str:
    """Words an error for the user. A bug of jdrift's is logged, and completion goes on."""
    if isinstance(error, BrokenBuild):
        return str(error)
    logger.error("%s", kind_and_place(error))
    return f"the build of {folder} cannot be read ({type(error).__name__})"


def _gradle_module(folder: Path, files: BuildFiles) -> Module | None:
    return gradle.module_of(folder / "Any.java", files)
