"""Finds the cache weight and the cut-off that suit a model, by trying each in the Completer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from jdrift.completion.completer import Completer
from jdrift.completion.ranking import shipped_ranker
from jdrift.completion.request import Ablation, Request
from jdrift.inference.interface import Model
from jdrift.java.lexer import words
from jdrift.models.manifest import Tuning
from jdrift.progress import Progress
from jdrift.scoring.match import exact_match, mcnemar

_WEIGHTS = (0.0, 0.15, 0.4, 0.8)
_THRESHOLDS = sorted({0.25, 0.35, 0.45, 0.6, 0.7, 0.85, 0.95, Tuning().least_confidence})
# Users should find that 70% of suggestions begin rightly. The aim is higher, as cases are few.
_WANTED_RIGHT = 0.75
# This many wrong suggestions are overlooked, so that bad luck does not silence a model.
_FORGIVEN_MISSES = 2
# A few cases can show that a threshold is too low, but not that a lower one is safe.
_CASES_TO_LOWER = 100
_SIGNIFICANCE = 0.1


class CalibrationCase(NamedTuple):
    request: Request
    answer: str


@dataclass(frozen=True)
class Calibration:
    tuning: Tuning
    cases: int
    shown: float
    shown_right: float | None
    """The fraction of shown suggestions that began rightly, on the cases that chose the tuning."""


def calibrate(
    model: Model, trials: Sequence[CalibrationCase], source: str, progress: Progress
) -> Calibration:
    """The default weight stays unless another is clearly better."""
    right: dict[float, list[bool]] = {weight: [] for weight in _WEIGHTS}
    completers = {
        w: Completer.local(model, [Ablation.SEARCH], tuning=Tuning(cache_weight=w)) for w in right
    }
    for number, (request, truth) in enumerate(trials, 1):
        progress(f"Weighing the project cache: {number} of {len(trials)}")
        for weight, completer in completers.items():
            right[weight].append(exact_match(completer.complete(request).text, truth))
    weight = _best_weight(right)

    completer = Completer.local(
        model, tuning=Tuning(cache_weight=weight, least_confidence=_THRESHOLDS[0])
    )
    shown: dict[float, list[bool]] = {threshold: [] for threshold in _THRESHOLDS}
    for number, (request, truth) in enumerate(trials, 1):
        progress(f"Finding the cut-off: {number} of {len(trials)}")
        options = completer.complete(replace(request, automatic=True)).options
        for threshold, verdicts in shown.items():
            chosen = shipped_ranker().automatic(options, threshold)
            verdicts += [words(one.text)[:1] == words(truth)[:1] for one in chosen]
    threshold = _lowest_safe_threshold(shown, len(trials))

    verdicts = shown[threshold]
    return Calibration(
        Tuning(cache_weight=weight, least_confidence=threshold, calibrated_on=source),
        cases=len(trials),
        shown=len(verdicts) / len(trials),
        shown_right=sum(verdicts) / len(verdicts) if verdicts else None,
    )


def _best_weight(right: dict[float, list[bool]]) -> float:
    default = Tuning().cache_weight
    best = max(right, key=lambda weight: sum(right[weight]))
    pairs = list(zip(right[best], right[default], strict=True))
    is_better = mcnemar(pairs.count((True, False)), pairs.count((False, True))) < _SIGNIFICANCE
    return best if is_better else default


def _lowest_safe_threshold(shown: dict[float, list[bool]], cases: int) -> float:
    lowest = 0 if cases >= _CASES_TO_LOWER else Tuning().least_confidence
    safe = (
        threshold
        for threshold, verdicts in shown.items()
        if threshold >= lowest and sum(verdicts) + _FORGIVEN_MISSES >= _WANTED_RIGHT * len(verdicts)
    )
    return min(safe, default=max(shown))
