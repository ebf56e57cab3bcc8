"""The tree of what may be written at a site, as the search sees it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, Protocol

from jdrift.java.sites import Site
from jdrift.models.prompt import Query


class Evidence(NamedTuple):
    """What decoding has found out about a text."""

    nll: float
    worst_nll: float = 0.0
    """The NLL of its least likely token."""
    tokens: int = 0
    type_fit: float = 0.0
    """The log of what the constraints multiplied its probability by."""
    cache_votes: float = 0.0
    cache_misses: int = 0
    is_forced: bool = False
    """The text begins with a forced prefix, for which no model was asked."""
    is_suspect: bool = False
    """The model went on from this text into something that failed a check."""


@dataclass(frozen=True, order=True)
class Hypothesis:
    """One path of the search. It holds only tokens, since a KV cache takes tens of megabytes."""

    nll: float
    """Negative log-probability, given what the user has typed."""
    query: Query = field(compare=False)
    healing_prefixes: tuple[bytes, ...] = field(default=(), compare=False)
    """The spellings of the healing prefix that is still to be written."""
    earlier: str = ""
    """The text of earlier answers, where the model was asked again to go on."""
    length: int = 0
    """The tokens written past the cursor, in all answers."""
    tokens: tuple[int, ...] = ()
    answer: bytes = b""
    ended: bool = False
    parent: "Hypothesis | None" = field(default=None, compare=False, repr=False)
    weight: float = field(default=1.0, compare=False)
    vote: float = field(default=0.0, compare=False)
    """The constraints' factor for the last token, and the project cache's probability of it."""
    is_forced: bool = field(default=False, compare=False)

    @classmethod
    def at(cls, query: Query) -> "Hypothesis":
        return cls(0.0, query, () if b"" in query.healing_prefixes else query.healing_prefixes)

    def extended(self, token: int, spelling: bytes, nll: float) -> "Hypothesis":
        prefixes, answer, length = self.healing_prefixes, self.answer, self.length
        if (done := next(filter(spelling.startswith, prefixes or (b"",)), None)) is not None:
            prefixes, answer, length = (), answer + spelling[len(done) :], length + bool(spelling)
        else:
            prefixes = tuple(one[len(spelling) :] for one in prefixes if one.startswith(spelling))
        tokens = (*self.tokens, token)
        return Hypothesis(
            self.nll + nll,
            self.query,
            prefixes,
            self.earlier,
            length,
            tokens,
            answer,
            not spelling,
            self,
        )

    @cached_property
    def text(self) -> str:
        """All that lies past the cursor."""
        return self.earlier + self.query.read_answer(self.answer)

    @property
    def is_healed(self) -> bool:
        return self.ended or bool(self.text[len(self.earlier) :].strip())

    def evidence(self, ruled_out: float = 0.0) -> Evidence:
        """`ruled_out` is the log of the probability that violations have left over."""
        steps = [(one, one.parent) for one in self.back_to_the_root() if one.parent]
        written = [one for one, parent in steps if one.length > parent.length]
        return Evidence(
            self.nll + ruled_out,
            max((one.nll - parent.nll for one, parent in steps), default=0),
            len(written),
            sum(math.log(one.weight) for one in written),
            sum(one.vote for one in written),
            sum(not one.vote for one in written),
            any(one.is_forced for one in self.back_to_the_root()),
        )

    def as_far_as(self, length: int) -> "Hypothesis":
        """The first ancestor whose text has at least this length."""
        return [self, *takewhile(lambda step: len(step.text) >= length, self.back_to_the_root())][
            -1
        ]

    def rewritten(self, kept: str, replacement: str) -> "Hypothesis":
        """As likely as this one, but with other text after a beginning of it."""
        earlier = (step for step in self.back_to_the_root() if len(step.text) <= len(kept))
        text = kept + replacement
        parent = next(earlier, None)
        return replace(self, earlier=text, answer=b"", ended=False, parent=parent)

    def back_to_the_root(self) -> Iterator["Hypothesis"]:
        hypothesis: Hypothesis | None = self
        while hypothesis:
            yield hypothesis
            hypothesis = hypothesis.parent


class Decoder(Protocol):
    @property
    def site(self) -> Site: ...

    @property
    def steps(self) -> int:
        """The number of steps that the decoder has taken."""

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        """Asks what follows the cursor, or what follows an answer that has ended."""

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The ways to go on, the best first. The list is empty at a dead end."""
