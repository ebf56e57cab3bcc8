"""The last step of a request: which options to show, and how much of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from jdrift.completion.config import DECODING
from jdrift.completion.request import Choice, Option

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")
ALTERNATIVES = 3
# An alternative is at least a twentieth as likely as the best, in nats.
MARGIN = 3.0
_LEAST_CHANCE_OF_A_BEGINNING = 0.2
# To read a suggestion and accept it takes as long as to type this many characters.
_COST_OF_ACCEPTING = 2.5
# A finished statement needs no second look.
_WORTH_OF_AN_END = 1.5


@dataclass(frozen=True)
class Ranker:
    """Logistic regression, from an option's features to the chance that it is wholly right."""

    weights: Mapping[str, float]

    def chances(self, options: Sequence[Option]) -> list[float]:
        logits = [
            sum(self.weights.get(name, 0) * value for name, value in one.features.items())
            for one in options
        ]
        return list(np.exp(-np.logaddexp(0, -np.array(logits))))

    def manual(self, options: Sequence[Option]) -> list[Choice]:
        """The likeliest that finish the site, or else the best beginning."""
        if not (whole := [one for one in options if one.is_whole]):
            return self.automatic(options, _LEAST_CHANCE_OF_A_BEGINNING)
        sound = [one.ending * np.exp(-DECODING.warning_nll * one.has_warnings) for one in whole]
        worth = np.multiply(self.chances(whole), sound)
        scored = sorted(zip(worth, whole, strict=True), key=lambda pair: -pair[0])
        close = (one for chance, one in scored if chance >= scored[0][0] * np.exp(-MARGIN))
        return [one.choice for one in close][:ALTERNATIVES]

    def automatic(self, options: Sequence[Option], cut_off: float) -> list[Choice]:
        """The option that is expected to save the most, with what may be accepted after it."""
        sound = [one for one in options if not one.has_warnings and _is_worth_showing(one)]
        likely = [
            pair for pair in zip(sound, self.chances(sound), strict=True) if pair[1] >= cut_off
        ]
        later: dict[tuple[str, ...], float] = {}

        def saving(one: Option, chance: float, accepted: tuple[str, ...]) -> float:
            characters: float = sum(map(len, one.words[len(accepted) :]))
            characters += _WORTH_OF_AN_END * (one.words[-1] == ";")
            return chance * (characters - _COST_OF_ACCEPTING) + later[one.words]

        for one, chance in sorted(likely, key=lambda pair: -len(pair[0].words)):
            sequels = (
                saving(other, min(chance, odds), one.words)
                for other, odds in likely
                if len(other.words) > len(one.words) and other.words[: len(one.words)] == one.words
            )
            later[one.words] = max([0, *sequels])
        best = max(likely, key=lambda pair: saving(pair[0], pair[1], ()), default=None)
        return [best[0].choice] if best else []


def _is_worth_showing(one: Option) -> bool:
    """One letter saves nothing, but a statement's end tells the user that it is whole."""
    return one.is_whole or one.words == (";",) or sum(map(len, one.words)) > 1


@cache
def shipped_ranker() -> Ranker:
    return Ranker(json.loads(WEIGHTS_FILE.read_text("utf-8")))
