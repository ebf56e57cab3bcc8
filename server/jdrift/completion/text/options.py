"""How likely each text is that a rule for strings or Javadoc proposes."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from jdrift.completion.derived.options import Odds, RuleOption

TEXT_ODDS_FILE = Path(__file__).parents[1] / "text_odds.json"
"""`python -m benchmarks.quality.texts FOLDER... --fit` writes it."""
_MOST, _LEAST_PROBABILITY = 6, 0.02


def likeliest(
    options: Sequence[RuleOption], table: Odds | None = None
) -> list[tuple[RuleOption, float]]:
    """Each with its probability, the best first. They exclude one another, and all may be wrong."""
    odds = [_odds_of(one, (table or _shipped_odds()).get(one.kind, {})) for one in options]
    total = 1 + sum(odds)
    ranked = sorted(zip(options, odds, strict=True), key=lambda pair: -pair[1])[:_MOST]
    return [(one, own / total) for one, own in ranked if own / total >= _LEAST_PROBABILITY]


def _odds_of(option: RuleOption, table: Mapping[str, float]) -> float:
    factors = (table.get(fact, 1.0) ** value for fact, value in option.facts.items())
    return math.prod(factors, start=table.get("odds", 1.0))


@cache
def _shipped_odds() -> Odds:
    odds: Odds = json.loads(TEXT_ODDS_FILE.read_text("utf-8"))
    return odds
