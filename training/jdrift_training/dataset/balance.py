"""The study's Algorithm 1: a sample of methods that is as hard as the whole dataset."""

import random

import numpy as np
from numpy.typing import NDArray

from jdrift_training.dataset.complexity import Measures

MARGIN = 0.05
_STEPS = 5000
_SIZES = 10
# A side on which this many draws find no method to swap is taken to have none.
_DRAWS = 300


def sample_sizes(largest: int) -> range:
    """5,000, 4,500 and so on to 500."""
    return range(largest, 0, -max(1, largest // _SIZES))


def smallest_sample(largest: int) -> int:
    return min(sample_sizes(largest), default=0)


def balanced_sample(
    measures: Measures, reference: NDArray[np.float64], largest: int, chance: random.Random
) -> list[int] | None:
    """The rows of the largest sample that converges, if any does."""
    sizes = (size for size in sample_sizes(largest) if size <= len(measures))
    return next(
        filter(None, (_converge(measures, reference, size, chance) for size in sizes)), None
    )


def _converge(
    measures: Measures, reference: NDArray[np.float64], size: int, chance: random.Random
) -> list[int] | None:
    # How far each method's total lies above the reference. It is zero where it has no such mask.
    excess = measures[:, 0] - reference * measures[:, 1]
    rows = chance.sample(range(len(measures)), len(measures))
    inside, outside = rows[:size], rows[size:]
    sums = measures[inside].sum(axis=0)

    def error(metric: int) -> float:
        """Zero within the margin."""
        mean = sums[0, metric] / max(sums[1, metric], 1)
        gap = float(mean - reference[metric])
        return gap if abs(gap) > MARGIN * reference[metric] else 0.0

    def draw(side: list[int], metric: int, sign: float) -> int | None:
        places = (chance.randrange(len(side)) for _ in range(_DRAWS if side else 0))
        return next((at for at in places if excess[side[at], metric] * sign > 0), None)

    for _ in range(_STEPS):
        met, swapped = True, False
        for metric in range(len(reference)):
            if gap := error(metric):
                met = False
                leaving, coming = draw(inside, metric, gap), draw(outside, metric, -gap)
                if leaving is not None and coming is not None:
                    sums += measures[outside[coming]] - measures[inside[leaving]]
                    inside[leaving], outside[coming] = outside[coming], inside[leaving]
                    swapped = True
        if met:
            return sorted(inside)
        if not swapped:
            break
    return None
