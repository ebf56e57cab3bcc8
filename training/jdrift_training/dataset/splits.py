"""Decides which methods are for training, for evaluation and for testing."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jdrift_training.dataset.balance import balanced_sample, smallest_sample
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

    @property
    def unused(self) -> int:
        """In a test repository, but not in its balanced sample."""
        return int((~np.any(list(self.parts.values()), axis=0)).sum()) - self.near_duplicates


def split(methods: Methods, settings: Settings) -> Split:
    if settings.split_by == SplitBy.METHOD:
        test, status = _test_sets(methods, np.ones(len(methods), np.bool_), settings)
        rest = random.Random(settings.seed)
        tenth = np.array([not rest.randrange(_EVALUATION_ONE_IN) for _ in methods], np.bool_)
        return Split(_parts(~test & ~tenth, ~test & tenth, test), status)

    test, status = _test_sets(methods, _every_other_repository(methods), settings)
    test_side = np.isin(methods["repository"], methods["repository"][test])
    evaluation = np.zeros(len(methods), np.bool_)
    evaluation[~test_side] = _for_evaluation(
        methods[~test_side], is_all_that_is_held_out=not settings.test_methods
    )
    near = methods["near"]
    copies = ~test_side & near_any(near, near[test])
    evaluation &= ~copies
    train = ~test_side & ~evaluation
    copies |= train & near_any(near, near[evaluation])
    return Split(_parts(train & ~copies, evaluation, test), status, int(copies.sum()))


def _parts(*choices: Choice) -> dict[Part, Choice]:
    return dict(zip(Part, choices, strict=True))


def _by_main_version(methods: Methods) -> dict[int, dict[int, int]]:
    """Each repository's count of methods at its commonest level. Their ids are seeded hashes."""
    counts = Counter(zip(methods["repository"].tolist(), methods["java"].tolist(), strict=True))
    ranked = sorted(counts, key=lambda key: (key[0], counts[key], -key[1]))
    groups: dict[int, dict[int, int]] = defaultdict(dict)
    for repository, java in dict(ranked).items():
        groups[java][repository] = counts[repository, java]
    return groups


def _every_other_repository(methods: Methods) -> Choice:
    return _in(
        methods, [one for group in _by_main_version(methods).values() for one in [*group][::2]]
    )


def _for_evaluation(methods: Methods, is_all_that_is_held_out: bool) -> Choice:
    spared: list[int] = []
    sharing: list[int] = []
    for sizes in _by_main_version(methods).values():
        if len(sizes) < _REPOSITORIES_TO_SPARE_ONE:
            sharing += sizes
        else:
            tenth = sum(sizes.values()) / _EVALUATION_ONE_IN
            spared.append(min((abs(size - tenth), one) for one, size in sizes.items())[1])
    if is_all_that_is_held_out:
        tenth_of_files = _files_with_a_tenth(methods)
    else:
        tenth_of_files = methods["file"] % _EVALUATION_ONE_IN == 0
    return np.asarray(_in(methods, spared) | (_in(methods, sharing) & tenth_of_files))


def _files_with_a_tenth(methods: Methods) -> Choice:
    """Of each version's methods. In a small project, every tenth file may hold far fewer."""
    chosen = np.zeros(len(methods), np.bool_)
    for java in np.unique(methods["java"]):
        own = methods["java"] == java
        files = np.sort(methods["file"][own])  # hashes, so the same files come first next time
        chosen |= own & (methods["file"] <= files[len(files) // _EVALUATION_ONE_IN])
    return chosen


def _in(methods: Methods, repositories: list[int]) -> Choice:
    return np.isin(methods["repository"], np.array(repositories, np.uint64))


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
        is_small = len(pool) < smallest_sample(settings.test_methods)
        status[java] = "balanced" if sample else "too small" if is_small else "did not converge"
    return test, status
