"""What a rule proposes, and how likely each proposal is once some of it is typed."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from jdrift.completion.derived.matching import rest_of
from jdrift.java.lexer import words

Facts = Mapping[str, float]
Odds = dict[str, dict[str, float]]
"""For each kind of option its `odds`, and what each fact multiplies them by."""

ODDS_FILE = Path(__file__).with_name("odds.json")
# For kinds that the fit does not see, since its projects lack them. In nine public projects the
# class within a type's name was right 29 times in 85, and a Comparable's own class 7 times in 8.
# The odds of an entity with its id are an estimate.
_UNFITTED_ODDS: Odds = {
    "type_arguments.entity": {"odds": 20.0, "rank": 0.1},
    "type_arguments.named": {"odds": 0.5, "rank": 0.1},
    "type_arguments.self": {"odds": 5.0},
}
_MOST_WEIGHED, _WORTH_EXTENDING = 8, 0.04


class Rule(StrEnum):
    CONSTRUCTOR = "constructor"
    ACCESSOR = "accessor"
    OBJECT_METHOD = "object_method"
    OVERRIDE = "override"
    CASE = "case"
    ARGUMENTS = "arguments"
    RUN = "run"
    FILE_HEADER = "file_header"
    TYPE_ARGUMENTS = "type_arguments"
    LOGGER = "logger"
    NAME = "name"
    LISTED_NAME = "listed_name"
    """At a place where no name can stand but those that are known."""


class Derived(NamedTuple):
    text: str
    """To insert at the cursor, with LF line ends and the file's indentation."""
    rule: Rule
    probability: float
    """That the user wants this text. Those of one request sum to at most 1."""
    imports: tuple[str, ...] = ()
    is_finished: bool = True
    """False for a call that is left open, and for a name whose parameters are proposed too."""

    def followed_by(self, other: "Derived") -> "Derived":
        probability, imports = self.probability * other.probability, self.imports + other.imports
        return Derived(self.text + other.text, self.rule, probability, imports)


class RuleOption(NamedTuple):
    kind: str
    """A rule, a dot, and what it writes."""
    text: str
    facts: Facts = MappingProxyType({})
    imports: tuple[str, ...] = ()
    sequels: Callable[[], list["RuleOption"]] = list
    """What may follow it."""

    @property
    def odds(self) -> float:
        """Against something that no rule proposes."""
        table = shipped_odds().get(self.kind, {})
        factors = (table.get(fact, 1.0) ** value for fact, value in self.facts.items() if value)
        return math.prod(factors, start=table.get("odds", 1.0))

    def continued(self, text: str | None = None, **facts: float) -> "RuleOption":
        return self._replace(
            text=self.text if text is None else text, facts={**self.facts, **facts}
        )


@cache
def shipped_odds() -> Odds:
    odds: Odds = json.loads(ODDS_FILE.read_text("utf-8"))
    return _UNFITTED_ODDS | odds


def continuing(typed: str, options: Iterable[RuleOption]) -> list[RuleOption]:
    """The rest of those that begin with what is typed."""
    count = len(words(typed))
    rests = ((one, rest_of(one.text, typed)) for one in options)
    return [
        one.continued(rest, begun=count > 0, well_begun=count > 1)
        for one, rest in rests
        if rest is not None
    ]


def weighed(options: list[RuleOption]) -> list[Derived]:
    """They exclude one another. Each keeps the probability that its sequels leave."""
    ranked = sorted(((one.odds, one) for one in options), key=lambda pair: -pair[0])
    total, found = 1 + sum(odds for odds, _ in ranked), list[Derived]()
    for odds, one in ranked[:_MOST_WEIGHED]:
        part = Derived(one.text, Rule(one.kind.partition(".")[0]), odds / total, one.imports)
        further = weighed(one.sequels()) if part.probability > _WORTH_EXTENDING else []
        found += map(part.followed_by, further)
        found.append(
            part._replace(
                probability=part.probability * (1 - sum(one.probability for one in further))
            )
        )
    return found
