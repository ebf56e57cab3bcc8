"""The last step of a request: which options to show, and how much of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from jdrift.completion.config import DECODING
from jdrift.completion.key_costs import KEYS_TO_ACCEPT, words_to_accept
from jdrift.completion.request import Choice, Option

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")
ALTERNATIVES = 3
# An alternative is at least a twentieth as likely as the best, in nats.
MARGIN = 3.0
_LEAST_CHANCE_OF_A_BEGINNING = 0.2
# The user has to find where a suggestion goes wrong, so an end with little hope is left off.
_KEYS_FOR_A_WRONG_WORD = 0.15


@dataclass(frozen=True)
class Ranker:
    weights: Mapping[str, float]
    """A logistic regression, from an option's features to the chance that it is wholly right."""
    saved_anyway: float = 0.0
    """The share of a text's keys that later suggestions would save, if this one were not shown."""

    def chances(self, options: Sequence[Option]) -> list[float]:
        logits = [
            sum(self.weights.get(name, 0) * value for name, value in one.features.items())
            for one in options
        ]
        return list(np.exp(-np.logaddexp(0, -np.array(logits))))

    def manual(self, options: Sequence[Option]) -> list[Choice]:
        """The likeliest that finish the site, or else the longest likely beginning."""
        if not (whole := [one for one in options if one.is_whole]):
            return self._likely_beginning(options)
        sound = [one.ending * np.exp(-DECODING.warning_nll * one.has_warnings) for one in whole]
        worth = np.multiply(self.chances(whole), sound)
        scored = sorted(zip(worth, whole, strict=True), key=lambda pair: -pair[0])
        close = (one for chance, one in scored if chance >= scored[0][0] * np.exp(-MARGIN))
        return [one.choice for one in close][:ALTERNATIVES]

    def automatic(self, options: Sequence[Option], cut_off: float) -> list[Choice]:
        """The option that is expected to save the most keys beyond the IDE, if it is worth reading.

        At a cut-off of 0.5 it has to save what reading it costs, and at a higher one more.
        """
        sound = [one for one in options if not one.has_warnings]
        rated = list(zip(sound, self.chances(sound), strict=True))
        worth = [self._saving(one, rated) / one.keys_to_read for one in sound]
        if not sound or max(worth) * (1 - cut_off) < cut_off:
            return []
        return [sound[int(np.argmax(worth))].choice]

    def _saving(self, option: Option, rated: Sequence[tuple[Option, float]]) -> float:
        """The user takes it with one key if it is all right, and else takes its right words."""
        prefixes = sorted(
            (len(one.keys), chance)
            for one, chance in rated
            if one.words == option.words[: len(one.words)]
        )
        lengths, right = zip(*prefixes, strict=True)
        log_chances = np.log(np.minimum.accumulate(right).clip(1e-9))
        whole = float(np.exp(log_chances[-1]))
        keys = [(1 - self.saved_anyway) * one for one in option.keys]
        ends, gains = zip(*words_to_accept(option.choice.text, keys), strict=True)
        # Between two prefixes, the chance falls by the same factor at each character.
        by_word = np.exp(np.interp(ends, lengths, log_chances))
        saving = whole * (sum(keys) - KEYS_TO_ACCEPT) + (by_word - whole) @ gains
        return float(saving - _KEYS_FOR_A_WRONG_WORD * (1 - by_word).sum())

    def _likely_beginning(self, options: Sequence[Option]) -> list[Choice]:
        likely = [
            (chance * len(one.choice.text), one.choice)
            for one, chance in zip(options, self.chances(options), strict=True)
            if chance >= _LEAST_CHANCE_OF_A_BEGINNING and not one.has_warnings
        ]
        return [max(likely, key=lambda pair: pair[0])[1]] if likely else []


@cache
def shipped_ranker() -> Ranker:
    return Ranker(**json.loads(WEIGHTS_FILE.read_text("utf-8")))
