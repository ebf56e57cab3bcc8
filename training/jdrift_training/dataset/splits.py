"""Decides which methods are for training, for evaluation and for testing."""

import random
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jdrift_training.dataset.balance import balanced_sample, sample_sizes
from jdrift_training.dataset.complexity import means
from jdrift_training.dataset.duplicates import near_any
from jdrift_training.dataset.mining import Methods
from jdrift_training.dataset.records import Part, Settings, SplitBy, TestStatus

_EVALUATION_ONE_IN = 10
# With fewer, a whole repository is more than a version's training set can spare.
_REPOSITORIES_TO_SPARE_ONE = 3

Choice = NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    parts: dict[Part, Choice]
    status: dict[int, TestStatus]
    near_duplicates: int = 0


def split(methods: Methods, settings: Settings) -> Split:
    if settings.split_by == SplitBy.METHOD:
        test, status = _test_sets(methods, np.ones(len(methods), np.bool_), settings)
        rest = random.Random(settings.seed)
        tenth = np.array([not rest.randrange(_EVALUATION_ONE_IN) for _ in methods], np.bool_)
        return Split(_parts(~test & ~tenth, ~test & tenth, test), status)

    test_side, evaluation = _sides(methods)
    test, status = _test_sets(methods, test_side, settings)
    near = methods["near"]
    copies = ~test_side & near_any(near, near[test])
    evaluation &= ~copies
    train = ~test_side & ~evaluation
    copies |= train & near_any(near, near[evaluation])
    return Split(_parts(train & ~copies, evaluation, test), status, int(copies.sum()))


def _parts(*choices: Choice) -> dict[Part, Choice]:
    return dict(zip(Part, choices, strict=True))


def _sides(methods: Methods) -> tuple[Choice, Choice]:
    """Half of each version's repositories are for testing. Their ids are seeded hashes."""
    repositories, rows = np.unique(methods["repository"], return_inverse=True)
    sizes = np.zeros((len(repositories), methods["java"].max() + 1), np.int64)
    np.add.at(sizes, (rows, methods["java"]), 1)
    by_main_version = defaultdict(list)
    for repository, java in enumerate(sizes.argmax(axis=1)):
        by_main_version[java].append(repository)

    tested: list[int] = []
    spared: list[int] = []
    sharing: list[int] = []
    for java, group in by_main_version.items():
        tested += group[::2]
        training = group[1::2]
        if len(training) < _REPOSITORIES_TO_SPARE_ONE:
            sharing += training
        else:
            size = sizes[training, java]
            spared.append(training[np.abs(size - size.sum() / _EVALUATION_ONE_IN).argmin()])
    tenth_of_files = np.isin(rows, sharing) & (methods["file"] % _EVALUATION_ONE_IN == 0)
    return np.isin(rows, tested), np.isin(rows, spared) | tenth_of_files


def _test_sets(
    methods: Methods, eligible: Choice, settings: Settings
) -> tuple[Choice, dict[int, TestStatus]]:
    reference = means(methods["measures"])
    test = np.zeros(len(methods), np.bool_)
    status: dict[int, TestStatus] = {}
    for java in np.unique(methods["java"]).tolist():
        pool = np.flatnonzero(eligible & (methods["java"] == java))
        chance = random.Random(f"{settings.seed} {java}")
        sample = balanced_sample(
            methods["measures"][pool], reference, settings.test_methods, chance
        )
        if sample:
            test[pool[sample]] = True
        is_small = len(pool) < sample_sizes(settings.test_methods)[-1]
        status[java] = "balanced" if sample else "too small" if is_small else "did not converge"
    return test, status
