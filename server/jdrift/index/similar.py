"""Statements like the one being written: by its own words, and by those just above it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from jdrift.index.lexicon import BREAK, Places
from jdrift.index.token_corpus import least_rarity
from jdrift.index.view import View

_WORDS_ABOVE = 12
# What words from above the cursor count for: in the statements before another, and in it.
_ABOVE_BEFORE, _ABOVE_WITHIN = 0.25, 0.15
_SAME_START = 4.0
_LENGTH_PENALTY = 0.3
_WORDS_OWN = 24
# Less alike than this, a statement only misleads. A small project may have none better.
_LEAST_RANK = 2.0
_WORDS_IN_SIGHT = 96
_SHORTEST, _LONGEST = 3, 60
_CANDIDATES = 60


def similar_statements(view: View, typed: int) -> Iterator[int]:
    """Numbers in `view.statement_starts`, best first. `typed` counts the statement's words."""
    words = view.before.ids[:-1].tolist()
    cut = len(words) - typed
    own = _overlap(view, words[cut:][-_WORDS_OWN:])
    above = _overlap(view, words[:cut][-_WORDS_ABOVE:])
    starts = view.statement_starts
    sizes = np.diff(starts)
    scores = own + _ABOVE_WITHIN * above
    for back in (1, 2):
        scores[back:] += _ABOVE_BEFORE * above[:-back]
    # The model reads the lines above the cursor anyway.
    scores[starts[1:] > max(view.before_start, len(view.code) - typed - _WORDS_IN_SIGHT)] = 0
    scores[(sizes < _SHORTEST) | (sizes > _LONGEST)] = 0

    found: Places = np.flatnonzero(scores)
    shape = _same_start(view, starts[found], words[cut:])
    ranks = (
        (scores[found] + _SAME_START * shape)
        * view.nearness(starts[found], starts[found + 1])
        / (sizes[found] + 10) ** _LENGTH_PENALTY
    )
    found, ranks = found[ranks >= _LEAST_RANK], ranks[ranks >= _LEAST_RANK]
    seen = set()
    for number in found[np.argsort(-ranks, kind="stable")[:_CANDIDATES]].tolist():
        statement = view.code.ids[starts[number] : starts[number + 1]]
        first = view.lexicon.word(int(statement[0]))
        if (
            statement[-1] != BREAK
            and first not in ("import", "package")
            and statement.tobytes() not in seen
        ):
            seen.add(statement.tobytes())
            yield number


def _overlap(view: View, words: list[int]) -> NDArray[np.float64]:
    """For each statement, the information that it shares with these words."""
    starts, distinct = view.statement_starts, sorted({*words} - {BREAK})
    rarity = view.rarity(distinct)
    is_telling = rarity >= least_rarity(len(view.code))
    telling, rarity = np.array(distinct, np.int64)[is_telling], rarity[is_telling]
    if not len(telling):
        return np.zeros(len(starts) - 1)
    places = view.places_of(telling.tolist())
    statements = np.searchsorted(starts, places, "right") - 1
    pairs = np.unique(statements * len(telling) + np.searchsorted(telling, view.code.ids[places]))
    statements, word = np.divmod(pairs, len(telling))
    return np.bincount(statements, rarity[word], len(starts) - 1).astype(np.float64)


def _same_start(view: View, starts: Places, typed: list[int]) -> NDArray[np.float64]:
    """How many of the first words are the same, in the same places."""
    same = np.zeros(len(starts))
    for offset, word in enumerate(typed[:8]):
        same += view.code.ids.take(starts + offset, mode="clip") == word
    return same
