"""The host's run of the search, whose only product is the scores of the steps that it takes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from jdrift.completion.cache_mixing import CacheMixer
from jdrift.completion.decoding import ModelDecoder, fitting_tokens
from jdrift.completion.hypothesis import Hypothesis
from jdrift.completion.search import Extent, Result, search
from jdrift.host.hints import Guesses, constraints_from
from jdrift.host.protocol import Decode, Frame, step_name
from jdrift.host.sparse import SparseScores
from jdrift.inference.interface import Logits, Model
from jdrift.inference.scheduler import Job
from jdrift.java.sites import find_site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Prompt

MAX_STEPS = 128
# What the laptop learns on the way may make a path likelier. An idle host goes on in that hope.
_SLACK_NLL = 2.5

Emit = Callable[[Frame], None]


class _Enough(Exception):
    pass


def look_ahead(call: Decode, model: Model, adapter: Adapter | None, job: Job, emit: Emit) -> None:
    hints, queries, budget = call.hints, call.queries, call.hints.budget
    decoder = _Lookahead(
        model,
        replace(find_site(hints.before, hints.after), may_run_on=hints.may_run_on),
        job.check_cancelled,
        lambda: hints.context,
        CacheMixer(Guesses(hints.guesses), model.vocabulary, hints.cache_weight),
        constraints_from(hints),
        adapter,
        emit=emit,
        is_worthwhile=lambda nll: nll <= budget.max_nll or job.is_alone,
        start=hints.start.among(queries),
        frontier=[one.among(queries) for one in hints.frontier],
    )
    slack = 0 if hints.scores else _SLACK_NLL  # among alternatives it would only lead astray
    try:
        decoder.step(call.wanted.among(queries))
        with suppress(_Enough):
            search(decoder, _Lenient(hints.scores), budget._replace(max_nll=budget.max_nll + slack))
    finally:
        emit(decoder.unsent)


@dataclass(kw_only=True)
class _Lookahead(ModelDecoder):
    emit: Emit
    is_worthwhile: Callable[[float], bool]
    start: Hypothesis
    frontier: list[Hypothesis]
    unsent: Frame = field(default_factory=Frame)
    _taken: set[str] = field(default_factory=set)

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        if after is None:
            return self.start
        if not after.query.prompt.encoder_ids:  # the text for a new prompt was not sent
            raise _Enough
        return super().root(after)

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The laptop's frontier joins once the path that it is on has been begun."""
        if not self.is_worthwhile(hypothesis.nll):
            raise _Enough
        found, others, self.frontier = super().successors(hypothesis), self.frontier, []
        return [*found, *others] if found else []

    def logits(self, prompt: Prompt, hypothesis: Hypothesis) -> Logits:
        if self.steps > MAX_STEPS:
            raise _Enough
        if (name := step_name(prompt, hypothesis.healing_prefixes)) in self._taken:
            return super().logits(prompt, hypothesis)
        self._taken.add(name)
        self.emit(self.unsent.model_copy(update={"next_step": name}))
        self.unsent = Frame()
        logits, vocabulary = super().logits(prompt, hypothesis), self.model.vocabulary
        fitting = fitting_tokens(vocabulary, hypothesis.healing_prefixes)
        scores = SparseScores.of(logits[-1, : len(vocabulary.spellings)], fitting)
        self.unsent = Frame(step=name, scores=scores)
        return logits


@dataclass(frozen=True)
class _Lenient:
    """The checks are the laptop's."""

    earlier: list[float]

    def violation(self, text: str, extent: Extent) -> None:
        return None

    def scores(self, results: list[Result]) -> list[float]:
        """Its own further results would end the search sooner than the laptop's, which checks."""
        return self.earlier or [results[0].nll]
