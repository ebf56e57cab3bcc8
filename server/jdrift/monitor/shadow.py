"""Scores what serves, and the adapters that it is compared with, on a window of saved code."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Route, Routing
from jdrift.models.adapters.adapter import Adapter
from jdrift.monitor.compared_adapters import Replaced, fitting_adapter, replaced_adapter
from jdrift.monitor.signals import Outcome, Score, Setup, Trial
from jdrift.monitor.windows import Window, known_java
from jdrift.scoring import probes
from jdrift.scoring.places import SpanKind

# A key waits for at most this many tokens to be prefilled.
_TOKENS_A_STEP = 16


class ShadowScorer(Protocol):
    """Scores saved code where the model runs: on this machine, or on a team's host."""

    def score_window(
        self, window: Window, is_on_trial: bool, check_cancelled: CheckCancelled
    ) -> list[Score]:
        """While an adapter `is_on_trial`, the one that it replaced is scored too."""


@dataclass(frozen=True)
class LocalShadowScorer:
    model: OnnxModel
    router: Routing

    def score_window(
        self, window: Window, is_on_trial: bool, check_cancelled: CheckCancelled
    ) -> list[Score]:
        model, route = self.model, self.router.route(window.java, window.path)
        replaced = replaced_adapter(model, window.java, window.path, route) if is_on_trial else None
        return score_window(
            model.scratch(), window, route, time.time(), replaced, check_cancelled, _TOKENS_A_STEP
        )


def score_window(
    model: OnnxModel,
    window: Window,
    route: Route,
    scored_at: float,
    replaced: Replaced | None = None,
    check_cancelled: CheckCancelled = never_cancelled,
    step: int | None = None,
) -> list[Score]:
    """A score for each span of the window. A pass can be cancelled after every `step` tokens."""

    @cache
    def outcomes(adapter: Adapter | None) -> list[Outcome]:
        scores = probes.score(model, window.probe, adapter, check_cancelled, step)
        return [Outcome(one.is_right, one.nll) for one in scores]

    served = outcomes(route.adapter)
    fitting = fitting_adapter(model, window.java, route) if window.idioms else None
    compared = fitting if fitting != route.adapter else None
    known = known_java(model.format, window.java, route)
    return [
        Score(
            time=scored_at,
            workspace=window.workspace,
            module=window.module,
            file=window.file,
            setup=Setup.of(window.java, model.manifest, route),
            site="",
            model=model.manifest.name,
            adapter=route.adapter.name if route.adapter else "",
            exact=bool(served[at].exact),
            log_loss=served[at].log_loss,
            marks=(place.name,) if place.name else (),
            is_novel=window.is_novel(place, known),
            kind=place.kind.value,
            module_name=window.module_name,
            built_in=outcomes(compared)[at] if compared and place.kind == SpanKind.IDIOM else None,
            trial=replaced and Trial(replaced.by, outcomes(replaced.adapter)[at]),
        )
        for at, place in enumerate(window.places)
    ]
