"""What a model may write at a site, one token at a time, with the project cache mixed in."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from jdrift.cancellation import CheckCancelled
from jdrift.completion.hypothesis import Hypothesis
from jdrift.index.ngram import Continuation, ProjectCache
from jdrift.inference.interface import Model
from jdrift.java.sites import Site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats.window import Context
from jdrift.models.prompt import Prompt, Query

_MAX_HEALING_STEPS = 12
_CACHE_BOOST = 5
_LEAST_PROBABILITY = 1e-300
_DRAFT_TOKENS = 5
_LEAST_DRAFT_PROBABILITY = 0.05

Probabilities = NDArray[np.float64]


@dataclass
class ModelDecoder:
    model: Model
    site: Site
    check_cancelled: CheckCancelled
    context: Callable[[], Context] = Context
    cache: ProjectCache | None = None
    cache_weight: float = 0.0
    adapter: Adapter | None = None
    first: Query | None = None
    """What to ask at the cursor, if that is known."""
    width: int = 8
    """How many tokens are kept at each step."""
    steps: int = 0

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        if after is None:
            query = self.first = self.first or self._query("")
            return Hypothesis(0.0, query, _healing_prefixes(query))
        query = self._query(after.text)
        return Hypothesis(
            after.nll, query, _healing_prefixes(query), after.text, after.length, parent=after
        )

    def _query(self, written: str) -> Query:
        return self.model.format.query(self.site, written, self.context())

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        return self.steps_from(hypothesis)[0] if hypothesis.is_healed else self._heal(hypothesis)

    def _heal(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """Finds the likeliest tokens that spell the healing prefix and then something visible.

        Greedy choice will not do: ` String` is likelier than ` StringBuilder`, but `Bui`
        hardly ever follows it.
        """
        queue, unlisted = [hypothesis], 0.0
        for _ in range(_MAX_HEALING_STEPS):
            if not queue or queue[0].is_healed:
                break
            nearest = heapq.heappop(queue)
            steps, rest = self.steps_from(nearest)
            unlisted += rest * math.exp(hypothesis.nll - nearest.nll)
            for step in steps:
                heapq.heappush(queue, step)
        # What the user typed is certain, however it surprised the model.
        surprise = _nll(unlisted + sum(math.exp(hypothesis.nll - step.nll) for step in queue))
        queue = [replace(step, nll=step.nll - surprise) for step in queue]
        healed = min(
            (step for step in queue if step.is_healed), default=replace(hypothesis, ended=True)
        )
        return [healed, *(step for step in queue if step is not healed)]

    def steps_from(self, hypothesis: Hypothesis) -> tuple[list[Hypothesis], float]:
        """The likeliest next tokens, and the probability of all the others that fit."""
        self.check_cancelled()
        self.steps += 1
        vocabulary, prompt = self.model.vocabulary, hypothesis.query.prompt
        known = self.cache.continuations(hypothesis.text) if self.cache else []
        ids, draft = prompt.decoder_ids + hypothesis.tokens, self._draft(hypothesis, known)
        state = self.model.read(
            Prompt(prompt.encoder_ids, ids, self.adapter, draft), self.check_cancelled
        )
        probs = _softmax(state.logits[-1, : len(vocabulary.spellings)])

        best = int(probs.argmax())
        if {
            best,
            *hypothesis.tokens,
        } <= hypothesis.query.preamble and best not in hypothesis.tokens:
            return [replace(hypothesis, tokens=(*hypothesis.tokens, best))], 0.0
        if hypothesis.healing_prefixes:
            fitting = [
                token
                for prefix in hypothesis.healing_prefixes
                for token in vocabulary.prefixes_of(prefix) + vocabulary.starting_with(prefix)
            ]
            probs, every = np.zeros_like(probs), probs
            probs[fitting] = every[fitting] + _LEAST_PROBABILITY
        self._mix_in_cache(probs, hypothesis, known)
        tokens = [token for token in _likeliest(probs, self.width) if probs[token]]
        steps = [
            _extended(hypothesis, token, vocabulary.spellings[token], _nll(probs[token]))
            for token in tokens
        ]
        return steps, max(0.0, probs.sum() - probs[tokens].sum())

    def _draft(self, hypothesis: Hypothesis, known: list[Continuation]) -> tuple[int, ...]:
        """The cache's likeliest text, for speculative decoding."""
        if hypothesis.query.preamble and not hypothesis.length:  # control tokens may come first
            return ()
        if not known or known[0].probability < _LEAST_DRAFT_PROBABILITY or "\n" in known[0].text:
            return ()
        spelt = _spelt(
            hypothesis,
            hypothesis.healing_prefixes[-1] if hypothesis.healing_prefixes else b"",
            known[0].text,
        )
        return tuple(self.model.vocabulary.spelling_out(spelt)[:_DRAFT_TOKENS])

    def _mix_in_cache(
        self, probs: Probabilities, hypothesis: Hypothesis, known: list[Continuation]
    ) -> None:
        """The cache raises what the model finds plausible, and has a small share of its own.

        A share alone would also take from the tokens that the model is rightly sure of.
        """
        weight = self.cache_weight
        if not weight or not (votes := self._votes(probs, hypothesis, known)):
            return
        tokens, shares, total = list(votes), np.array(list(votes.values())), probs.sum()
        probs[tokens] *= 1 + _CACHE_BOOST * shares
        probs *= (1 - weight * shares.sum()) * total / probs.sum()
        probs[tokens] += weight * shares * total

    def _votes(
        self, probs: Probabilities, hypothesis: Hypothesis, known: list[Continuation]
    ) -> dict[int, float]:
        """Each of the cache's continuations votes for the token that begins it."""
        may_add_a_space = hypothesis.query.hides_gap and not hypothesis.answer
        starts = hypothesis.healing_prefixes or (b"", b" ")[: 1 + may_add_a_space]
        votes: dict[int, float] = {}
        for text, probability in known:
            spelt = (
                self.model.vocabulary.first_token(_spelt(hypothesis, start, text))
                for start in starts
            )
            firsts = [token for token in spelt if token is not None and probs[token]]
            if firsts and not text.startswith("\n"):  # the model knows the layout better
                token = max(firsts, key=probs.__getitem__)
                votes[token] = votes.get(token, 0) + probability
        return votes


def _spelt(hypothesis: Hypothesis, prefix: bytes, text: str) -> bytes:
    """The bytes that the model has yet to write, if it is to go on with this text."""
    written = b"" if prefix else (hypothesis.query.healing_prefixes[0] + hypothesis.answer)[-1:]
    return hypothesis.query.spell(written + prefix, text)[len(written) :]


def _healing_prefixes(query: Query) -> tuple[bytes, ...]:
    return () if b"" in query.healing_prefixes else query.healing_prefixes


def _extended(hypothesis: Hypothesis, token: int, spelling: bytes, nll: float) -> Hypothesis:
    step = replace(
        hypothesis,
        nll=hypothesis.nll + nll,
        tokens=(*hypothesis.tokens, token),
        ended=not spelling,
        parent=hypothesis,
    )
    for prefix in hypothesis.healing_prefixes or (b"",):
        if spelling.startswith(prefix):
            answer = hypothesis.answer + spelling[len(prefix) :]
            return replace(
                step, healing_prefixes=(), answer=answer, length=hypothesis.length + bool(spelling)
            )
    return replace(
        step,
        healing_prefixes=tuple(
            o[len(spelling) :] for o in hypothesis.healing_prefixes if o.startswith(spelling)
        ),
    )


def _softmax(logits: NDArray[np.float32]) -> Probabilities:
    weights: Probabilities = np.exp(logits - logits.max(), dtype=np.float64)
    weights /= weights.sum()
    return weights


def _nll(probability: float) -> float:
    return -math.log(max(probability, _LEAST_PROBABILITY))


def _likeliest(probs: Probabilities, count: int) -> list[int]:
    """Not np.argpartition, which is slow on a vocabulary of mostly zeros."""
    left, tokens = probs.copy(), []
    for _ in range(count):
        tokens.append(int(left.argmax()))
        left[tokens[-1]] = -1
    return tokens
