"""The only way to a build file, so that an answer knows which files it depends on."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TypeVar

from jdrift.errors import JdriftError
from jdrift.project.memo import Memo
from jdrift.workspace.disk import Stamp, Unreadable, read_bytes, stamp_of

MAX_BUILD_FILE_BYTES = 2_000_000

Parsed = TypeVar("Parsed")


class BrokenBuild(JdriftError):
    """A build file that cannot be read. The message names it, and the line if there is one."""


class BuildFiles:
    """Reads files for one module, and notes each one that it looked for, found or not."""

    def __init__(self, memo: Memo | None = None) -> None:
        self._memo = memo or Memo()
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
        if path not in self._seen:
            self._seen[path] = stamp_of(path)
        return self._seen[path] is not None

    def is_file(self, path: Path) -> bool:
        return self.exists(path) and path.is_file()

    def children(self, folder: Path) -> list[Path]:
        try:
            return sorted(folder.iterdir()) if self.exists(folder) else []
        except OSError:  # It is a file, or not ours to list.
            return []

    def parse(self, path: Path, parser: Callable[[Path, bytes], Parsed]) -> Parsed | None:
        """None if there is no such file. Modules share the result, so they must not change it."""
        if not self.is_file(path):
            return None
        with self._memo.slot(path, parser) as slot:
            if slot.content is None or slot.content[0] != self._seen[path]:
                content = _read(path)
                slot.content = self._seen[path], _outcome(lambda: parser(path, content))
            outcome: Parsed | BrokenBuild = slot.content[1]
        return _result(outcome)

    def shared(self, work: Callable[..., Parsed], *arguments: Hashable) -> Parsed:
        """`work(*arguments, files)`, which runs again only if a file that it read has changed."""
        with self._memo.slot(work, *arguments) as slot:
            if slot.content is None or not _unchanged(slot.content[0]):
                own = BuildFiles(self._memo)
                slot.content = own._seen, _outcome(lambda: work(*arguments, own))
            for path, stamp in slot.content[0].items():
                self._seen.setdefault(path, stamp)
            outcome: Parsed | BrokenBuild = slot.content[1]
        return _result(outcome)


def _unchanged(seen: dict[Path, Stamp]) -> bool:
    return all(stamp_of(path) == stamp for path, stamp in seen.items())


def _read(path: Path) -> bytes:
    try:
        return read_bytes(path, MAX_BUILD_FILE_BYTES)
    except Unreadable as error:
        raise BrokenBuild(str(error)) from error


def _outcome(work: Callable[[], Parsed]) -> Parsed | BrokenBuild:
    """A refusal is kept too, or each package of a broken module would pay for it again."""
    try:
        return work()
    except (BrokenBuild, Unreadable) as error:
        return BrokenBuild(str(error))


def _result(outcome: Parsed | BrokenBuild) -> Parsed:
    if isinstance(outcome, BrokenBuild):
        raise BrokenBuild(str(outcome))
    return outcome
