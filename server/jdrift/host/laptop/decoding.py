"""Decoding with scores from a host, which is told enough to foresee the next steps."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from jdrift.completion.checks.violation import Violation
from jdrift.completion.config import DECODING
from jdrift.completion.decoding import ModelDecoder, fitting_tokens
from jdrift.completion.hypothesis import Hypothesis
from jdrift.completion.search import Budget, Extent, Judge, Result
from jdrift.host import protocol
from jdrift.host.hints import excerpt, names_of
from jdrift.host.laptop.exchange import Exchange
from jdrift.host.laptop.model import RemoteModel
from jdrift.host.protocol import (
    MAX_FRONTIER,
    MAX_TEXT_CHARACTERS,
    Decode,
    Hints,
    HypothesisState,
    NameHints,
)
from jdrift.index.ngram import Continuation
from jdrift.inference.interface import Logits
from jdrift.models.formats.window import NO_CONTEXT
from jdrift.models.prompt import Prompt, Query

_GUESSES_AHEAD = 3
_LEAST_GUESS = 0.05
_MOST_NAMES = 2000


class RemoteDecoder:
    """Wraps a decoder and a judge, to learn how the search stands and tell the host of that."""

    def __init__(
        self,
        local: ModelDecoder,
        model: RemoteModel,
        exchange: Exchange,
        judge: Judge,
        budget: Budget,
    ) -> None:
        self.site = local.site
        self._decoder = replace(local, scorer=self._logits)
        self._model, self._exchange, self._judge = model, exchange, judge
        self._asked_budget = budget
        self._start: Hypothesis | None = None
        self._frontier: list[Hypothesis] = []
        self._scores: list[float] = []
        self._has_backed_up = False
        self._guesses: dict[str, list[Continuation]] = {}

    @property
    def steps(self) -> int:
        return self._decoder.steps

    def violation(self, text: str, extent: Extent) -> Violation | None:
        found = self._judge.violation(text, extent)
        self._has_backed_up |= bool(found)
        return found

    def scores(self, results: list[Result]) -> list[float]:
        self._scores = self._judge.scores(results)
        return self._scores

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        self._frontier.append(root := self._decoder.root(after))
        return root

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        self._start = hypothesis
        self._frontier = [
            one
            for one in self._frontier
            if one.tokens != hypothesis.tokens or one.query is not hypothesis.query
        ]
        found = self._decoder.successors(hypothesis)
        self._frontier += found[1:]
        self._has_backed_up |= not found
        return found

    def _logits(self, prompt: Prompt, hypothesis: Hypothesis) -> Logits:
        vocabulary, prefixes = self._model.vocabulary, hypothesis.healing_prefixes
        step, ask = protocol.step_name(prompt, prefixes), partial(self._call, hypothesis)
        scores = self._exchange.frame(step, protocol.DECODE, ask).scores
        assert scores
        if not hypothesis.tokens:
            self._model.note_read(prompt.split()[0], prompt.adapter)
        return scores.dense(len(vocabulary.spellings), fitting_tokens(vocabulary, prefixes))

    def _call(self, wanted: Hypothesis, **common: Any) -> Decode:
        start, budget, site = self._start or wanted, self._budget, self.site
        others = sorted(one for one in self._frontier if one.nll <= budget.max_nll)[:MAX_FRONTIER]
        others = others if budget.results > 1 else []
        queries: list[Query] = []
        # A T5 is asked again as it writes, and for that the host builds prompts of its own.
        is_asked_again = bool(wanted.query.prompt.encoder_ids)
        is_small = max(len(site.before), len(site.after)) <= MAX_TEXT_CHARACTERS
        before, after = (site.before, site.after) if is_asked_again and is_small else excerpt(site)
        texts = [wanted.text, start.text, *(one.text for one in others)]
        hints = Hints(
            start=HypothesisState.of(start, queries),
            frontier=[HypothesisState.of(one, queries) for one in others],
            before=before[-MAX_TEXT_CHARACTERS:],
            after=after[:MAX_TEXT_CHARACTERS],
            may_run_on=site.may_run_on,
            context=self._decoder.context() if is_asked_again else NO_CONTEXT,
            budget=budget,
            scores=self._scores,
            names=self._names(texts),
            var_weight=self._decoder.constraints.var_weight(),
            guesses=self._guessed(texts),
            cache_weight=mixer.weight if (mixer := self._decoder.cache) else 0.0,
        )
        return Decode(
            wanted=HypothesisState.of(wanted, queries), queries=queries, hints=hints, **common
        )

    @property
    def _budget(self) -> Budget:
        """It errs on the long side: the host is stopped once the search is over."""
        budget = self._asked_budget
        most = budget.max_nll - math.log(1 - DECODING.redistributed) * self._has_backed_up
        most = min(most, budget.to_beat(self._scores)) if self._scores else most
        return budget._replace(max_nll=most, seconds=math.inf)

    def _names(self, texts: list[str]) -> dict[str, NameHints]:
        known = self._decoder.constraints.known_from(texts)
        return {head: names_of(one) for head, one in known.items() if len(one.names) <= _MOST_NAMES}

    def _guessed(self, texts: list[str]) -> dict[str, list[Continuation]]:
        """At each text, and on along the best guess at the one that is wanted."""
        if not (cache := (mixer := self._decoder.cache) and mixer.cache):
            return {}

        def at(text: str) -> list[Continuation]:
            if text not in self._guesses:
                self._guesses[text] = cache.continuations(text)
            return self._guesses[text]

        for text in texts:
            at(text)
        text = texts[0]
        for _ in range(_GUESSES_AHEAD):
            if (found := at(text)) and found[0].probability >= _LEAST_GUESS:
                at(text := text + found[0].text)
        return {text: one for text, one in self._guesses.items() if text.startswith(tuple(texts))}
