"""The string literals of the project, each with the words around it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jdrift.index.lexicon import BREAK, Places
from jdrift.index.view import View
from jdrift.java.string_uses import WORDS_AROUND, StringUse

# A literal is taken for an argument of a call that begins at most so many words before it.
_LONGEST_CALL = 24


class UsedString(NamedTuple):
    value: str
    """As it is written, without its quotes."""
    use: StringUse
    is_in_this_file: bool


class ProjectLiterals:
    """Serves one request in a string. The index has emptied the other files' credentials."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._cursor = len(view.code) - 2
        places = view.places_of(view.lexicon.starting_with('"'))
        self._places = places[places != self._cursor]

    @property
    def at_cursor(self) -> StringUse:
        view = self._view
        return StringUse(self._before(self._cursor), self._after(view.file_start - 1))

    def in_this_file(self, most: int) -> list[UsedString]:
        """The nearest first."""
        return self._read(self._nearest(self._places[self._places >= self._view.file_start], most))

    def passed_to(self, callee: str, most: int) -> list[UsedString]:
        """Literals that closely follow `callee(`, the nearest first."""
        view = self._view
        name, opener = view.ids([callee, "("])
        calls = view.places_of([name])
        calls = calls[view.code.ids[calls + 1] == opener]
        if not len(calls):
            return []
        previous = np.searchsorted(calls, self._places) - 1
        is_near = (previous >= 0) & (self._places - calls[previous] <= _LONGEST_CALL)
        return self._read(self._nearest(self._places[is_near], most))

    def _nearest(self, places: Places, most: int) -> Places:
        view = self._view
        is_below = (places >= view.file_start) & (places < view.before_start)
        distances = np.where(is_below, places - view.file_start, self._cursor - places)
        return places[np.argsort(distances, kind="stable")[:most]]

    def _read(self, places: Places) -> list[UsedString]:
        view = self._view
        return [
            UsedString(word[1:-1], StringUse(self._before(at), self._after(at)), is_own)
            for at, is_own in zip(
                places.tolist(), (places >= view.file_start).tolist(), strict=True
            )
            if (word := view.lexicon.word(int(view.code.ids[at])))[1:].endswith('"') and word[2:]
        ]

    def _before(self, at: int) -> list[str]:
        ids = self._view.code.ids[max(0, at - WORDS_AROUND) : at]
        return list(self._words(ids[::-1].tolist()))[::-1]

    def _after(self, at: int) -> list[str]:
        return list(self._words(self._view.code.ids[at + 1 : at + 1 + WORDS_AROUND].tolist()))

    def _words(self, ids: list[int]) -> Iterator[str]:
        return map(self._view.lexicon.word, ids[: ids.index(BREAK)] if BREAK in ids else ids)
