"""Finds a model's cache weight and confidence threshold, by trying each in the real Completer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from jdrift.completion.completer import Aid, Completer, Request
from jdrift.models.interface import Checkpoint, Model, Prompt, State, never_cancelled
from jdrift.models.manifest import Tuning
from jdrift.progress import Progress
from jdrift.scoring.match import begins_answer, exact_match, mcnemar

_WEIGHTS = (0.0, 0.15, 0.4, 0.8)
_THRESHOLDS = (0.25, 0.35, 0.45, 0.55, 0.7, 0.85, 0.95)
# Above the 70% that users should see, since these are few cases.
_WANTED_RIGHT = 0.75
# In cases, so that one or two unlucky ones do not silence a model.
_BENEFIT_OF_THE_DOUBT = 2
# A few cases can show that a threshold is too low, but not that a lower one is safe.
_CASES_TO_LOWER = 100
_SIGNIFICANCE = 0.1


class Trial(NamedTuple):
    request: Request
    answer: str


@dataclass(frozen=True)
class Calibration:
    tuning: Tuning
    cases: int
    shown: float
    shown_right: float | None
    """On the cases that chose the tuning, and so a little flattering."""


def calibrate(
    model: Model, trials: Sequence[Trial], source: str, progress: Progress
) -> Calibration:
    """The default weight stays unless another is clearly better."""
    retuned = _Retuned(model)
    completer = Completer(retuned, without=[Aid.SEARCH])

    def answer(request: Request, **tuning: Any) -> str:
        retuned.manifest = model.manifest.model_copy(update={"tuning": Tuning(**tuning)})
        return completer.complete(request).text

    right: dict[float, list[bool]] = {weight: [] for weight in _WEIGHTS}
    for number, (request, truth) in enumerate(trials, 1):
        progress(f"Weighing the project cache: {number} of {len(trials)}")
        for weight in _WEIGHTS:
            right[weight].append(exact_match(answer(request, cache_weight=weight), truth))
    weight = _best_weight(right)

    completer = Completer(retuned)
    shown: dict[float, list[bool]] = {threshold: [] for threshold in _THRESHOLDS}
    for number, (request, truth) in enumerate(trials, 1):
        progress(f"Finding the confidence threshold: {number} of {len(trials)}")
        for threshold in _THRESHOLDS:
            unasked = replace(request, automatic=True)
            if text := answer(unasked, cache_weight=weight, least_confidence=threshold):
                shown[threshold].append(begins_answer(text, truth))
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
        if threshold >= lowest
        and sum(verdicts) + _BENEFIT_OF_THE_DOUBT >= _WANTED_RIGHT * len(verdicts)
    )
    return min(safe, default=max(shown))


class _Retuned:
    """The same model under another manifest."""

    def __init__(self, model: Model) -> None:
        self.manifest, self.vocabulary, self.device = model.manifest, model.vocabulary, model.device
        self.device_reason, self._model = model.device_reason, model

    def read(self, prompt: Prompt, checkpoint: Checkpoint = never_cancelled) -> State:
        return self._model.read(prompt, checkpoint)
