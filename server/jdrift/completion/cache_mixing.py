"""The project cache beside a model: it raises the tokens that it has seen, and drafts ahead."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jdrift.completion.config import DECODING
from jdrift.completion.hypothesis import Hypothesis
from jdrift.index.ngram import Continuation
from jdrift.models.vocabulary import Vocabulary

Probs = NDArray[np.float64]
Votes = dict[int, float]
"""The cache's probability of each token that it foresees."""


class ContinuationSource(Protocol):
    def continuations(self, written: str) -> list[Continuation]: ...


@dataclass(frozen=True)
class CacheMixer:
    cache: ContinuationSource | None
    vocabulary: Vocabulary
    weight: float
    derived: Sequence[str] = ()
    """Other providers' likely texts. They serve as drafts, and change no probability."""

    def continuations(self, hypothesis: Hypothesis) -> list[Continuation]:
        return self.cache.continuations(hypothesis.text) if self.cache else []

    def draft(self, hypothesis: Hypothesis, known: list[Continuation]) -> tuple[int, ...]:
        """The rest of a derived text, or else the cache's likeliest, for speculative decoding."""
        if hypothesis.query.preamble and not hypothesis.length:  # control tokens may come first
            return ()
        prefix, written = (b"", *hypothesis.healing_prefixes)[-1], hypothesis.text
        rests = (one.removeprefix(written) for one in self.derived if one.startswith(written))
        if rest := next(filter(None, rests), None):
            spelt = _spelt(hypothesis, prefix, rest)
            return tuple(self.vocabulary.spelling_out(spelt)[: DECODING.candidate_draft_tokens])
        if not known or known[0].probability < DECODING.least_cache_draft or "\n" in known[0].text:
            # Before any word, indentation is split in the same way.
            is_blank = prefix.isspace() and not hypothesis.query.is_spaced
            return tuple(self.vocabulary.spelling_out(prefix + b"a")[:-1]) if is_blank else ()
        spelt = _spelt(hypothesis, prefix, known[0].text)
        return tuple(self.vocabulary.spelling_out(spelt)[: DECODING.cache_draft_tokens])

    def mix_in(self, probs: Probs, hypothesis: Hypothesis, known: list[Continuation]) -> Votes:
        """The cache raises what the model finds plausible, and has a small share of its own.

        A share alone would also take from the tokens that the model is rightly sure of.
        """
        if not self.weight or not (votes := self._votes(probs, hypothesis, known)):
            return {}
        tokens, shares, total = list(votes), np.array(list(votes.values())), probs.sum()
        probs[tokens] *= 1 + DECODING.cache_boost * shares
        probs *= (1 - self.weight * shares.sum()) * total / probs.sum()
        probs[tokens] += self.weight * shares * total
        return votes

    def _votes(self, probs: Probs, hypothesis: Hypothesis, known: list[Continuation]) -> Votes:
        """Each of the cache's continuations votes for the token that begins it."""
        may_add_a_space = hypothesis.query.hides_gap and not hypothesis.answer
        starts = hypothesis.healing_prefixes or (b"", b" ")[: 1 + may_add_a_space]
        votes: Votes = {}
        for text, probability in known:
            spelt = (
                self.vocabulary.first_token(_spelt(hypothesis, start, text)) for start in starts
            )
            firsts = [token for token in spelt if token is not None and probs[token]]
            if firsts and not text.startswith("\n"):  # the model knows the layout better
                token = max(firsts, key=probs.__getitem__)
                votes[token] = votes.get(token, 0) + probability
        return votes


def _spelt(hypothesis: Hypothesis, prefix: bytes, text: str) -> bytes:
    """The bytes that the model has yet to write, if it is to go on with this text."""
    query = hypothesis.query
    written = b"" if prefix else (query.healing_prefixes[0] + hypothesis.answer)[-1:]
    return query.spell(written + prefix, text)[len(written) :]
