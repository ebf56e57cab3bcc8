"""The one way to a suggestion, for the editor, the terminal and every measurement."""

import time
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.completion.analysis import Analysis, Silence, analyse
from jdrift.completion.backend import Backend, LocalBackend, RouteChanged
from jdrift.completion.checks.checker import Checker
from jdrift.completion.checks.text import check_text
from jdrift.completion.features import options_in
from jdrift.completion.filters.closing_brace import fit_to_closing_brace
from jdrift.completion.judge import SearchJudge, TextJudge
from jdrift.completion.prefill import Step, prefill_steps
from jdrift.completion.providers import leave_nothing_to_the_model, propose
from jdrift.completion.providers.model import ModelProvider
from jdrift.completion.ranking import shipped_ranker
from jdrift.completion.request import Ablation, Request, Suggestion
from jdrift.inference.interface import Model
from jdrift.inference.router import Route, Routing
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from jdrift.java.sites import SiteKind
from jdrift.models.manifest import Tuning
from jdrift.models.prompt import Query

_SWAPS_RIDDEN_OUT = 3

OnQuery = Callable[[Query], None]
"""Is told what the model will be asked, even if the request is then cancelled."""


class Completer:
    """For one thread at a time."""

    def __init__(
        self, backend: Backend, without: Collection[Ablation] = (), tuning: Tuning | None = None
    ) -> None:
        self.backend, self.model = backend, backend.model
        self._without = without
        self._tuning = tuning or (self.model.manifest.tuning if self.model else Tuning())
        self._parse_cache = ParseCache()

    @classmethod
    def local(
        cls,
        model: Model | None,
        without: Collection[Ablation] = (),
        router: Routing | None = None,
        tuning: Tuning | None = None,
    ) -> Self:
        """Without a model, the project cache answers alone."""
        router = None if Ablation.ADAPTERS in without else router
        return cls(LocalBackend(model, router), without, tuning)

    @property
    def source(self) -> Literal["model", "cache"]:
        return "model" if self.model else "cache"

    def route(self, target: Target | None, path: Path | None) -> Route:
        return self.backend.route(target.java if target else None, path)

    def complete(
        self,
        request: Request,
        check_cancelled: CheckCancelled = never_cancelled,
        on_query: OnQuery = lambda query: None,
    ) -> Suggestion:
        request = self.backend.admit(request)
        for _ in range(_SWAPS_RIDDEN_OUT):
            with suppress(RouteChanged):
                return self._with_one_adapter(request, check_cancelled, on_query)
        return self._with_one_adapter(request, check_cancelled, on_query)

    def _with_one_adapter(
        self, request: Request, check_cancelled: CheckCancelled, on_query: OnQuery
    ) -> Suggestion:
        route = self.route(request.target, request.path)
        with request.project.serving() if request.project else nullcontext():
            suggestion = self._suggest(request, route, check_cancelled, on_query)
        return replace(
            suggestion,
            java=request.target.java if request.target else None,
            model=self.model.manifest.name if self.model else None,
            route=route,
        )

    def _suggest(
        self, request: Request, route: Route, check_cancelled: CheckCancelled, on_query: OnQuery
    ) -> Suggestion:
        # Analyse.
        start = time.perf_counter()
        analysis = analyse(request, self._parse_cache)
        if isinstance(analysis, Silence):
            return Suggestion(silence=analysis.reason, site=analysis.site)
        uses_types, is_in_text = Ablation.TYPES not in self._without, analysis.site.is_in_text
        checker = Checker(analysis, uses_types and not is_in_text)

        # Propose. The search asks the checker as it goes, to back up early.
        others = propose(analysis) if uses_types else []
        model = ModelProvider(
            self.backend,
            self._tuning,
            self._without,
            request,
            analysis,
            check_cancelled,
            route.adapter,
            others,
        )
        if asks_the_model := self._writes_at(analysis) and not leave_nothing_to_the_model(others):
            on_query(model.query())
        prompted = time.perf_counter()
        judge = (TextJudge if is_in_text else SearchJudge)(checker, self.model)
        candidates = (model.propose(judge) if asks_the_model else []) + others

        # Check.
        check = partial(check_text, analysis=analysis) if is_in_text else checker.check
        sound = list(filter(None, map(check, candidates)))

        # Rank.
        options = tuple(fit_to_closing_brace(options_in(sound, analysis.site), analysis.site))
        if request.automatic:
            choices = shipped_ranker().automatic(options, self._tuning.least_confidence)
        else:
            choices = shipped_ranker().manual(options)

        verdict = "is unsure" if request.automatic else "has nothing to add"
        return Suggestion(
            tuple(replace(one, text=analysis.as_inserted(one.text)) for one in choices),
            None if choices else (*judge.vetoes, f"the {self.source} {verdict}")[0],
            analysis.site.kind,
            judge.vetoes,
            options=options,
            seconds={"context": prompted - start, "decoding": time.perf_counter() - prompted},
        )

    def _writes_at(self, analysis: Analysis) -> bool:
        """Text needs a model that keeps spaces. A T5's short spans are no use in a comment."""
        if not analysis.site.is_in_text:
            return True
        if not self.model or self.model.manifest.spaced_output:
            return False
        return analysis.site.kind == SiteKind.STRING or self.model.manifest.family == "decoder"

    def query(self, request: Request) -> Query | None:
        """What `complete` would ask the model. Adapters are trained on these."""
        request = self.backend.admit(request)
        analysis = analyse(replace(request, automatic=False), self._parse_cache)
        if isinstance(analysis, Silence) or not self._writes_at(analysis):
            return None
        return ModelProvider(
            self.backend, self._tuning, self._without, request, analysis, never_cancelled
        ).query()

    def prefill_steps(
        self, request: Request, check_cancelled: CheckCancelled = never_cancelled
    ) -> list[Step]:
        """The steps that prefill the rest of the file, so that a jump within it is quick."""
        if not self.model:
            return []
        request = self.backend.admit(replace(request, automatic=True))  # the user has not asked
        adapter = self.route(request.target, request.path).adapter
        return list(prefill_steps(self.model, request, adapter, self._parse_cache, check_cancelled))
