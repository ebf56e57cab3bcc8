"""Where a coordinate's files are on disk. Anyone's pom may name one, so none is trusted."""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from jdrift.project.files import BuildFiles

_NAME = re.compile(r"(?!\.+$)[\w.+~-]{1,255}")
_TIMESTAMP = r"\d{8}\.\d{6}-\d+"


class Coordinates(NamedTuple):
    group: str
    artifact: str
    version: str

    def __str__(self) -> str:
        return ":".join(filter(None, self))

    @property
    def is_valid(self) -> bool:
        return are_names(*self.group.split("."), self.artifact, self.version)

    def file_name(self, extension: str, classifier: str = "") -> str:
        return "-".join(filter(None, (self.artifact, self.version, classifier))) + f".{extension}"


class MavenRepository(ABC):
    def __init__(self, root: Path, files: BuildFiles) -> None:
        self._root, self._files = root, files

    def find(self, named: Coordinates, extension: str, classifier: str = "") -> Path | None:
        return self.find_file(named, named.file_name(extension, classifier))

    def find_file(self, named: Coordinates, name: str) -> Path | None:
        return self._find_file(named, name) if named.is_valid and are_names(name) else None

    def versions(self, group: str, artifact: str) -> list[str]:
        """Those that have a pom."""
        if not are_names(*group.split("."), artifact):
            return []
        names = (folder.name for folder in self._files.children(self._folder(group, artifact)))
        return [name for name in names if self.find(Coordinates(group, artifact, name), "pom")]

    @abstractmethod
    def _folder(self, group: str, artifact: str, *below: str) -> Path: ...

    @abstractmethod
    def _find_file(self, named: Coordinates, name: str) -> Path | None: ...


class LocalRepository(MavenRepository):
    """Maven's: GROUP/AS/FOLDERS/ARTIFACT/VERSION."""

    def _folder(self, group: str, artifact: str, *below: str) -> Path:
        return self._root / "/".join((*group.split("."), artifact, *below))

    def _find_file(self, named: Coordinates, name: str) -> Path | None:
        version = re.sub(f"{_TIMESTAMP}$", "SNAPSHOT", named.version)
        path = self._folder(named.group, named.artifact, version, name)
        if self._files.is_file(path):
            return path
        if not named.version.endswith("SNAPSHOT"):
            return None
        stamped = re.compile(re.escape(name).replace("SNAPSHOT", _TIMESTAMP, 1))
        builds = [one for one in self._files.children(path.parent) if stamped.fullmatch(one.name)]
        return max(filter(self._files.is_file, builds), default=None)


def are_names(*parts: str) -> bool:
    """Whether each can only be the name of one file or folder."""
    return all(map(_NAME.fullmatch, parts))
