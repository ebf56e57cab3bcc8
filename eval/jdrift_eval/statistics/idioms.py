"""Exact match at idioms, by version and by feature, with repositories as the unit."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.summary import by_cell
from jdrift_training.bootstrap import Interval, interval


@dataclass(frozen=True)
class IdiomScore:
    model: str
    java: int | None
    """None in a feature's row, which covers every version."""
    scenario: Scenario
    feature: str | None
    """None in a version's row."""
    n: int
    repositories: int
    exact_match: float
    interval: Interval | None
    whole_match: float
    difference: float | None
    """From the first run, on the cases that they share."""
    difference_interval: Interval | None
    test: str = "idioms"


def compare_idioms(
    model: str, predictions: list[Prediction], first: list[Prediction]
) -> list[IdiomScore]:
    """Each version, and then each feature, the commonest first."""
    was_right = {one.case.id: one.is_right for one in first}
    idioms = [one for one in predictions if one.case.feature]
    features = defaultdict(list)
    for one in idioms:
        features[one.case.feature].append(one)

    def score(cell: list[Prediction], java: int | None, feature: str | None) -> IdiomScore:
        shared = (one for one in cell if one.case.id in was_right)
        changes = [(one.case.repository, one.is_right - was_right[one.case.id]) for one in shared]
        return IdiomScore(
            model=model,
            java=java,
            scenario=cell[0].case.scenario,
            feature=feature,
            n=len(cell),
            repositories=len({one.case.repository for one in cell}),
            exact_match=fmean(one.is_right for one in cell),
            interval=interval([(one.case.repository, one.is_right) for one in cell]),
            whole_match=fmean(one.is_whole for one in cell),
            difference=fmean(change for _, change in changes) if changes else None,
            difference_interval=interval(changes),
        )

    commonest = sorted(features, key=lambda name: (-len(features[name]), name))
    return [
        *(score(cell, cell[0].case.java, None) for cell in by_cell(idioms)),
        *(score(features[name], None, name) for name in commonest),
    ]
