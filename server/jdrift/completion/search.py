"""What a model may write at a site, one token at a time, with the project cache mixed in."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from jdrift.completion.paths import Path
from jdrift.index.ngram import Continuation, ProjectCache
from jdrift.java.sites import Site
from jdrift.models.interface import Adapter, Checkpoint, Model, Prompt
from jdrift.models.prompts import Query, build_query
from jdrift.models.window import Context

_MAX_HEALING_STEPS = 12
_CACHE_BOOST = 5
_LEAST_PROBABILITY = 1e-300
_DRAFT_TOKENS = 5
_LEAST_DRAFT_PROBABILITY = 0.05

Probabilities = NDArray[np.float64]


@dataclass
class Search:
    model: Model
    site: Site
    checkpoint: Checkpoint
    context: Callable[[], Context] = Context
    cache: ProjectCache | None = None
    adapter: Adapter | None = None
    first: Query | None = None
    """What to ask at the cursor, if that is known."""
    width: int = 8
    """How many tokens are kept at each step."""
    steps: int = 0

    def root(self, after: Path | None = None) -> Path:
        if after is None:
            query = self.first = self.first or self._query("")
            return Path(0.0, query, _owed(query))
        query = self._query(after.text)
        return Path(after.cost, query, _owed(query), after.text, after.length, parent=after)

    def _query(self, written: str) -> Query:
        model = self.model
        return build_query(model.manifest, model.vocabulary, self.site, written, self.context())

    def successors(self, path: Path) -> list[Path]:
        return self.steps_from(path)[0] if path.is_healed else self._heal(path)

    def _heal(self, path: Path) -> list[Path]:
        """Finds the likeliest tokens that spell the retyped text and then something visible.

        Greedy choice will not do: ` String` is likelier than ` StringBuilder`, but `Bui`
        hardly ever follows it.
        """
        queue, unlisted = [path], 0.0
        for _ in range(_MAX_HEALING_STEPS):
            if not queue or queue[0].is_healed:
                break
            nearest = heapq.heappop(queue)
            steps, rest = self.steps_from(nearest)
            unlisted += rest * math.exp(path.cost - nearest.cost)
            for step in steps:
                heapq.heappush(queue, step)
        # What the user typed is certain, however it surprised the model.
        surprise = _cost(unlisted + sum(math.exp(path.cost - step.cost) for step in queue))
        queue = [replace(step, cost=step.cost - surprise) for step in queue]
        healed = min((step for step in queue if step.is_healed), default=replace(path, ended=True))
        return [healed, *(step for step in queue if step is not healed)]

    def steps_from(self, path: Path) -> tuple[list[Path], float]:
        """The likeliest next tokens, and the probability of all the others that fit."""
        self.checkpoint()
        self.steps += 1
        vocabulary, prompt = self.model.vocabulary, path.query.prompt
        known = self.cache.continuations(path.text) if self.cache else []
        opening, draft = prompt.opening + path.tokens, self._draft(path, known)
        state = self.model.read(
            Prompt(prompt.source, opening, self.adapter, draft), self.checkpoint
        )
        chances = _softmax(state.logits[-1, : len(vocabulary.spellings)])

        best = int(chances.argmax())
        if {best, *path.tokens} <= path.query.preamble and best not in path.tokens:
            return [replace(path, tokens=(*path.tokens, best))], 0.0
        if path.owed:
            fitting = [
                token
                for owed in path.owed
                for token in vocabulary.prefixes_of(owed) + vocabulary.starting_with(owed)
            ]
            chances, every = np.zeros_like(chances), chances
            chances[fitting] = every[fitting] + _LEAST_PROBABILITY
        self._mix_in_cache(chances, path, known)
        tokens = [token for token in _likeliest(chances, self.width) if chances[token]]
        steps = [
            _extended(path, token, vocabulary.spellings[token], _cost(chances[token]))
            for token in tokens
        ]
        return steps, max(0.0, chances.sum() - chances[tokens].sum())

    def _draft(self, path: Path, known: list[Continuation]) -> tuple[int, ...]:
        """The cache's likeliest text, for speculative decoding."""
        if path.query.preamble and not path.length:  # control tokens may come first
            return ()
        if not known or known[0].probability < _LEAST_DRAFT_PROBABILITY or "\n" in known[0].text:
            return ()
        spelt = _spelt(path, path.owed[-1] if path.owed else b"", known[0].text)
        return tuple(self.model.vocabulary.spelling_out(spelt)[:_DRAFT_TOKENS])

    def _mix_in_cache(self, chances: Probabilities, path: Path, known: list[Continuation]) -> None:
        """The cache raises what the model finds plausible, and has a small share of its own.

        A share alone would also take from the tokens that the model is rightly sure of.
        """
        weight = self.model.manifest.tuning.cache_weight
        if not weight or not (votes := self._votes(chances, path, known)):
            return
        tokens, shares, total = list(votes), np.array(list(votes.values())), chances.sum()
        chances[tokens] *= 1 + _CACHE_BOOST * shares
        chances *= (1 - weight * shares.sum()) * total / chances.sum()
        chances[tokens] += weight * shares * total

    def _votes(
        self, chances: Probabilities, path: Path, known: list[Continuation]
    ) -> dict[int, float]:
        """Each of the cache's continuations votes for the token that begins it."""
        may_add_a_space = path.query.hides_gap and not path.answer
        starts = path.owed or (b"", b" ")[: 1 + may_add_a_space]
        votes: dict[int, float] = {}
        for text, probability in known:
            spelt = (
                self.model.vocabulary.first_token(_spelt(path, start, text)) for start in starts
            )
            firsts = [token for token in spelt if token is not None and chances[token]]
            if firsts and not text.startswith("\n"):  # the model knows the layout better
                token = max(firsts, key=chances.__getitem__)
                votes[token] = votes.get(token, 0) + probability
        return votes


def _spelt(path: Path, owed: bytes, text: str) -> bytes:
    """The bytes that the model has yet to write, if it is to go on with this text."""
    written = b"" if owed else (path.query.retyped[0] + path.answer)[-1:]
    return path.query.spell(written + owed, text)[len(written) :]


def _owed(query: Query) -> tuple[bytes, ...]:
    return () if b"" in query.retyped else query.retyped


def _extended(path: Path, token: int, spelling: bytes, cost: float) -> Path:
    step = replace(
        path, cost=path.cost + cost, tokens=(*path.tokens, token), ended=not spelling, parent=path
    )
    for owed in path.owed or (b"",):
        if spelling.startswith(owed):
            answer = path.answer + spelling[len(owed) :]
            return replace(step, owed=(), answer=answer, length=path.length + bool(spelling))
    return replace(
        step, owed=tuple(o[len(spelling) :] for o in path.owed if o.startswith(spelling))
    )


def _softmax(logits: NDArray[np.float32]) -> Probabilities:
    weights: Probabilities = np.exp(logits - logits.max(), dtype=np.float64)
    weights /= weights.sum()
    return weights


def _cost(probability: float) -> float:
    return -math.log(max(probability, _LEAST_PROBABILITY))


def _likeliest(chances: Probabilities, count: int) -> list[int]:
    """Not np.argpartition, which is slow on a vocabulary of mostly zeros."""
    left, tokens = chances.copy(), []
    for _ in range(count):
        tokens.append(int(left.argmax()))
        left[tokens[-1]] = -1
    return tokens
