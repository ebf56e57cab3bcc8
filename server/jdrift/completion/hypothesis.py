"""The tree of what may be written at a site, as the search sees it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from jdrift.java.sites import Site
from jdrift.models.prompt import Query


@dataclass(frozen=True, order=True)
class Hypothesis:
    """Holds tokens and no model state: each state's cache takes tens of megabytes."""

    nll: float
    """Negative log-probability, given what the user has typed."""
    query: Query = field(compare=False)
    healing_prefixes: tuple[bytes, ...] = field(default=(), compare=False)
    """The spellings of the healing prefix that is still to be written."""
    earlier: str = ""
    """What earlier answers wrote."""
    length: int = 0
    """The tokens written past the cursor, in all answers."""
    tokens: tuple[int, ...] = ()
    answer: bytes = b""
    ended: bool = False
    parent: "Hypothesis | None" = field(default=None, compare=False, repr=False)

    @cached_property
    def text(self) -> str:
        """All that lies past the cursor."""
        return self.earlier + self.query.read_answer(self.answer)

    @property
    def is_healed(self) -> bool:
        return self.ended or bool(self.text[len(self.earlier) :].strip())

    def back_to_the_root(self) -> Iterator["Hypothesis"]:
        hypothesis: Hypothesis | None = self
        while hypothesis:
            yield hypothesis
            hypothesis = hypothesis.parent


class Decoder(Protocol):
    site: Site
    steps: int

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        """Asks what follows the cursor, or what follows an answer that has ended."""

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The best way on, and then the others."""
