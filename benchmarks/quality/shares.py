"""Shares of cases, and the differences in them between servers, with intervals."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from jdrift_eval.bench.results import Prediction
from jdrift_eval.report.tables import interval_text, percent
from jdrift_training.bootstrap import Scores, interval

Measure = Callable[[Prediction], bool | None]
"""None for a case that does not count."""
Cluster = Callable[[Prediction], str]
"""Names the cases that are resampled together, since they are alike."""


def by_project(one: Prediction) -> str:
    return one.case.repository


def by_file(one: Prediction) -> str:
    return f"{one.case.repository}/{one.case.path}"


def scores(predictions: Sequence[Prediction], measure: Measure, cluster: Cluster) -> Scores:
    return [(cluster(one), score) for one in predictions if (score := measure(one)) is not None]


def share_text(predictions: Sequence[Prediction], measure: Measure) -> str:
    counted = [score for score in map(measure, predictions) if score is not None]
    return f"{percent(fmean(counted))} ({sum(counted)}/{len(counted)})" if counted else "-"


def difference(
    new: Sequence[Prediction],
    old: Sequence[Prediction],
    measure: Measure,
    clusters: Mapping[str, Cluster],
) -> dict[str, str]:
    """In points. One resample serves both sides, which pairs them."""
    sides = [[score for score in map(measure, side) if score is not None] for side in (new, old)]
    points = f"{100 * (fmean(sides[0]) - fmean(sides[1])):+.1f}" if all(sides) else "-"
    return {"difference": points} | {
        f"95%, by {name}": interval_text(
            interval(scores(new, measure, cluster), scores(old, measure, cluster)), "+"
        )
        for name, cluster in clusters.items()
    }
