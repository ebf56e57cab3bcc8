"""The tree of what a model may write at a site, one token at a time."""

import heapq
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from jdrift.java.sites import Site
from jdrift.models.interface import Checkpoint, Model, Prompt
from jdrift.models.prompts import Query, build_query

_CANDIDATES = 8
_MAX_HEALING_STEPS = 12


@dataclass(frozen=True, order=True)
class Path:
    """Holds tokens and no model state: each state's cache takes tens of megabytes."""

    cost: float
    """Negative log-probability."""
    query: Query = field(compare=False)
    owed: tuple[bytes, ...] = field(compare=False)
    """The spellings of the retyped text that is still to be written."""
    earlier: str = ""
    """What earlier answers wrote."""
    length: int = 0
    """The tokens written past the cursor, in all answers."""
    tokens: tuple[int, ...] = ()
    answer: bytes = b""
    ended: bool = False

    @cached_property
    def text(self) -> str:
        """All that lies past the cursor."""
        return self.earlier + self.query.read_answer(self.answer)

    @property
    def is_healed(self) -> bool:
        return self.ended or bool(self.text[len(self.earlier) :].strip())


@dataclass
class Search:
    model: Model
    site: Site
    checkpoint: Checkpoint
    steps: int = 0

    def root(self, after: Path | None = None) -> Path:
        """Asks what follows the cursor, or what follows an answer that has ended."""
        earlier = after.text if after else ""
        query = build_query(self.model.manifest, self.model.vocabulary, self.site, earlier)
        owed = () if b"" in query.retyped else query.retyped
        return Path(
            after.cost if after else 0.0, query, owed, earlier, after.length if after else 0
        )

    def successors(self, path: Path) -> list[Path]:
        """The best way on, and then the others."""
        return self._steps(path) if path.is_healed else self._heal(path)

    def _heal(self, path: Path) -> list[Path]:
        """Finds the likeliest tokens that spell the retyped text and then something visible.

        Greedy choice will not do: ` String` is likelier than ` StringBuilder`, but `Bui`
        hardly ever follows it.
        """
        queue = [path]
        for _ in range(_MAX_HEALING_STEPS):
            if not queue or queue[0].is_healed:
                break
            for step in self._steps(heapq.heappop(queue)):
                heapq.heappush(queue, step)
        healed = min((step for step in queue if step.is_healed), default=replace(path, ended=True))
        return [healed, *(step for step in queue if step is not healed)]

    def _steps(self, path: Path) -> list[Path]:
        self.checkpoint()
        self.steps += 1
        vocabulary, prompt = self.model.vocabulary, path.query.prompt
        state = self.model.read(
            Prompt(prompt.source, prompt.opening + path.tokens), self.checkpoint
        )
        costs = _costs(state.logits[-1, : len(vocabulary.spellings)])

        best = int(costs.argmin())
        if {best, *path.tokens} <= path.query.preamble and best not in path.tokens:
            return [replace(path, tokens=(*path.tokens, best))]
        if path.owed:
            fitting = (vocabulary.prefixes_of(o) + vocabulary.starting_with(o) for o in path.owed)
            choices = np.unique(np.concatenate([np.array(ids, np.int64) for ids in fitting]))
            tokens = choices[_cheapest(costs[choices])]
        else:
            tokens = _cheapest(costs)
        return [
            _extended(path, token, vocabulary.spellings[token], float(costs[token]))
            for token in tokens.tolist()
        ]


def _extended(path: Path, token: int, spelling: bytes, cost: float) -> Path:
    path = replace(path, cost=path.cost + cost, tokens=(*path.tokens, token), ended=not spelling)
    for owed in path.owed or (b"",):
        if spelling.startswith(owed):
            answer = path.answer + spelling[len(owed) :]
            return replace(path, owed=(), answer=answer, length=path.length + bool(spelling))
    return replace(
        path, owed=tuple(o[len(spelling) :] for o in path.owed if o.startswith(spelling))
    )


def _costs(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    shifted = logits.max() - logits
    costs: NDArray[np.float32] = shifted + np.log(np.exp(-shifted).sum())
    return costs


def _cheapest(costs: NDArray[np.float32]) -> NDArray[np.int64]:
    if len(costs) <= _CANDIDATES:
        return np.argsort(costs)
    best = np.argpartition(costs, _CANDIDATES)[:_CANDIDATES]
    return best[np.argsort(costs[best])]
