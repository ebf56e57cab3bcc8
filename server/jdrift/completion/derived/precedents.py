"""How this file, and then the nearest others, wrote a thing before."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from jdrift.index.lexicon import BREAK, GAPS
from jdrift.index.view import View
from jdrift.java.lexer import is_name

_LONGEST_HEADER, _LONGEST = 150, 4000


class Precedent(NamedTuple):
    text: str
    """A whole declaration, without indentation."""
    imports: tuple[str, ...] = ()
    """All of its file's."""

    def imports_of(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(one for one in self.imports if one.rpartition(".")[2] in names)


class Precedents:
    def __init__(self, view: View, java: int, own_imports: tuple[str, ...]) -> None:
        self._view, self._java, self._own_imports = view, java, own_imports
        self._open, self._close, self._semicolon = view.ids(["{", "}", ";"])
        self._places = cache(lambda word: view.places_of([word]))
        self.like = cache(self._like)

    def _like(self, *patterns: str, most: int = 8, depth: int = 9) -> list[Precedent]:
        """The nearest declarations that hold a pattern: words, with `_` for any.

        What lies inside more than `depth` of their braces is left out.
        """
        places = sorted((at for one in patterns for at in self.places(one)[-most:]), reverse=True)
        return [one for at in places[:most] if (one := self._around(at, depth))]

    def places(self, pattern: str) -> list[int]:
        """The nearest last."""
        ids, words = self._view.code.ids, pattern.split()
        wanted = self._view.ids(words)
        pivot = max(range(len(words)), key=lambda at: (is_name(words[at]), len(words[at])))
        places = self._places(wanted[pivot]) - pivot
        places = places[(places >= 0) & (places + len(words) < len(ids))]
        for at, word in enumerate(words):
            places = places if word == "_" else places[ids[places + at] == wanted[at]]
        return list(places.tolist())

    def _around(self, place: int, depth: int) -> Precedent | None:
        view = self._view
        head = view.code.ids[max(0, place - _LONGEST_HEADER) : place][::-1].tolist()
        marks = BREAK, self._open, self._close, self._semicolon
        start = place - next((at for at, one in enumerate(head) if one in marks), len(head))
        ids = view.code.ids[start : start + _LONGEST]
        opens, closes = ids == self._open, ids == self._close
        depths = np.cumsum(opens) - np.cumsum(closes)
        ends = (ids == BREAK) | ((depths <= 0) & (closes | (ids == self._semicolon)))
        if not ends[end := int(ends.argmax())] or ids[end] == BREAK:
            return None
        kept = start + np.flatnonzero((depths - opens)[: end + 1] <= depth)
        pairs = zip(view.code.gaps[kept].tolist(), view.code.ids[kept].tolist(), strict=True)
        text = "".join(GAPS[gap] + view.lexicon.word(word) for gap, word in pairs).strip()
        if place >= view.file_start:
            return Precedent(text, self._own_imports)
        file = view.others.files[int(np.searchsorted(view.others.starts + 1, place, "right")) - 1]
        imports = *file.header.imports, *(f"static {one}" for one in file.header.static_imports)
        return Precedent(text, imports) if (file.java or 0) <= self._java else None
