"""Intervals from resampling whole repositories, since cases in one are not independent."""

from collections.abc import Sequence

import numpy as np

MIN_REPOSITORIES = 5
_RESAMPLES = 4000

Scores = Sequence[tuple[str, float]]
"""Each case's repository and score."""
Ratios = Sequence[tuple[str, float, float]]
"""Each case's repository, part and whole."""
Interval = tuple[float, float]


def interval(scores: Scores, minus: Scores | None = None) -> Interval | None:
    """95%, for a mean or a difference of two. None with too few repositories on either side."""
    sides = [scores] if minus is None else [scores, minus]
    return ratio_interval(*([(name, score, 1) for name, score in side] for side in sides))


def ratio_interval(ratios: Ratios, minus: Ratios | None = None) -> Interval | None:
    """Like `interval`, for the sum of some parts over the sum of their wholes."""
    sides = [ratios] if minus is None else [ratios, minus]
    names = [{name for name, *_ in side} for side in sides]
    if min(map(len, names)) < MIN_REPOSITORIES:
        return None
    # One draw serves both sides, because a repository may have modules on both.
    index = {name: at for at, name in enumerate(sorted(set().union(*names)))}
    size = len(index)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    estimates = np.zeros(_RESAMPLES)
    for sign, side in zip((1, -1), sides, strict=False):
        rows = [index[name] for name, *_ in side]
        totals = draws @ np.bincount(rows, [part for _, part, _ in side], size)
        counts = draws @ np.bincount(rows, [whole for *_, whole in side], size)
        estimates += sign * totals / np.where(counts, counts, np.nan)
    low, high = np.nanpercentile(estimates, [2.5, 97.5]).tolist()
    return low, high
