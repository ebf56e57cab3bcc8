"""Exact match with repositories as the unit. Versions with too few of them are pooled."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.results import Prediction
from jdrift_training.bootstrap import MIN_REPOSITORIES, Interval, Scores, interval


@dataclass(frozen=True)
class Era:
    model: str
    java: int
    last_java: int
    scenario: Scenario
    n: int
    repositories: int
    exact_match: float
    interval: Interval | None
    difference: float | None
    """From the era that holds the reference version."""
    difference_interval: Interval | None
    test: str = "eras"

    @property
    def versions(self) -> str:
        return f"{self.java}" if self.java == self.last_java else f"{self.java} to {self.last_java}"


def compare_eras(model: str, predictions: list[Prediction], reference: int | None) -> list[Era]:
    """Nothing, if the whole run has too few repositories."""
    groups = pool_versions(predictions, reference)
    home = next((group for group in groups if reference in group), [])

    def scores(group: list[int], scenario: Scenario) -> Scores:
        cell = (p for p in predictions if p.case.java in group and p.case.scenario == scenario)
        return [(one.case.repository, one.is_right) for one in cell]

    eras = []
    for group in groups:
        for scenario in Scenario:
            own, base = scores(group, scenario), scores(home if group != home else [], scenario)
            if own:
                eras.append(
                    Era(
                        model=model,
                        java=group[0],
                        last_java=group[-1],
                        scenario=scenario,
                        n=len(own),
                        repositories=len(dict(own)),
                        exact_match=_mean(own),
                        interval=interval(own),
                        difference=_mean(own) - _mean(base) if base else None,
                        difference_interval=interval(own, base),
                    )
                )
    return eras


def pool_versions(predictions: list[Prediction], reference: int | None) -> list[list[int]]:
    """The reference stands alone if it can, and an era beside it may then stay short."""
    repositories: dict[int, set[str]] = defaultdict(set)
    for one in predictions:
        if one.case.java:
            repositories[one.case.java].add(one.case.repository)
    versions = sorted(repositories)
    if len(set().union(*repositories.values())) < MIN_REPOSITORIES:
        return []
    if not reference or len(repositories[reference]) < MIN_REPOSITORIES:
        return _pooled(versions, repositories)
    at = versions.index(reference)
    sides = versions[:at], [reference], versions[at + 1 :]
    return [era for side in sides for era in _pooled(side, repositories)]


def _pooled(versions: list[int], repositories: dict[int, set[str]]) -> list[list[int]]:
    """From the oldest up. What is left over joins the last era."""
    eras: list[list[int]] = []
    short: list[int] = []
    for java in versions:
        short.append(java)
        if len(set().union(*(repositories[one] for one in short))) >= MIN_REPOSITORIES:
            eras.append(short)
            short = []
    last = eras.pop() + short if eras else short
    return [*eras, last] if last else []


def _mean(scores: Scores) -> float:
    return fmean(score for _, score in scores)
