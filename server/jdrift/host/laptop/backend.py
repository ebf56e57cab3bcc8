"""The backend whose model runs on a host. The search runs here, and only its scores come back."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from jdrift.completion.backend import SearchTask, SuffixTask
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.request import Request, Suggestion
from jdrift.completion.search import Result
from jdrift.host import protocol
from jdrift.host.laptop.client import Busy, HostError, Outdated
from jdrift.host.laptop.decoding import RemoteDecoder
from jdrift.host.laptop.exchange import Exchange
from jdrift.host.laptop.gate import Withheld, why_local
from jdrift.host.laptop.model import RemoteModel
from jdrift.inference.router import Route

# Among alternatives, the host often takes the same steps in another order.
_STEPS_OUT_OF_ORDER = 4
# Whoever presses a key to ask will wait longer than the time budget.
_MANUAL_SECONDS = 3.0
_PATIENCE_SECONDS = (0.25, 0.5, 1, 2, 4, 8)


class HostBackend:
    """Raises HostError if the host fails, and Withheld for text that may not be sent."""

    def __init__(self, model: RemoteModel, with_adapters: bool = True) -> None:
        self.model = model
        self.round_trips = 0
        """Of all its searches together."""
        self._with_adapters = with_adapters
        self._first_routes = model.description.routes
        self._is_a_retry = False

    @property
    def scores_suffixes(self) -> bool:
        return self.model.description.scores_suffixes

    def admit(self, request: Request) -> Request:
        self._is_a_retry = False
        return self.model.client.gate.clear(request)

    def route(self, java: int | None, path: Path | None) -> Route:
        return self.model.description.route(java) if self._with_adapters else Route()

    def search(self, task: SearchTask) -> list[Result]:
        request, decoder, judge, budget, _ = task
        assert isinstance(decoder, ModelDecoder)
        java = request.target.java if request.target and self._with_adapters else None
        model, adapter = self.model, decoder.adapter
        # A retry may go on with the adapter that it was told of, even if that is swapped again.
        exchange = model.exchange(java, adapter, decoder.check_cancelled, self._is_a_retry)
        with self._calling(exchange):
            exchange.frames = model.recent_steps(adapter)
            exchange.patience = _STEPS_OUT_OF_ORDER * (budget.results > 1)
            exchange.budget_seconds = max(
                request.seconds, 0 if request.automatic else _MANUAL_SECONDS
            )
            remote = RemoteDecoder(decoder, model, exchange, judge, budget)
            return task._replace(decoder=remote, judge=remote).run()

    def suffix_nlls(self, task: SuffixTask) -> list[float]:
        prompt, infills, check_cancelled = task
        ask = partial(protocol.Rescore, prompt=replace(prompt, adapter=None), infills=list(infills))
        # As a sequel, the call keeps the search's adapter even if that has just been replaced.
        exchange = self.model.exchange(None, prompt.adapter, check_cancelled, True)
        with self._calling(exchange):
            exchange.budget_seconds = _MANUAL_SECONDS
            nlls = exchange.frame(protocol.step_name(prompt), protocol.RESCORE, ask).suffix_nlls
        if nlls is None or len(nlls) != len(infills):
            raise HostError(f"{self.model.client.url} is not a jdrift host of this release")
        return nlls

    @contextmanager
    def _calling(self, exchange: Exchange) -> Iterator[None]:
        """Counts the exchange's round trips, and learns of a host whose adapters have changed."""
        with exchange:
            try:
                yield
            except Outdated:
                self.model.refresh(exchange.budget_seconds + self.model.client.latency)
                self._is_a_retry = True
                raise
            finally:
                self.round_trips += exchange.round_trips

    def measured(self, complete: Callable[[Request], Suggestion], request: Request) -> Suggestion:
        """For a benchmark, which waits for a busy host and stops sooner than mix two adapters."""
        for seconds in (*_PATIENCE_SECONDS, None):
            try:
                suggestion = complete(request)
                break
            except Withheld as reason:
                if why_local(request.path, request.project):  # silence would count as a miss
                    raise
                return Suggestion(silence=str(reason))
            except Busy:
                if seconds is None:
                    raise
                time.sleep(seconds)
        if self._with_adapters and self.model.description.routes != self._first_routes:
            raise HostError("the host's adapters have changed during the run: run it again")
        if suggestion.route.problem:
            raise HostError(f"on the host, {suggestion.route.problem}")
        return suggestion
