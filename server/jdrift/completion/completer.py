"""The one way to a suggestion, for the editor, the terminal and every measurement."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.completion.analysis import Analysis, Silence, analyse
from jdrift.completion.cache_decoding import CacheDecoder
from jdrift.completion.cache_mixing import CacheMixer
from jdrift.completion.candidate import Candidate
from jdrift.completion.checks.validator import Validator
from jdrift.completion.config import DECODING
from jdrift.completion.constraints import NameConstraints, unconstrained
from jdrift.completion.context import gather_context
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.derived import Derived, derive
from jdrift.completion.features import options_in
from jdrift.completion.filters.closing_brace import fit_to_closing_brace
from jdrift.completion.forced_prefixes import forced_prefixes_at
from jdrift.completion.habits import var_weight
from jdrift.completion.hypothesis import Decoder
from jdrift.completion.messages import StringMessage, has_precedent
from jdrift.completion.prefill import Step, must_be_brief, prefill_steps
from jdrift.completion.ranking import ALTERNATIVES, MARGIN, Ranker, shipped_ranker
from jdrift.completion.request import Ablation, Request, Suggestion
from jdrift.completion.search import Budget, Judge, Result, search
from jdrift.index.ngram import ProjectCache
from jdrift.inference.interface import Model
from jdrift.inference.router import Route, Routing
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from jdrift.models.formats.window import NO_CONTEXT
from jdrift.models.manifest import Tuning
from jdrift.models.prompt import Query

OnQuery = Callable[[Query], None]
"""Told what the model will be asked, even if the request is then cancelled."""


class Completer:
    """Without a model, the project cache answers alone. For one thread at a time."""

    def __init__(
        self,
        model: Model | None,
        without: Collection[Ablation] = (),
        router: Routing | None = None,
        tuning: Tuning | None = None,
        ranker: Ranker | None = None,
    ) -> None:
        self.model = model
        self.router = None if Ablation.ADAPTERS in without else router
        self._without = without
        self._tuning = tuning or (model.manifest.tuning if model else Tuning())
        self._ranker = ranker or shipped_ranker()
        self.parse_cache = ParseCache()

    @property
    def source(self) -> Literal["model", "cache"]:
        return "model" if self.model else "cache"

    def route(self, target: Target | None, path: Path | None) -> Route:
        return self.router.route(target.java if target else None, path) if self.router else Route()

    def admit(self, request: Request) -> Request:
        """Returns the request as the model may see it. A local model may see everything."""
        return request

    def complete(
        self,
        request: Request,
        check_cancelled: CheckCancelled = never_cancelled,
        on_query: OnQuery = lambda query: None,
    ) -> Suggestion:
        request = self.admit(request)
        route = self.route(request.target, request.path)  # a request keeps the one it began with
        with request.project.serving() if request.project else nullcontext():
            message = StringMessage.at(request)
            asked = message.request if message else request
            suggestion = self._suggest(asked, route, check_cancelled, on_query)
        suggestion = message.answer(suggestion) if message else suggestion
        java = request.target.java if request.target else None
        name = self.model.manifest.name if self.model else None
        return replace(suggestion, java=java, model=name, route=route)

    def query(self, request: Request) -> Query | None:
        """What `complete` would ask the model. Adapters are trained on these."""
        request = self.admit(request)
        if isinstance(
            analysis := analyse(replace(request, automatic=False), self.parse_cache), Silence
        ):
            return None
        return self._prompt(analysis, request, Route(), never_cancelled).root().query

    def prefill_steps(
        self, request: Request, check_cancelled: CheckCancelled = never_cancelled
    ) -> list[Step]:
        """The steps that prefill the rest of the file, so that a jump within it is quick."""
        if not self.model:
            return []
        request, adapter = self.admit(request), self.route(request.target, request.path).adapter
        return list(prefill_steps(self.model, request, adapter, self.parse_cache, check_cancelled))

    def propose(
        self,
        decoder: Decoder,
        judge: Judge,
        budget: Budget,
        forced_prefixes: Sequence[str],
        begun: str,
    ) -> list[Result]:
        """The one step in which the model runs."""
        return search(decoder, judge, budget, forced_prefixes, begun)

    def _suggest(
        self, request: Request, route: Route, check_cancelled: CheckCancelled, on_query: OnQuery
    ) -> Suggestion:
        start = time.perf_counter()
        analysis = analyse(request, self.parse_cache)
        if isinstance(analysis, Silence):
            return Suggestion(silence=analysis.reason, site=analysis.site)
        if request.begun and not (self.model and has_precedent(analysis)):
            return Suggestion(silence="the project shows no pattern for this message")
        is_guided = Ablation.TYPES not in self._without and not request.begun
        forced_prefixes, derived = (
            (forced_prefixes_at(analysis), derive(analysis)) if is_guided else ([], [])
        )
        decoder = self._prompt(analysis, request, route, check_cancelled, derived)
        on_query(decoder.root().query)
        prompted = time.perf_counter()
        validator = Validator(analysis, self.model, is_guided)
        proposals = self.propose(
            decoder, validator, self._budget(request), forced_prefixes, request.begun
        )
        candidates = [validator.check(proposal) for proposal in proposals]
        candidates += filter(None, map(validator.check_derived, derived))
        options = options_in(_hopeful(candidates), analysis.site)
        options = list(fit_to_closing_brace(options, analysis.site))
        choices = (
            self._ranker.automatic(options, self._tuning.least_confidence)
            if request.automatic
            else self._ranker.manual(options)
        )

        warning = "is unsure" if request.automatic else "has nothing to add"
        return Suggestion(
            tuple(replace(one, text=analysis.as_inserted(one.text)) for one in choices),
            None if choices else (*validator.vetoes, f"the {self.source} {warning}")[0],
            analysis.site.kind,
            validator.vetoes,
            options=tuple(options),
            seconds={"context": prompted - start, "decoding": time.perf_counter() - prompted},
        )

    def _prompt(
        self,
        analysis: Analysis,
        request: Request,
        route: Route,
        check_cancelled: CheckCancelled,
        derived: Sequence[Derived] = (),
    ) -> Decoder:
        """A decoder that is ready to be asked at the cursor."""
        site, model = analysis.site, self.model
        project_cache = ProjectCache(analysis.view, site.before)
        is_guided = Ablation.TYPES not in self._without
        habit = partial(var_weight, analysis.view)
        constraints = (
            NameConstraints(site.before, analysis.completions_at, habit)
            if is_guided
            else unconstrained()
        )
        if model is None:
            return CacheDecoder(project_cache, site, check_cancelled, constraints)
        takes_context = model.format.takes_context and Ablation.CONTEXT not in self._without
        context = cache(partial(gather_context, analysis)) if takes_context else lambda: NO_CONTEXT
        drafts = [one.text for one in derived if one.share >= DECODING.least_candidate_draft]
        mixer = CacheMixer(project_cache, model.vocabulary, self._tuning.cache_weight, drafts)
        mixed_in = None if Ablation.CACHE in self._without else mixer
        decoder = ModelDecoder(
            model,
            site,
            check_cancelled,
            context,
            mixed_in,
            constraints,
            route.adapter,
            request.query,
        )
        if takes_context and must_be_brief(model, request, decoder.root().query, route.adapter):
            brief = replace(decoder.context(), is_brief=True)
            return replace(decoder, context=lambda: brief, first=None)
        return decoder

    def _budget(self, request: Request) -> Budget:
        if request.automatic:
            max_nll = DECODING.ranker_slack_nll - math.log(self._tuning.least_confidence)
            return Budget(max_nll=max_nll, seconds=request.seconds)
        return Budget() if Ablation.SEARCH in self._without else Budget(ALTERNATIVES, MARGIN)


def _hopeful(candidates: list[Candidate]) -> list[Candidate]:
    nothing = (
        one.nll + DECODING.nothing_nll for one in candidates if one.is_finished and not one.text
    )
    most = min([DECODING.hopeless_nll, *nothing])
    return [one for one in candidates if one.rule or not one.is_finished or one.nll < most]
