"""Greedy decoding from a healed cursor to the end of the site."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jdrift.completion.boundary import find_boundary, joins_following_code
from jdrift.java.sites import Site, SiteKind
from jdrift.models.interface import Checkpoint, Model, State
from jdrift.models.prompts import Query, build_query

MAX_TOKENS = {SiteKind.STATEMENT: 48, SiteKind.CONDITION: 40, SiteKind.BLOCK: 80}
_CANDIDATES = 8
_MAX_HEALING_STEPS = 16

Allowed = Callable[[str], bool]
"""Whether a suggestion may begin with this text."""


@dataclass(frozen=True)
class _Path:
    """Tokens that were chosen. The last is read only when the path is followed further."""

    state: State
    unread: int | None
    owed: bytes
    """The part of the retyped text that is still to be written."""
    text: bytes = b""
    """What lies past the cursor."""


@dataclass(frozen=True)
class Decoder:
    model: Model
    site: Site
    allowed: Allowed
    checkpoint: Checkpoint

    def decode(self) -> str:
        text = ""
        budget = MAX_TOKENS[self.site.kind]
        # A raw T5 ends its span after a few tokens, so it is asked again from there.
        while True:
            written = text
            for text in self._span(written):
                boundary = find_boundary(self.site, text)
                budget -= 1
                if boundary.reached or not budget:
                    return text[: boundary.length]
            if joins_following_code(self.site, text):
                return text
            if text == written:
                return text[: find_boundary(self.site, text).length]

    def _span(self, written: str) -> Iterator[str]:
        """The suggestion so far, after each token, until the model ends its answer."""
        query = build_query(self.model.manifest, self.model.vocabulary, self.site, written)

        def as_text(path: _Path) -> str:
            return written + query.read_answer(path.text)

        path = self._heal(query, as_text)
        while path:
            yield as_text(path)
            following = (step for _, step in self._steps(path))
            path = next((p for p in following if p is None or self.allowed(as_text(p))), None)

    def _heal(self, query: Query, as_text: Callable[[_Path], str]) -> _Path | None:
        """The likeliest tokens that spell the retyped text and then something visible.

        Greedy choice will not do: ` String` is likelier than ` StringBuilder`, but `Bui`
        hardly ever follows it.
        """
        state = self._skip_preamble(query)
        queue: list[tuple[float, int, _Path | None]] = [
            (0.0, rank, _Path(state, None, owed)) for rank, owed in enumerate(query.retyped)
        ]
        order = len(queue)
        steps_left = _MAX_HEALING_STEPS
        while queue:
            cost, _, path = heapq.heappop(queue)
            if path is None or query.read_answer(path.text).strip():
                return path
            if steps_left:
                steps_left -= 1
                for step_cost, step in self._steps(path):
                    if step is None or self.allowed(as_text(step)):
                        order += 1
                        heapq.heappush(queue, (cost + step_cost, order, step))
        return None

    def _skip_preamble(self, query: Query) -> State:
        state = self.model.read(query.prompt, self.checkpoint)
        expected = set(query.preamble)
        while (token := int(state.logits[-1].argmax())) in expected:
            self.checkpoint()
            expected.remove(token)
            state = state.extend([token])
        return state

    def _steps(self, path: _Path) -> Iterator[tuple[float, "_Path | None"]]:
        """The best next tokens with their costs, best first. None ends the answer."""
        self.checkpoint()
        vocabulary = self.model.vocabulary
        state = path.state if path.unread is None else path.state.extend([path.unread])
        costs = _costs(state.logits[-1, : len(vocabulary.spellings)])
        if path.owed:
            shorter = np.array(vocabulary.prefixes_of(path.owed), np.int64)
            covering = np.array(vocabulary.starting_with(path.owed), np.int64)
            choices = np.concatenate([shorter, covering])
            best = choices[_cheapest(costs[choices])]
        else:
            best = _cheapest(costs)
        for token in best.tolist():
            spelling = vocabulary.spellings[token]
            text = path.text + spelling[len(path.owed) :]
            step = _Path(state, token, path.owed[len(spelling) :], text)
            yield float(costs[token]), step if spelling else None


def _costs(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Negative log-probabilities."""
    shifted = logits.max() - logits
    costs: NDArray[np.float32] = shifted + np.log(np.exp(-shifted).sum())
    return costs


def _cheapest(costs: NDArray[np.float32]) -> NDArray[np.int64]:
    if len(costs) <= _CANDIDATES:
        return np.argsort(costs)
    best = np.argpartition(costs, _CANDIDATES)[:_CANDIDATES]
    return best[np.argsort(costs[best])]
