"""The Completer, with its model on a host. Only the scores come from there."""

import math
import time
from collections.abc import Collection, Sequence

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.completion.completer import Completer, OnQuery
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.hypothesis import Decoder
from jdrift.completion.request import Ablation, Request, Suggestion
from jdrift.completion.search import Budget, Judge, Result, search
from jdrift.host.laptop.client import Busy, HostError, Outdated
from jdrift.host.laptop.decoding import RemoteDecoder
from jdrift.host.laptop.gate import Withheld, why_local
from jdrift.host.laptop.model import RemoteModel
from jdrift.host.protocol import Frame
from jdrift.models.adapters.adapter import Adapter

_SWAPS_RIDDEN_OUT = 3
_REMEMBERED_STEPS = 128
# Among alternatives, the host often takes the same steps in another order.
_STEPS_OUT_OF_ORDER = 4
# Whoever presses a key to ask will wait longer than the time budget.
_MANUAL_SECONDS = 3.0
_PATIENCE_SECONDS = (0.25, 0.5, 1, 2, 4, 8)


class HostedCompleter(Completer):
    """Raises HostError if the host fails, and Withheld for text that may not be sent."""

    def __init__(self, model: RemoteModel, without: Collection[Ablation] = ()) -> None:
        super().__init__(model, without, router=model)
        self.remote = model
        self.round_trips = 0
        """In all."""
        self._java: int | None = None
        self._seconds = math.inf
        self._is_again = False
        self._last: tuple[Adapter | None, dict[str, Frame]] = None, {}

    def admit(self, request: Request) -> Request:
        return self.remote.client.gate.clear(request)

    def complete(
        self,
        request: Request,
        check_cancelled: CheckCancelled = never_cancelled,
        on_query: OnQuery = lambda query: None,
    ) -> Suggestion:
        self._java = request.target.java if request.target and self.router else None
        self._seconds = max(request.seconds, 0 if request.automatic else _MANUAL_SECONDS)
        for swaps in range(_SWAPS_RIDDEN_OUT):
            self._is_again = bool(swaps)
            try:
                return super().complete(request, check_cancelled, on_query)
            except Outdated:
                self.remote.refresh(self._seconds + self.remote.client.latency)
        return super().complete(request, check_cancelled, on_query)

    def forget(self) -> None:
        """Makes the next request a cold one."""
        self.remote.forget()
        self._last = None, {}

    def propose(
        self,
        decoder: Decoder,
        judge: Judge,
        budget: Budget,
        forced_prefixes: Sequence[str],
        begun: str,
    ) -> list[Result]:
        assert isinstance(decoder, ModelDecoder)
        adapter, check_cancelled = decoder.adapter, decoder.check_cancelled
        with self.remote.exchange(self._java, adapter, check_cancelled, self._is_again) as exchange:
            if self._last[0] == adapter:  # the keys of one word take much the same steps
                exchange.frames = dict(list(self._last[1].items())[-_REMEMBERED_STEPS:])
            self._last = adapter, exchange.frames
            exchange.budget_seconds = self._seconds
            exchange.patience = _STEPS_OUT_OF_ORDER * (budget.results > 1)
            remote = RemoteDecoder.like(decoder, exchange=exchange, judge=judge, budget=budget)
            try:
                return search(remote, remote, budget, forced_prefixes, begun)
            finally:
                self.round_trips += exchange.round_trips


class MeasuredCompleter(HostedCompleter):
    """A benchmark waits for a busy host, and stops sooner than mix two adapters' results."""

    def __init__(self, model: RemoteModel, without: Collection[Ablation] = ()) -> None:
        super().__init__(model, without)
        self._routes = model.description.routes

    def complete(
        self,
        request: Request,
        check_cancelled: CheckCancelled = never_cancelled,
        on_query: OnQuery = lambda query: None,
    ) -> Suggestion:
        for seconds in (*_PATIENCE_SECONDS, None):
            try:
                suggestion = super().complete(request, check_cancelled, on_query)
                break
            except Withheld as reason:
                if why_local(request.path, request.project):  # silence would count as a miss
                    raise
                return Suggestion(silence=str(reason))
            except Busy:
                if seconds is None:
                    raise
                time.sleep(seconds)
        if self.router and self.remote.description.routes != self._routes:
            raise HostError("the host's adapters have changed during the run: run it again")
        if suggestion.route.problem:
            raise HostError(f"on the host, {suggestion.route.problem}")
        return suggestion
