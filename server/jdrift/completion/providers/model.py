"""Proposes what the model writes, or else the project cache. It owns the prompt and the search."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from jdrift.cancellation import CheckCancelled
from jdrift.completion.analysis import Analysis
from jdrift.completion.backend import Backend, SearchTask
from jdrift.completion.cache_decoding import CacheDecoder
from jdrift.completion.cache_mixing import CacheMixer
from jdrift.completion.candidate import Candidate
from jdrift.completion.config import DECODING
from jdrift.completion.constraints import NameConstraints, unconstrained
from jdrift.completion.context import gather_context
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.forced_prefixes import forced_prefixes_at
from jdrift.completion.habits import var_weight
from jdrift.completion.hypothesis import Decoder
from jdrift.completion.judge import SearchJudge
from jdrift.completion.missing_header import HeaderJudge, as_header, lacks_a_header, loop_prefixes
from jdrift.completion.prefill import without_waiting
from jdrift.completion.ranking import ALTERNATIVES, MARGIN
from jdrift.completion.request import Ablation, Request
from jdrift.completion.rescoring import rescored
from jdrift.completion.search import Budget
from jdrift.index.ngram import ProjectCache
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats.window import NO_CONTEXT
from jdrift.models.manifest import Tuning
from jdrift.models.prompt import Query


@dataclass(frozen=True)
class ModelProvider:
    """Serves one request."""

    backend: Backend
    tuning: Tuning
    without: Collection[Ablation]
    request: Request
    analysis: Analysis
    check_cancelled: CheckCancelled
    adapter: Adapter | None = None
    drafts: Sequence[Candidate] = ()
    """Other providers' candidates. The model can check a likely one in a single step."""

    def query(self) -> Query:
        return self._decoder.root().query

    def propose(self, judge: SearchJudge) -> list[Candidate]:
        site = self.analysis.site
        forced = forced_prefixes_at(self.analysis) if judge.checker.checks_types else []
        task = SearchTask(self.request, self._decoder, judge, self._budget, forced)
        if not self.request.automatic and lacks_a_header(site):
            found = self._headers(task, judge)
        else:
            found = [judge.candidate(one) for one in self.backend.search(task)]
        if self.request.automatic:  # it mostly has one candidate, and no time for more passes
            return _hopeful(found)
        query, check_cancelled = self.query(), self.check_cancelled
        return rescored(_hopeful(found), site, self.backend, query, self.adapter, check_cancelled)

    def _headers(self, task: SearchTask, judge: SearchJudge) -> list[Candidate]:
        analysis = self.analysis
        loops = list(loop_prefixes(task.forced_prefixes)) if analysis.undeclared else []
        task = task._replace(judge=HeaderJudge(judge, analysis.site), forced_prefixes=loops)
        headers = (as_header(judge.candidate(one), analysis) for one in self.backend.search(task))
        return list(filter(None, headers))

    @cached_property
    def _decoder(self) -> Decoder:
        analysis, site, model = self.analysis, self.analysis.site, self.backend.model
        project_cache = ProjectCache(analysis.view, site.before)
        constraints = unconstrained()
        if Ablation.TYPES not in self.without:
            habit = partial(var_weight, analysis.view)
            constraints = NameConstraints(site.before, analysis.completions_at, habit)
        if model is None:
            return CacheDecoder(project_cache, site, self.check_cancelled, constraints)

        takes_context = model.format.takes_context and Ablation.CONTEXT not in self.without
        context = cache(partial(gather_context, analysis)) if takes_context else lambda: NO_CONTEXT
        least = DECODING.least_candidate_draft
        drafts = [one.text for one in self.drafts if one.probability >= least]
        known = None if analysis.comment else project_cache  # the index holds no comments
        mixer = CacheMixer(known, model.vocabulary, self.tuning.cache_weight, drafts)
        decoder = ModelDecoder(
            model,
            site,
            self.check_cancelled,
            context,
            None if Ablation.CACHE in self.without else mixer,
            constraints,
            self.adapter,
            self.request.query,
        )
        return without_waiting(decoder, self.request) if takes_context else decoder

    @property
    def _budget(self) -> Budget:
        if self.request.automatic:
            max_nll = DECODING.ranker_slack_nll - math.log(self.tuning.least_confidence)
            return Budget(max_nll=max_nll, seconds=self.request.seconds)
        return Budget() if Ablation.SEARCH in self.without else Budget(ALTERNATIVES, MARGIN)


def _hopeful(candidates: list[Candidate]) -> list[Candidate]:
    """Drops finished texts that are hopeless, or far less likely than adding nothing."""
    nothing = (one.nll for one in candidates if one.is_finished and not one.text)
    most = min(DECODING.hopeless_nll, min(nothing, default=math.inf) + DECODING.nothing_nll)
    return [one for one in candidates if not one.is_finished or one.nll < most]
