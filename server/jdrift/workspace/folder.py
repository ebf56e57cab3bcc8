"""One workspace folder's Java, as the editor has it, or else the disk."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from jdrift.workspace.disk import Unreadable, decode, read_bytes, with_line_feeds
from jdrift.workspace.documents import Document
from jdrift.workspace.layout import GENERATED_SOURCES, marks_a_module
from jdrift.workspace.walk import own_files, walk

MAX_SOURCE_BYTES = 1_000_000
_LOMBOK_CONFIG = "lombok.config"


class Sources(NamedTuple):
    own: list[Path]
    generated: list[Path]
    """Sources in a build's output, even if ignored. They give signatures, but never text."""


class Workspace:
    def __init__(self, root: Path, encoding_of: Callable[[Path], str]) -> None:
        """`encoding_of` says what a source's build declares."""
        self.root = root
        self.encoding_of = encoding_of
        self._documents: dict[Path, Document] = {}
        self._generated_roots: set[Path] = set()
        self._lombok_configs: dict[Path, str] = {}
        self._problems: dict[Path, str] = {}

    @property
    def problem(self) -> str | None:
        """Why a folder or a file is left out, though nothing ignores it."""
        return next(iter(self._problems.copy().values()), None)

    def sources(self, within: Path | None = None) -> Sources:
        within = within or self.root
        listing = walk(self.root, within)
        self._problems = (listing.problems | listing.misnamed) | {
            path: problem
            for path, problem in self._problems.copy().items()
            if not _overlap(path, within) or (path.suffix == ".java" and path in listing.files)
        }
        self._lombok_configs = {
            **{
                at: text
                for at, text in self._lombok_configs.items()
                if not (at / _LOMBOK_CONFIG).is_relative_to(within)
            },
            **{
                file.parent: self.read(file) or ""
                for file in listing.files
                if file.name == _LOMBOK_CONFIG
            },
        }
        modules = {file.parent for file in listing.files if marks_a_module(file.name)}
        self._generated_roots = {
            *(root for root in self._generated_roots if not root.parents[1].is_relative_to(within)),
            *(module / folder for module in modules for folder in GENERATED_SOURCES),
        }
        roots = (root for root in self._generated_roots if _overlap(root, within))
        generated = (file for root in roots for file in _java_in(root, within))
        return Sources(
            [file for file in listing.files if file.suffix == ".java"], sorted(generated)
        )

    def lombok_config(self, folder: Path) -> str:
        """Joins the lombok.config files that apply in this folder, the nearest last."""
        configs = sorted(self._lombok_configs.items())
        return "\n".join(text for at, text in configs if folder.is_relative_to(at))

    def own_sources(self) -> list[Path]:
        """For a command. Unlike `sources`, it raises if an ignore file cannot be read."""
        return own_files(self.root, ".java")

    def texts(self) -> dict[Path, str]:
        return {path: text for path in sorted(self.own_sources()) if (text := self.read(path))}

    def read(self, path: Path, encoding: str | None = None) -> str | None:
        """Lines end in LF. None if it is gone, too large, or not ours to read."""
        if document := self._documents.get(path):
            text = document.text
            return with_line_feeds(text) if len(text) <= MAX_SOURCE_BYTES else None
        self._problems.pop(path, None)
        try:
            return self.decode(path, read_bytes(path, MAX_SOURCE_BYTES), encoding)
        except Unreadable:
            return None

    def decode(self, path: Path, content: bytes, encoding: str | None = None) -> str | None:
        try:
            return decode(path, content, encoding or self.encoding_of(path))
        except Unreadable as error:
            self._problems[path] = str(error)
            return None

    def edit(self, path: Path, document: Document | str | None) -> None:
        """Notes the editor's document, or None once it is closed. A bare text counts as typed."""
        if document is None:
            self._documents.pop(path, None)
        elif isinstance(document, str):
            self._documents[path] = Document("").with_text(document)
        else:
            self._documents[path] = document

    def open_paths(self) -> list[Path]:
        return list(self._documents)

    def is_typed_in(self, path: Path) -> bool:
        """Whether the file is open, and has been changed in the editor since it was opened."""
        return bool((document := self._documents.get(path)) and document.log)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _java_in(root: Path, within: Path) -> Iterator[Path]:
    """Links are skipped, since they may lead out of the project."""
    start = max(root, within, key=lambda path: len(path.parts))
    module = root.parents[1]
    if start.resolve() == module.resolve() / start.relative_to(module):
        below = (Path(folder, name) for folder, _, names in os.walk(start) for name in names)
        for file in (start, *below):
            if file.suffix == ".java" and file.is_file() and not file.is_symlink():
                yield file
