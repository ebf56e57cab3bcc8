"""Intervals from resampling whole repositories, since cases in one are not independent."""

from collections.abc import Sequence

import numpy as np

MIN_REPOSITORIES = 5
_RESAMPLES = 4000

Scores = Sequence[tuple[str, float]]
"""Each case's repository and score."""
Interval = tuple[float, float]


def interval(scores: Scores, minus: Scores | None = None) -> Interval | None:
    """95%, for a mean or a difference of two. None with too few repositories on either side."""
    sides = [scores] if minus is None else [scores, minus]
    names = [{name for name, _ in side} for side in sides]
    if min(map(len, names)) < MIN_REPOSITORIES:
        return None
    # One draw serves both sides, because a repository may have modules on both.
    index = {name: at for at, name in enumerate(sorted(set().union(*names)))}
    size = len(index)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    estimates = np.zeros(_RESAMPLES)
    for sign, side in zip((1, -1), sides, strict=False):
        rows = [index[name] for name, _ in side]
        totals = draws @ np.bincount(rows, [score for _, score in side], size)
        counts = draws @ np.bincount(rows, minlength=size)
        estimates += sign * totals / np.where(counts, counts, np.nan)
    low, high = np.nanpercentile(estimates, [2.5, 97.5]).tolist()
    return low, high
