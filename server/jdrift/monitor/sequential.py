"""Tests whether the mean of a stream has fallen. The test stays valid however often it is run.

Each comparison is a normal-mixture confidence sequence (Robbins, 1970) for the difference of two
means, with files as the unit. A change may begin at any time, so several starts share the error.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np
from numpy.typing import NDArray

REFERENCE_SCORES = 2000
FEWEST_SCORES, FEWEST_FILES = 100, 20
_FEWEST_OF_A_KIND = 20
# Each start of a change gets a fraction of the false-alarm probability. Most goes to the start at
# the reference's end, and a little to the starts that are tested while the reference fills.
_EARLY_STARTS = {250: 0.08, 500: 0.08, 1000: 0.08}
_MAIN_FRACTION, _LATER_FRACTION = 0.5, 0.26
_LATER_EVERY = 500
# The change, in standard deviations of one score, that is found soonest: 10 points of exact match.
_LIKELY_CHANGE = 0.2
_LEAST_VARIANCE = 0.01


@dataclass(frozen=True)
class Sample:
    values: NDArray[np.float64]
    files: NDArray[np.intp]
    kinds: NDArray[np.intp]
    """Files and kinds of site are numbered from zero. Means are compared kind by kind."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, part: slice | NDArray[np.bool_]) -> "Sample":
        return Sample(self.values[part], self.files[part], self.kinds[part])

    @property
    def is_enough(self) -> bool:
        files = int(np.count_nonzero(np.bincount(self.files)))
        return len(self) >= FEWEST_SCORES and files >= FEWEST_FILES


@dataclass(frozen=True)
class Drop:
    before: float
    """The reference's mean, for the same mix of kinds."""
    after: float
    margin: float
    is_large: bool
    """Whether the drop would matter, if it proved to be real."""
    reference_scores: int
    start: int
    """The index in the stream of the first score that was compared."""

    @property
    def size(self) -> float:
        return self.before - self.after

    @property
    def interval(self) -> tuple[float, float]:
        return self.size - self.margin, self.size + self.margin

    @property
    def is_certain(self) -> bool:
        return self.size > self.margin


def first_comparison(inherited: int) -> int:
    """The scores that a stream needs before it can be compared with anything."""
    return next(_starts(bool(inherited)))[0] + FEWEST_SCORES


def find_drop(scores: Sample, inherited: int, error: float) -> Drop | None:
    """The clearest drop, or else the one most worth waiting on, or else the tightest comparison.

    The first scores are the reference. Those that are `inherited` are not the stream's own.
    """
    starts = takewhile(lambda pair: inherited + pair[0] < len(scores), _starts(bool(inherited)))
    every = (
        _compare(scores[: min(end, REFERENCE_SCORES)], scores[end:], start, error * fraction)
        for start, fraction in starts
        for end in [inherited + start]
    )
    drops = list(filter(None, every))
    if certain := [drop for drop in drops if drop.is_certain]:
        return max(certain, key=lambda drop: drop.interval[0])
    return min(drops, key=lambda drop: (not drop.is_large, drop.margin), default=None)


def _starts(has_reference: bool) -> Iterator[tuple[int, float]]:
    first = 0 if has_reference else REFERENCE_SCORES
    if not has_reference:
        yield from _EARLY_STARTS.items()
    yield first, (1 - _LATER_FRACTION) if has_reference else _MAIN_FRACTION
    yield from ((first + n * _LATER_EVERY, _LATER_FRACTION / (n * (n + 1))) for n in count(1))


def _compare(reference: Sample, current: Sample, start: int, error: float) -> Drop | None:
    kinds = max(reference.kinds.max(), current.kinds.max()) + 1
    known = np.bincount(reference.kinds, minlength=kinds)
    current = current[known[current.kinds] >= _FEWEST_OF_A_KIND]
    if not (reference.is_enough and current.is_enough):
        return None
    mix = np.bincount(current.kinds, minlength=kinds) / len(current)
    weights = (mix / np.maximum(known, 1))[reference.kinds]
    means = np.bincount(reference.kinds, reference.values, kinds) / np.maximum(known, 1)
    old, new = (side.values - means[side.kinds] for side in (reference, current))

    one_scores = max(float(old.var()), _LEAST_VARIANCE)
    old_variance = max(
        _variance_by_file(weights * old, reference.files), one_scores * float(weights @ weights)
    )
    # A few files may agree by luck, so they are taken to vary at least as the reference's do.
    new_variance = max(
        _variance_by_file((new - new.mean()) / len(new), current.files),
        _variance_by_file(old, reference.files) / len(old) / len(new),
    )
    variance, prior = old_variance + new_variance, _LIKELY_CHANGE**2 * one_scores
    surprise = 2 * math.log(1 / error) + math.log(1 + prior / variance)
    margin = math.sqrt(variance * (1 + variance / prior) * surprise)
    before, after = float(mix @ means), float(current.values.mean())
    return Drop(before, after, margin, before - after >= math.sqrt(prior), len(reference), start)


def _variance_by_file(parts: NDArray[np.float64], files: NDArray[np.intp]) -> float:
    return float(np.square(np.bincount(files, parts)).sum())
