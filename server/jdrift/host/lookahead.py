"""The host's run of the search, whose only product is the scores of the steps that it takes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from jdrift.completion.cache_mixing import CacheMixer
from jdrift.completion.decoding import ModelDecoder, fitting_tokens
from jdrift.completion.hypothesis import Hypothesis
from jdrift.completion.search import Extent, Result, search
from jdrift.host.hints import Guesses, constraints_from, site_from
from jdrift.host.protocol import Decode, Frame, step_name
from jdrift.host.sparse import SparseScores
from jdrift.inference.interface import Logits, Model
from jdrift.inference.scheduler import Job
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
    decoder = ModelDecoder(
        model,
        site_from(hints),
        job.check_cancelled,
        lambda: hints.context,
        CacheMixer(Guesses(hints.guesses), model.vocabulary, hints.cache_weight),
        constraints_from(hints),
        adapter,
    )
    lookahead = _Lookahead(call, decoder, job, emit)
    slack = 0 if hints.scores else _SLACK_NLL  # among alternatives it would only lead astray
    try:
        lookahead.decoder.step(call.wanted.among(queries))
        with suppress(_Enough):
            search(
                lookahead, _Lenient(hints.scores), budget._replace(max_nll=budget.max_nll + slack)
            )
    finally:
        emit(lookahead.unsent)


class _Lookahead:
    """Wraps a decoder, to start where the laptop's search stands and to send each step's scores."""

    def __init__(self, call: Decode, decoder: ModelDecoder, job: Job, emit: Emit) -> None:
        self.site = decoder.site
        self.decoder = replace(decoder, scorer=self._logits)
        self.unsent = Frame()
        self._job, self._emit, self._max_nll = job, emit, call.hints.budget.max_nll
        self._start = call.hints.start.among(call.queries)
        self._frontier = [one.among(call.queries) for one in call.hints.frontier]
        self._taken: set[str] = set()

    @property
    def steps(self) -> int:
        return self.decoder.steps

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        if after is None:
            return self._start
        if not after.query.prompt.encoder_ids:  # the text for a new prompt was not sent
            raise _Enough
        return self.decoder.root(after)

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """The laptop's frontier joins once the path that it is on has been begun."""
        if hypothesis.nll > self._max_nll and not self._job.is_alone:
            raise _Enough
        found, others, self._frontier = self.decoder.successors(hypothesis), self._frontier, []
        return [*found, *others] if found else []

    def _logits(self, prompt: Prompt, hypothesis: Hypothesis) -> Logits:
        if self.steps > MAX_STEPS:
            raise _Enough
        model, name = self.decoder.model, step_name(prompt, hypothesis.healing_prefixes)
        if name in self._taken:
            return model.step(prompt, self._job.check_cancelled)
        self._taken.add(name)
        self._emit(self.unsent.model_copy(update={"next_step": name}))
        self.unsent = Frame()
        logits, vocabulary = model.step(prompt, self._job.check_cancelled), model.vocabulary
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
