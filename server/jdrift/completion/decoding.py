"""What a model may write at a site: a token at a time, or as many as a name takes."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdrift.cancellation import CheckCancelled
from jdrift.completion.cache_mixing import CacheMixer, Probs, Votes
from jdrift.completion.config import DECODING
from jdrift.completion.constraints import NameConstraints, unconstrained
from jdrift.completion.described_member import probability_of, with_described_member
from jdrift.completion.hypothesis import Hypothesis
from jdrift.inference.interface import Logits, Model
from jdrift.java.sites import Site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats.window import Context
from jdrift.models.prompt import Prompt, Query
from jdrift.models.vocabulary import Vocabulary

_LEAST_PROBABILITY = 1e-300


class Expansion(NamedTuple):
    successors: list[Hypothesis]
    unlisted: float = 0.0
    """The probability of the other tokens that may follow."""
    ruled_out: float = 0.0
    """The probability of the tokens that begin no valid name."""


@dataclass
class ModelDecoder:
    model: Model
    site: Site
    check_cancelled: CheckCancelled
    context: Callable[[], Context] = Context
    cache: CacheMixer | None = None
    constraints: NameConstraints = field(default_factory=unconstrained)
    adapter: Adapter | None = None
    first: Query | None = None
    """The query at the cursor, if an earlier key has built it."""
    width: int = DECODING.width
    least_ratio: float = DECODING.least_ratio
    scorer: Callable[[Prompt, Hypothesis], Logits] | None = None
    """Gives each step's scores in the model's place, as a host's stream does."""
    steps: int = 0

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        if after is None:
            self.first = self.first or self._query("")
            return Hypothesis.at(self.first)
        start = Hypothesis.at(self._query(after.text))
        return replace(start, nll=after.nll, earlier=after.text, length=after.length, parent=after)

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """Searches on through the healing prefix, and to the end of a name that has to exist.

        Greedy choice will not do: ` String` is likelier than ` StringBuilder`, but `Bui` hardly
        ever follows it, and the likeliest `get` may lead to no getter at all.
        """
        queue, unlisted, ruled_out = [hypothesis], 0.0, 0.0
        for count in range(DECODING.name_steps):
            if not queue or (count and self._is_settled(queue[0])):
                break
            nearest = heapq.heappop(queue)
            step, weight = self.step(nearest), math.exp(hypothesis.nll - nearest.nll)
            unlisted += step.unlisted * weight
            ruled_out += step.ruled_out * weight
            for successor in step.successors:
                heapq.heappush(queue, successor)
        kept = (1 - DECODING.redistributed) * ruled_out
        described, queue = with_described_member(
            hypothesis, queue, unlisted + kept, self.constraints, self.model.vocabulary
        )
        left = unlisted + probability_of(queue, hypothesis)
        if left < DECODING.least_valid_ratio * ruled_out:
            return []
        # What the user typed is certain, however it surprised the model.
        surprise = _nll(left + kept)
        queue = sorted(replace(one, nll=one.nll - surprise) for one in queue)
        healed = [one for one in queue if one.is_healed]
        own_tokens = described.tokens if described else None
        best = next(
            (one for one in healed if one.tokens == own_tokens or self._is_settled(one)),
            healed[0] if healed else replace(hypothesis, ended=True),
        )
        return [best, *(one for one in queue if one is not best)]

    def step(self, hypothesis: Hypothesis) -> Expansion:
        self.check_cancelled()
        self.steps += 1
        query, written = hypothesis.query, hypothesis.tokens
        known = self.cache.continuations(hypothesis) if self.cache else []
        draft = self.cache.draft(hypothesis, known) if self.cache else ()
        prompt = replace(query.prompt.followed_by(written), adapter=self.adapter, draft=draft)
        if self.scorer:
            logits = self.scorer(prompt, hypothesis)
        else:
            logits = self.model.step(prompt, self.check_cancelled)
        probs = _softmax(logits[-1, : len(self.model.vocabulary.spellings)])

        best = int(probs.argmax())
        if {best, *written} <= query.preamble and best not in written:
            return Expansion([replace(hypothesis, tokens=(*written, best))])
        probs = self._healed(probs, hypothesis)
        votes = self.cache.mix_in(probs, hypothesis, known) if self.cache else {}
        return self._constrained(probs, hypothesis, votes)

    def _query(self, written: str) -> Query:
        return self.model.format.query(self.site, written, self.context())

    def _is_settled(self, one: Hypothesis) -> bool:
        return one.ended or (one.is_healed and not self.constraints.is_inside_a_name(one.text))

    def _healed(self, probs: Probs, hypothesis: Hypothesis) -> Probs:
        if (fitting := fitting_tokens(self.model.vocabulary, hypothesis.healing_prefixes)) is None:
            return probs
        if hypothesis.answer:
            # These are a described member's brackets. A model that expects arguments would split
            # `()`, and would then go on badly from tokens that it has never seen together.
            whole = self.model.vocabulary.starting_with(hypothesis.healing_prefixes[0])
            fitting = np.array(whole, np.intp) if whole else fitting
        kept = np.zeros_like(probs)
        kept[fitting] = probs[fitting] + _LEAST_PROBABILITY
        return kept

    def _constrained(self, probs: Probs, hypothesis: Hypothesis, votes: Votes) -> Expansion:
        text, spellings = hypothesis.text, self.model.vocabulary.spellings
        weigh = self.constraints.weigher(text)
        successors: list[Hypothesis] = []
        ratio = 0 if hypothesis.healing_prefixes or not text else self.least_ratio
        total, allowed, ruled_out, least = probs.sum(), 0.0, 0.0, 0.0
        for token, prob in islice(_likeliest(probs), DECODING.top_k):
            if len(successors) == self.width or prob < least:
                break
            longer = hypothesis.extended(token, spellings[token], _nll(prob))
            if weight := weigh(longer.text[len(text) :]):
                if weight != 1 or token in votes:
                    nll, vote = longer.nll - math.log(weight), votes.get(token, 0.0)
                    longer = replace(longer, nll=nll, weight=weight, vote=vote)
                successors.append(longer)
                allowed, least = allowed + prob, least or prob * ratio
            else:
                ruled_out += prob
        # The tokens that were not looked at are taken to be like those that were.
        rest = max(0.0, total - allowed - ruled_out)
        share = allowed / (allowed + ruled_out) if allowed else 0.0
        return Expansion(successors, rest * share, ruled_out + rest * (1 - share))


def fitting_tokens(vocabulary: Vocabulary, prefixes: tuple[bytes, ...]) -> NDArray[np.intp] | None:
    """The tokens that go on with a healing prefix. None where nothing is being healed."""
    lists = (vocabulary.prefixes_of(one) + vocabulary.starting_with(one) for one in prefixes)
    return np.concatenate([np.array(one, np.intp) for one in lists]) if prefixes else None


def _softmax(logits: NDArray[np.float32]) -> Probs:
    weights: Probs = np.exp(logits - logits.max(), dtype=np.float64)
    weights /= weights.sum()
    return weights


def _nll(probability: float) -> float:
    return -math.log(max(probability, _LEAST_PROBABILITY))


def _likeliest(probs: Probs) -> Iterator[tuple[int, float]]:
    """Not np.argpartition, which is slow on a vocabulary of mostly zeros."""
    left = probs.copy()
    while (prob := float(left[token := int(left.argmax())])) > 0:
        yield token, prob
        left[token] = 0
