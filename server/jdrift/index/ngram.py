"""The project cache: a nested n-gram model of the file, its package and the project.

It keeps no tables. Each question finds where the last words occur, and what follows them there.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jdrift.index.lexicon import BREAK, GAPS, Ids, Places
from jdrift.index.view import View
from jdrift.java.lexer import ends_in_comment_or_literal, is_name, tokens

ORDER = 12
# A model's token may span several of Java's, as `());` does.
_WORDS_AHEAD = 4
_CONTINUATIONS = 16


class Smoothing(NamedTuple):
    """The defaults suit a cache that speaks beside a model."""

    trust: tuple[float, ...] = 0.5, 0.4, 0.4
    """In a long context, for the file, the package, the project, and any corpus behind them."""
    half_trust_words: float = 6
    """A context of this many words is trusted half as far."""
    occurrences: int = 24
    """So many are counted: the nearest, or of a corpus an even sample."""


class Continuation(NamedTuple):
    text: str
    """The rest of the current word and the next few, up to a line break."""
    probability: float


class ProjectCache:
    def __init__(self, view: View, before: str) -> None:
        self._view = view
        recent = view.before.ids[-ORDER - 2 : -1].tolist()
        self._settled = recent[:-1]
        # The last word may yet grow, so it is read again with whatever is written.
        last = view.lexicon.word(recent[-1]) if recent else ""
        self._tail = last + " " * (not before.endswith(last))
        self._answers: dict[str, list[Continuation]] = {}

    def continuations(self, written: str = "") -> list[Continuation]:
        """Likeliest first. What their probabilities leave over is the cache's doubt."""
        if written not in self._answers:  # token healing asks several times
            self._answers[written] = self._after(self._tail + written)
        return self._answers[written]

    def _after(self, text: str) -> list[Continuation]:
        if not (words := tokens(text)):
            return []
        last, at_a_gap = words[-1].text, words[-1].end < len(text)
        view = self._view
        context = [*self._settled, *view.ids([word.text for word in words])]
        may_grow = not at_a_gap and (is_name(last) or ends_in_comment_or_literal(last))
        ends = view.places_of(view.lexicon.starting_with(last) if may_grow else context[-1:])
        # The cursor's own place has nothing after it.
        ids, starts = view.code.ids, (view.package_start, view.file_start)
        weights = weigh(ids, starts, ends[ids[ends + 1] != BREAK], context[-ORDER:-1], Smoothing())

        texts: dict[str, float] = {}
        for end, weight in sorted(weights.items(), key=lambda entry: -entry[1])[
            : 3 * _CONTINUATIONS
        ]:
            following = self._text_after(end, len(last))
            if at_a_gap:
                following = following.lstrip()
            texts[following] = texts.get(following, 0) + weight
        ranked = sorted(texts.items(), key=lambda entry: -entry[1])[:_CONTINUATIONS]
        return [Continuation(*entry) for entry in ranked if entry[0]]

    def _text_after(self, end: int, typed: int) -> str:
        code, lexicon = self._view.code, self._view.lexicon
        ahead = slice(end + 1, end + 1 + _WORDS_AHEAD)
        text = lexicon.word(int(code.ids[end]))[typed:]
        for word, gap in zip(code.ids[ahead].tolist(), code.gaps[ahead].tolist(), strict=True):
            if word == BREAK or (text and GAPS[gap] == "\n"):
                break
            text += GAPS[gap] + lexicon.word(word)
        return text


def weigh(
    ids: Ids, starts: tuple[int, ...], ends: Places, context: list[int], smoothing: Smoothing
) -> dict[int, float]:
    """Longer and nearer contexts take their share first (Witten and Bell's smoothing).

    `ends` are places of the last word. Each level but the outermost begins at one of `starts`.
    """
    doubt = 1.0
    weights: dict[int, float] = {}
    for length, places in reversed(list(enumerate(_matches(ids, ends, context), 1))):
        scopes = np.split(places, np.searchsorted(places, starts))[::-1]
        scopes[3:] = [corpus[:: 1 + len(corpus) // smoothing.occurrences] for corpus in scopes[3:]]
        for trust, scope in zip(smoothing.trust, scopes, strict=True):
            if len(sample := scope[-smoothing.occurrences :]):
                kinds = len({*zip(*ids[[sample, sample + 1]].tolist(), strict=True)})
                share = doubt * trust * length**2 / (length**2 + smoothing.half_trust_words**2)
                share *= len(sample) / (len(sample) + kinds)
                doubt -= share
                for end in sample.tolist():
                    weights[end] = weights.get(end, 0) + share / len(sample)
    return weights


def _matches(ids: Ids, ends: Places, context: list[int]) -> Iterator[Places]:
    """Where the last word occurs, then the last two, and so on."""
    for back, word in enumerate([*reversed(context), None], 1):
        if not len(ends):
            return
        yield ends
        ends = ends[ids[ends - back] == word] if word else ends[:0]
