"""The only way to a build file, so that an answer knows which files it depends on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from jdrift.errors import JdriftError
from jdrift.workspace.disk import Stamp, Unreadable, read_bytes, stamp_of

MAX_BUILD_FILE_BYTES = 2_000_000

Parsed = TypeVar("Parsed")
ParseCache = dict[tuple[Path, object], tuple[Any, Any]]
"""Each result, after the stamps that it is good for."""


class BrokenBuild(JdriftError):
    """A build file that cannot be read. The message names it, and the line if there is one."""


class BuildFiles:
    """Reads files for one module, and notes each one that it looked for, found or not."""

    def __init__(self, cache: ParseCache | None = None) -> None:
        self._cache = {} if cache is None else cache
        self._seen: dict[Path, Stamp] = {}

    @property
    def unchanged(self) -> bool:
        return _unchanged(self._seen)

    def exists(self, path: Path) -> bool:
        # Windows would offer the user's credentials to any host that a build names.
        if (
            path.drive.startswith("\\\\")
            and path.drive.lower() != next(iter(self._seen), path).drive.lower()
        ):
            return False
        return self._seen.setdefault(path, stamp_of(path)) is not None

    def children(self, folder: Path) -> list[Path]:
        try:
            return sorted(folder.iterdir()) if self.exists(folder) else []
        except OSError:  # It is a file, or not ours to list.
            return []

    def parse(self, path: Path, parser: Callable[[Path, bytes], Parsed]) -> Parsed | None:
        """None if there is no such file. Modules share the result, so they must not change it."""
        if not self.exists(path) or not path.is_file():
            return None
        stamp, cached = self._seen[path], self._cache.get((path, parser))
        if cached is None or cached[0] != stamp:
            cached = self._cache[path, parser] = stamp, _parse(path, parser)
        result: Parsed = cached[1]
        return result

    def shared(self, folder: Path, name: object, work: Callable[[], Parsed]) -> Parsed:
        """What `work` gave another reader of these files, if none of them has changed since."""
        cached = self._cache.get((folder, name))
        if cached is None or not _unchanged(cached[0]):
            done = work()
            cached = self._cache[folder, name] = dict(self._seen), done
        self._seen |= {path: one for path, one in cached[0].items() if path not in self._seen}
        result: Parsed = cached[1]
        return result


def _unchanged(seen: dict[Path, Stamp]) -> bool:
    return all(stamp_of(path) == stamp for path, stamp in seen.items())


def _parse(path: Path, parser: Callable[[Path, bytes], Parsed]) -> Parsed:
    try:
        return parser(path, read_bytes(path, MAX_BUILD_FILE_BYTES))
    except Unreadable as error:
        raise BrokenBuild(str(error)) from error
