"""Java as arrays of numbers, from which its text can be written again."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jdrift.java.lexer import spaced_words

BREAK = 0
"""Stands between two texts."""
GAPS = ("", " ", "\n")
NEW_LINE = GAPS.index("\n")
_LONGEST_WORD = 120

Ids = NDArray[np.int32]
Places = NDArray[np.int64]


@dataclass(frozen=True)
class Code:
    ids: Ids
    gaps: NDArray[np.uint8]
    """What comes before each word, as an index of GAPS."""

    def __len__(self) -> int:
        return len(self.ids)


def joined(pieces: Iterable[Code]) -> Code:
    every = [Code(np.zeros(1, np.int32), np.zeros(1, np.uint8)), *pieces]
    return Code(np.concatenate([c.ids for c in every]), np.concatenate([c.gaps for c in every]))


class Lexicon:
    """Numbers words. One with a parent adds to it without changing it, or seeing it change."""

    def __init__(self, parent: "Lexicon | None" = None) -> None:
        self._parent = parent
        self._first = len(parent) if parent else 0
        self._words = [] if parent else [""]
        self._ids = {} if parent else {"": BREAK}
        self._sorted: list[str] = []

    def __len__(self) -> int:
        return self._first + len(self._words)

    def encode(self, text: str) -> Code:
        """It ends in a BREAK."""
        return self.encode_words(*spaced_words(text))

    def encode_words(self, words: list[str], gaps: list[str]) -> Code:
        ids = {word: self._add(word) for word in dict.fromkeys(words)}
        return Code(
            np.array([*map(ids.__getitem__, words), BREAK], np.int32),
            np.array([*(NEW_LINE if "\n" in gap else bool(gap) for gap in gaps), 0], np.uint8),
        )

    def find(self, word: str) -> int | None:
        inherited = self._parent.find(word) if self._parent else None
        return self._ids.get(word) if inherited is None or inherited >= self._first else inherited

    def word(self, number: int) -> str:
        if self._parent and number < self._first:
            return self._parent.word(number)
        return self._words[number - self._first]

    def starting_with(self, prefix: str) -> list[int]:
        if len(self._sorted) < len(self._words):
            self._sorted = sorted(self._sorted + self._words[len(self._sorted) :])
        start, end = (bisect_left(self._sorted, prefix + tail) for tail in ("", "\U0010ffff"))
        own = [self._ids[word] for word in self._sorted[start:end]]
        inherited = self._parent.starting_with(prefix) if self._parent else []
        return own + [number for number in inherited if number < self._first]

    def one_line(self, code: Code, start: int, end: int) -> str:
        words = map(self.word, code.ids[start:end].tolist())
        pieces = (
            word if not gap or (GAPS[gap] == "\n" and word in ".)") else f" {word}"
            for word, gap in zip(words, code.gaps[start:end].tolist(), strict=True)
        )
        return "".join(pieces).strip()

    def _add(self, word: str) -> int:
        if len(word) > _LONGEST_WORD or "\n" in word or "\ufffd" in word:
            word = '""'  # nobody wants it suggested, nor text that was decoded wrongly
        if (number := self.find(word)) is None:
            number = self._ids[word] = len(self)  # first, for a thread that is reading
            self._words.append(word)
        return number
