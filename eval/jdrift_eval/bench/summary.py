"""A run's figures, for each version and scenario."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

import numpy as np
from scipy.stats import binomtest

from jdrift.scoring.masking import Scenario
from jdrift.scoring.match import begins_answer, exact_match, study_match
from jdrift_eval.bench.results import Mode, Prediction, Run
from jdrift_eval.bench.sampling import cell_of
from jdrift_eval.bench.similarity import Ngrams, crystal_bleu, edit_similarity, trivial_ngrams


@dataclass(frozen=True)
class FeatureSummary:
    feature: str
    n: int
    exact_match: float
    whole_match: float


@dataclass(frozen=True)
class CellSummary:
    java: int | None
    scenario: Scenario
    n: int
    repositories: int
    exact_match: float
    exact_match_low: float
    exact_match_high: float
    """Wilson's 95% interval, which takes cases to be independent."""
    whole_match: float
    """The share that got all the hidden text. Only at an idiom does less count as a match."""
    features: list[FeatureSummary]
    """Of idioms, the commonest first."""
    study_match: float
    crystal_bleu: float
    edit_similarity: float
    too_new: float | None
    shown: float | None
    """The share of automatic requests that got a suggestion."""
    shown_right: float | None
    """The share of those suggestions that were the answer, or its beginning."""
    shown_whole: float | None
    """The share of automatic requests that got the whole answer."""
    ms_p50: float
    ms_p95: float
    model: str
    mode: Mode
    results: str


def by_cell(predictions: list[Prediction]) -> list[list[Prediction]]:
    ordered = sorted(predictions, key=lambda one: cell_of(one.case))
    return [list(cell) for _, cell in groupby(ordered, lambda one: cell_of(one.case))]


def summarise(run: Run) -> list[CellSummary]:
    trivial = trivial_ngrams(one.case for one in run.predictions)
    return [_summary(run, cell, trivial) for cell in by_cell(run.predictions)]


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


def _summary(run: Run, cell: list[Prediction], trivial: Ngrams) -> CellSummary:
    right = sum(one.is_right for one in cell)
    low, high = wilson_interval(right, len(cell))
    pairs = [(one.text, one.case.answer) for one in cell]
    unasked = [(one.unasked, one.case.answer) for one in cell if one.unasked is not None]
    p50, p95 = np.percentile([one.ms for one in cell], [50, 95]).round(1).tolist()
    return CellSummary(
        java=cell[0].case.java,
        scenario=cell[0].case.scenario,
        n=len(cell),
        repositories=len({one.case.repository for one in cell} - {""}),
        exact_match=right / len(cell),
        exact_match_low=low,
        exact_match_high=high,
        whole_match=fmean(one.is_whole for one in cell),
        features=_features(cell),
        study_match=fmean(study_match(*pair) for pair in pairs),
        crystal_bleu=fmean(crystal_bleu(*pair, trivial) for pair in pairs),
        edit_similarity=fmean(edit_similarity(*pair) for pair in pairs),
        too_new=_share(one.too_new for one in cell if one.too_new is not None),
        shown=_share(bool(text) for text, _ in unasked),
        shown_right=_share(begins_answer(*pair) for pair in unasked if pair[0]),
        shown_whole=_share(exact_match(*pair) for pair in unasked),
        ms_p50=p50,
        ms_p95=p95,
        model=run.header.model,
        mode=run.header.mode,
        results=str(run.path),
    )


def _features(cell: list[Prediction]) -> list[FeatureSummary]:
    def summary(name: str) -> FeatureSummary:
        own = [one for one in cell if one.case.feature == name]
        right, whole = fmean(one.is_right for one in own), fmean(one.is_whole for one in own)
        return FeatureSummary(name, len(own), right, whole)

    names = {one.case.feature for one in cell} - {""}
    return sorted(map(summary, names), key=lambda one: (-one.n, one.feature))


def _share(verdicts: Iterable[bool]) -> float | None:
    every = list(verdicts)
    return fmean(every) if every else None
