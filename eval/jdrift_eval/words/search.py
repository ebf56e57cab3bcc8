"""The paper's search for the likeliest whole words of a model that writes pieces."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from jdrift_eval.words.guesses import TOP

Node = TypeVar("Node")
# The paper's eight rounds of ten.
_MOST_EXPANSIONS = 80
# A prefix waits for a later round, which may never come, if it is this much behind the best.
_BEHIND = 4


class BeamEntry(NamedTuple, Generic[Node]):
    chance: float
    node: Node
    word: str | None
    """Once it is whole."""


Expand = Callable[[Sequence[BeamEntry[Node]], float], Iterable[BeamEntry[Node]]]
"""From prefixes, and a chance below which nothing matters, to all that is one piece longer."""


def likeliest_words(
    root: Node, expand: Expand[Node], answer: str, least: float = 0.0
) -> dict[str, float]:
    """With their probs. It stops once nothing can pass the tenth, or `answer`, or `least`.

    Those two only save time: whatever they cut off would have been ranked below the answer.
    """
    found: dict[str, float] = {}
    queue, spent = [BeamEntry(1.0, root, None)], 0
    while queue and spent < _MOST_EXPANSIONS:
        batch = [step for step in queue[:TOP] if step.chance * _BEHIND >= queue[0].chance]
        queue, spent = queue[len(batch) :], spent + len(batch)
        for step in expand(batch, least):
            if step.word is None:
                queue.append(step)
            else:
                found[step.word] = found.get(step.word, 0) + step.chance
        best = heapq.nlargest(TOP, found.values())
        least = max(least, found.get(answer, 0), best[-1] if len(best) == TOP else 0)
        queue = sorted((one for one in queue if one.chance > least), key=lambda one: -one.chance)
    return found
