"""What every kind of model is asked, and what it answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from jdrift_training.nlm.projects import ProjectFile

TOP = 10


class Guess(NamedTuple):
    """How a model fared on one word."""

    rank: int
    """From 1; 0 if it is not among the top ten."""
    bits: float | None


class Guesser(Protocol):
    @property
    def variants(self) -> Sequence[bool]:
        """For each variant of the model, whether it has a cache. One pass judges them all."""

    def guess(self, file: ProjectFile, count: int) -> Iterator[Sequence[Guess]]:
        """For each of the first `count` words, each variant's, from the words before it alone."""


def rank_of(chance: float, others: Iterable[float]) -> int:
    """The rank of a probability among others, or 0 outside the top ten. It loses a tie."""
    rank = 1 + sum(other >= chance for other in others)
    return rank if chance > 0 and rank <= TOP else 0
