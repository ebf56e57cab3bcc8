"""The other files of a workspace in one array, the nearest to some file last."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jdrift.index.lexicon import Lexicon, Places, joined
from jdrift.index.source_file import SourceFile

# How much a line counts, by what its file shares with this one.
_SAME_PACKAGE, _SAME_MODULE, _SAME_LEVEL, _ELSEWHERE = 1.0, 0.9, 0.85, 0.7


class TokenCorpus:
    def __init__(
        self,
        lexicon: Lexicon,
        files: Iterable[SourceFile] = (),
        path: Path | None = None,
        module: Path | None = None,
        java: int | None = None,
        edits: Mapping[Path, range] | None = None,
    ) -> None:
        folder = str(path.parent) if path else None

        def nearness(file: SourceFile) -> float:
            if file.java != java:  # a repository may be half migrated
                return _ELSEWHERE
            if file.folder == folder:
                return _SAME_PACKAGE
            return _SAME_MODULE if file.module == module else _SAME_LEVEL

        self.lexicon = lexicon
        self.files = sorted(files, key=lambda file: (nearness(file), file.folder, file.name))
        self.nearness = np.array([nearness(file) for file in self.files])
        self.code = joined(file.code for file in self.files)
        self.starts: Places = np.cumsum([1, *(len(file.code) for file in self.files)])
        """Of each file, and then the end of the last."""
        firsts = np.searchsorted(self.nearness, [_SAME_LEVEL, _SAME_PACKAGE])
        self.level_start, self.package_start = self.starts[firsts].tolist()
        self.edited = [
            range(start + span.start, start + span.stop)
            for file, start in zip(self.files, self.starts.tolist(), strict=False)
            if edits and (span := edits.get(file.path))
        ]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Of each word."""
        return np.bincount(self.code.ids)
