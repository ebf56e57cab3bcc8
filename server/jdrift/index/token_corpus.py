"""The other files of a workspace in one array, the nearest to some file last."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdrift.index.lexicon import Lexicon, Places, joined
from jdrift.index.source_file import SourceFile

# How much a line counts, by what its file shares with this one.
_SAME_PACKAGE, _SAME_MODULE, _SAME_LEVEL, _ELSEWHERE = 1.0, 0.9, 0.85, 0.7
OWN_FILE, RECENTLY_EDITED = 1.1, 1.5
# Commoner words than one in 150 only cost time.
_LEAST_RARITY = 5.0


def least_rarity(words: int) -> float:
    """How rare a word must be, to be searched by. In a small project, every word is common."""
    return min(_LEAST_RARITY, math.log(words / 500))


class WindowTable(NamedTuple):
    """The windows of all the files, with one entry for each in every array."""

    starts: Places
    ends: Places
    files: Places
    numbers: Places
    """Within the window's file."""
    is_edited: NDArray[np.bool_]


class TokenCorpus:
    def __init__(
        self,
        lexicon: Lexicon,
        files: Iterable[SourceFile] = (),
        path: Path | None = None,
        module: Path | None = None,
        java: int | None = None,
        edits: Mapping[Path, Sequence[range]] | None = None,
    ) -> None:
        folder = str(path.parent) if path else None

        def nearness(file: SourceFile) -> float:
            if file.java != java:  # a repository may be half migrated
                return _ELSEWHERE
            if file.folder == folder:
                return _SAME_PACKAGE
            return _SAME_MODULE if file.module == module else _SAME_LEVEL

        self.lexicon = lexicon
        self.name = path.stem if path else ""
        """The name of the file that is being completed."""
        self.files = sorted(files, key=lambda file: (nearness(file), file.folder, file.name))
        self.nearness = np.array([nearness(file) for file in self.files])
        self.code = joined(file.code for file in self.files)
        self.starts: Places = np.cumsum([1, *(len(file.code) for file in self.files)])
        """Of each file, and then the end of the last."""
        firsts = np.searchsorted(self.nearness, [_SAME_LEVEL, _SAME_PACKAGE])
        self.level_start, self.package_start = self.starts[firsts].tolist()
        start_of = dict(zip((file.path for file in self.files), self.starts.tolist(), strict=False))
        self.edited = [
            range(start + span.start, start + span.stop)
            for edited, spans in (edits or {}).items()
            if (start := start_of.get(edited))
            for span in spans
        ]
        """The statements that the user has recently written, the latest last."""

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Of each word."""
        return np.bincount(self.code.ids)

    def count(self, word: str) -> int:
        number = self.lexicon.find(word)
        return int(self.counts[number]) if number and number < len(self.counts) else 0

    @cached_property
    def windows(self) -> WindowTable:
        sizes = np.array([len(file.windows) for file in self.files], np.int64)
        files = np.repeat(np.arange(len(sizes)), sizes)
        numbers = np.arange(len(files)) - (np.cumsum(sizes) - sizes)[files]
        # Each file has one boundary more than it has windows.
        bounds = np.concatenate([*(file.windows.starts for file in self.files), [0]])
        firsts = np.arange(len(files)) + files
        starts, ends = (bounds[at] + self.starts[files] for at in (firsts, firsts + 1))
        return WindowTable(starts, ends, files, numbers, self.is_edited(starts, ends))

    def window_text(self, at: int) -> str:
        file = self.files[int(self.windows.files[at])]
        return file.windows.text(int(self.windows.numbers[at]), file.code, self.lexicon)

    def is_edited(self, starts: Places, ends: Places) -> NDArray[np.bool_]:
        """Whether each of these spans of `code` holds a recent edit."""
        found = np.zeros(len(starts), np.bool_)
        for span in self.edited:
            found |= (span.start < ends) & (starts < span.stop)
        return found
