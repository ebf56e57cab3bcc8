"""All the code that one request may learn from: the other files, and its own text."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from jdrift.index.lexicon import BREAK, Lexicon, Places, joined
from jdrift.index.token_corpus import OWN_FILE, RECENTLY_EDITED, TokenCorpus


class View:
    """The text before the cursor comes last, so that later always means nearer."""

    def __init__(self, others: TokenCorpus, before: str, after: str) -> None:
        self.others = others
        self.lexicon = Lexicon(others.lexicon)
        self.after, self.before = self.lexicon.encode(after), self.lexicon.encode(before)
        self.code = joined([others.code, self.after, self.before])
        self.level_start, self.package_start = others.level_start + 1, others.package_start + 1
        self.file_start = len(others.code) + 1
        self.before_start = self.file_start + len(self.after)

    def ids(self, words: list[str]) -> list[int]:
        """-1 for a word that is nowhere."""
        return [self.lexicon.find(word) or -1 for word in words]

    def places_of(self, ids: list[int]) -> Places:
        if len(ids) == 1:
            return np.flatnonzero(self.code.ids == ids[0])
        wanted = np.zeros(len(self.lexicon) + 1, np.bool_)
        wanted[ids] = True
        return np.flatnonzero(wanted.take(self.code.ids))

    @cached_property
    def statement_starts(self) -> Places:
        """And the end of the last."""
        return self.places_of([BREAK, *self.ids([";", "{", "}"])]) + 1

    def rarity(self, ids: list[int]) -> NDArray[np.float64]:
        """The information in each word."""
        elsewhere, own = self.others.counts, self.code.ids[self.file_start :]
        counts = [
            np.count_nonzero(own == i) + (elsewhere[i] if i < len(elsewhere) else 0) for i in ids
        ]
        return np.log(len(self.code) / np.maximum(counts, 1))

    def nearness(self, starts: Places, ends: Places) -> NDArray[np.float64]:
        others = self.others
        files = np.searchsorted(others.starts + 1, starts, "right") - 1
        nearness = np.append(others.nearness, OWN_FILE)[files]
        nearness[others.is_edited(starts - 1, ends - 1)] = RECENTLY_EDITED
        return nearness
