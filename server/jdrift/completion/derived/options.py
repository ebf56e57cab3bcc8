"""What a rule proposes, and how likely each proposal is once some of it is typed."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from jdrift.completion.derived.matching import rest_of
from jdrift.completion.derived.odds import ODDS
from jdrift.java.lexer import words

Facts = Mapping[str, float]
"""Each is true, false, or a share from 0 to 1."""


class Rule(StrEnum):
    CONSTRUCTOR = "constructor"
    ACCESSOR = "accessor"
    OBJECT_METHOD = "object_method"
    OVERRIDE = "override"
    CASE = "case"
    ARGUMENTS = "arguments"
    RUN = "run"
    FILE_HEADER = "file_header"
    LOGGER = "logger"


class Derived(NamedTuple):
    text: str
    """To insert at the cursor, with LF line ends and the file's indentation."""
    rule: Rule
    share: float
    """The probability that it is what the user wants. Those of one request sum to at most 1."""
    imports: tuple[str, ...] = ()

    def followed_by(self, other: "Derived") -> "Derived":
        share, imports = self.share * other.share, self.imports + other.imports
        return Derived(self.text + other.text, self.rule, share, imports)


class Option(NamedTuple):
    kind: str
    """A table of ODDS: a rule, a dot, and what it writes."""
    text: str
    facts: Facts = MappingProxyType({})
    imports: tuple[str, ...] = ()

    @property
    def odds(self) -> float:
        """Against something that no rule proposes."""
        table = ODDS[self.kind]
        factors = (table.get(fact, 1.0) ** value for fact, value in self.facts.items() if value)
        return math.prod(factors, start=table["odds"])

    def continued(self, text: str | None = None, **facts: float) -> "Option":
        return self._replace(
            text=self.text if text is None else text, facts={**self.facts, **facts}
        )


def continuing(typed: str, options: Iterable[Option]) -> list[Option]:
    """The rest of those that begin with what is typed."""
    count = len(words(typed))
    rests = ((one, rest_of(one.text, typed)) for one in options)
    return [
        one.continued(rest, begun=count > 0, well_begun=count > 1)
        for one, rest in rests
        if rest is not None
    ]


def weighed(options: list[Option]) -> list[Derived]:
    """They exclude one another. The likeliest first."""
    odds = [one.odds for one in options]
    total = 1 + sum(odds)
    found = (
        Derived(one.text, Rule(one.kind.partition(".")[0]), own / total, one.imports)
        for one, own in zip(options, odds, strict=True)
    )
    return sorted(found, key=lambda one: -one.share)
