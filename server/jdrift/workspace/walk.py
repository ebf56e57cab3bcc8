"""A project's own files: not its build output, and nothing that is ignored."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory

import rignore

from jdrift.storage import stays_inside
from jdrift.workspace.disk import Unreadable
from jdrift.workspace.ignore import (
    EXCLUDE_FILE,
    IGNORE_FILES,
    anchored,
    excludes_of,
    ignores_case,
    misleads_rignore,
    patterns_in,
)
from jdrift.workspace.layout import is_output, is_repository, is_tooling, repository_of


@dataclass(frozen=True)
class Listing:
    files: list[Path] = field(default_factory=list)
    """In order. Without links, which may lead out of the project."""
    problems: dict[Path, str] = field(default_factory=dict)
    """Why each of these folders is left out whole."""
    misnamed: dict[Path, str] = field(default_factory=dict)
    """Likewise for folders and sources whose names rignore cannot spell. They hide no rules."""


def own_files(top: Path, suffix: str = "") -> list[Path]:
    """For a command, which stops at an ignore file that it cannot read."""
    return [file for file in _all_of(walk(top)) if file.name.endswith(suffix)]


def _all_of(listing: Listing) -> list[Path]:
    for problem in listing.problems.values():
        raise Unreadable(problem)
    return listing.files


def walk(top: Path, within: Path | None = None) -> Listing:
    """`within` narrows it to one file or folder.

    The rules above `top` hold too, unless they ignore it whole. If it is opened through a link,
    those are the rules of where it really lies.
    """
    real = Path(os.path.realpath(top))
    listing = _walk(real, real / (within or top).relative_to(top))
    if real == top:
        return listing

    def as_opened(path: Path) -> Path:
        return top / path.relative_to(real) if path.is_relative_to(real) else top

    return Listing(
        list(map(as_opened, listing.files)),
        {as_opened(path): why for path, why in listing.problems.items()},
        {as_opened(path): why for path, why in listing.misnamed.items()},
    )


def _walk(top: Path, within: Path) -> Listing:
    if not _is_utf8(top):
        return Listing(problems={top: _misnamed(top)})
    walker, repository = _Walker(top, within), repository_of(top)
    with_rules = (above for above in reversed(top.parents) if os.path.lexists(above / ".ignore"))
    root = repository or next(with_rules, top)
    walker.visit(root, is_git=bool(repository))
    if not (walker.has_reached_top or walker.listing.problems):
        walker.visit(root := top, is_git=False)
    files = walker.listing.files
    if walker.was_misled:
        kept = not_ignored(root, (file.relative_to(root).as_posix() for file in files))
        files[:] = [file for file in files if file.relative_to(root).as_posix() in kept]
    files.sort(key=lambda file: (file.parts[:-1], file.name))
    return walker.listing


def not_ignored(root: Path, names: Iterable[str]) -> set[str]:
    """For files that need not be on disk, as those of a history, under today's rules.

    rignore can only walk, so they are laid out as empty files beside clean copies of the rules.
    """
    paths = {Path(name) for name in names if stays_inside(name) and ".git" not in Path(name).parts}
    folders = {folder for path in paths for folder in path.parents}
    rules = {folder / name: [root / folder / name] for folder in folders for name in IGNORE_FILES}
    rules[Path(".git", EXCLUDE_FILE)] = excludes_of(root)
    with TemporaryDirectory(prefix="jdrift-") as folder:
        scratch = Path(folder).resolve()
        for path, files in rules.items():
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            if patterns := [one for file in files for one in patterns_in(file)]:
                (scratch / path).write_text(
                    "\n".join(filterfalse(misleads_rignore, patterns)), "utf-8"
                )
        for path in paths:
            (scratch / path).touch()
        walker = _Walker(scratch, scratch)
        walker.visit(scratch, is_git=True, settings_of=root)
        kept = {file.relative_to(scratch) for file in _all_of(walker.listing)}
    return {path.as_posix() for path in kept & paths}


class _Walker:
    def __init__(self, top: Path, within: Path) -> None:
        self._top = top
        self._leading_there = {within, *within.parents}
        self._below = os.path.join(within, "")  # noqa: PTH118 - comparing strings is far faster
        self._nested_repositories: list[Path] = []
        self.listing = Listing()
        self.has_reached_top = False
        self.was_misled = False

    def visit(self, start: Path, is_git: bool, settings_of: Path | None = None) -> None:
        excludes = excludes_of(start) if is_git else []
        above = [folder / ".ignore" for folder in start.parents] if is_git else []
        if not self._enter(start, *excludes, *above):
            return
        # It reads a plain repository's own file itself.
        unknown = [path for path in excludes if path != start / ".git" / EXCLUDE_FILE]
        entries = rignore.walk(
            start,
            ignore_hidden=False,
            read_parents_ignores=is_git,
            require_git=is_git,
            read_global_git_ignore=False,
            additional_ignores=[str(path) for path in unknown],
            # rignore would anchor these at the working folder, and not at the repository.
            overrides=[f"!{one}" for path in unknown for one in anchored(patterns_in(path))],
            case_insensitive=is_git and ignores_case(settings_of or start),
            should_exclude_entry=self._leaves_out,
        )
        self.listing.files.extend(filter(os.path.isfile, _readable(entries)))
        while self._nested_repositories:
            self.visit(self._nested_repositories.pop(), is_git=True)

    def _leaves_out(self, path: Path) -> bool:
        """Asked about what the rules let through."""
        if not (str(path).startswith(self._below) or path in self._leading_there):
            return True
        is_inside = len(path.parts) > len(self._top.parts)
        if os.path.islink(path):  # noqa: PTH114 - pathlib raises in a folder that is not ours
            return True
        if not os.path.isdir(path):  # noqa: PTH112
            return False
        if is_inside and (is_tooling(path) or is_output(path)):
            return True
        if is_inside and is_repository(path):  # it has excludes of its own
            self._nested_repositories.append(path)
            return True
        return not self._enter(path)

    def _enter(self, folder: Path, *other_rules: Path) -> bool:
        self.has_reached_top |= folder == self._top
        self._find_misnamed(folder)
        try:
            for path in (*other_rules, *(folder / name for name in IGNORE_FILES)):
                self.was_misled |= any(map(misleads_rignore, patterns_in(path)))
        except Unreadable as error:
            self.listing.problems[folder] = f"{error}, so nothing in {folder} is read"
        return folder not in self.listing.problems

    def _find_misnamed(self, folder: Path) -> None:
        """rignore drops them before it asks about them."""
        with suppress(OSError):
            names = filterfalse(str.isascii, os.listdir(folder))  # noqa: PTH208 - far faster
            for path in filterfalse(_is_utf8, map(folder.joinpath, names)):
                if str(path).startswith(self._below) and (path.suffix == ".java" or path.is_dir()):
                    self.listing.misnamed[path] = _misnamed(path)


def _readable(entries: rignore.Walker) -> Iterator[Path]:
    """Goes on past a folder that is not ours to list, and a name that is not UTF-8."""
    while True:
        with suppress(OSError, ValueError):
            yield from iter(entries)
            return


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _is_utf8(path: Path) -> bool:
    return _printable(path) == str(path)


def _misnamed(path: Path) -> str:
    is_the_name = sys.getfilesystemencoding() == "utf-8"
    cause = "its name is not UTF-8: rename it" if is_the_name else "the locale is not UTF-8"
    return f"{_printable(path)} is not read, since {cause}"
