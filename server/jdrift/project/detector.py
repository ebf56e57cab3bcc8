"""The level of any source file: which kind of build answers, and for how long its answer holds."""

import threading
from collections.abc import Callable
from pathlib import Path

from jdrift.project import maven, setting
from jdrift.project.files import BrokenBuild, BuildFiles, ParseCache
from jdrift.project.level import Level, Module

Reader = Callable[[Path, BuildFiles], Module | None]


class Detector:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parsed: ParseCache = {}

    def level_of(self, path: Path) -> Level:
        file = path.absolute()
        with self._lock:
            for read in (setting.module_in, maven.module_in):
                for folder in file.parents:
                    try:
                        if module := read(folder, BuildFiles(self._parsed)):
                            return module.level_of(file)
                    except BrokenBuild as error:
                        return Level(None, str(error), problem=str(error))
        return Level(None, "no build file above this file")
