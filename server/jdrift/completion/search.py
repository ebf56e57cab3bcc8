"""Best-first search to the end of the site, which backs up when it writes what it may not."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple, Protocol

from jdrift.completion.boundary import Boundary, find_boundary, is_finished
from jdrift.completion.checks.violation import Violation
from jdrift.completion.config import DECODING
from jdrift.completion.hypothesis import Decoder, Hypothesis
from jdrift.completion.prefixes import cut_points
from jdrift.completion.text.ends import text_boundary, word_cut_points
from jdrift.java.sites import Site, SiteKind

_MAX_TOKENS = {
    SiteKind.STATEMENT: DECODING.statement_tokens,
    SiteKind.CONDITION: DECODING.condition_tokens,
    SiteKind.BLOCK: DECODING.block_tokens,
    SiteKind.STRING: DECODING.statement_tokens,
    SiteKind.COMMENT: DECODING.statement_tokens,
}


class Budget(NamedTuple):
    results: int = 1
    margin: float = 0.0
    """How much worse than the best a further result may be."""
    max_nll: float = math.inf
    """Nothing less likely is worth a step."""
    seconds: float = math.inf
    """The time limit. It counts from the first token, or a cold prompt would use it up."""

    def to_beat(self, scores: list[float]) -> float:
        """What a further result has to cost less than. `scores` are in order."""
        return min([*scores[self.results - 1 :], scores[0] + self.margin])


class Extent(Enum):
    """How much of its site a text covers, when it is judged."""

    PART_WAY = auto()
    """The search goes on."""
    CUT_SHORT = auto()
    """It may be shown, and the user types the rest."""
    FINISHED = auto()


class Result(NamedTuple):
    hypothesis: Hypothesis
    text: str
    """The part of the hypothesis's text that belongs to the site."""
    is_finished: bool = True
    """False where the budget ran out first."""
    ruled_out: float = 0.0
    """The log of the probability that violations had left over by then."""
    suspect_from: float = math.inf
    """The offset past which the model went on into a violation."""

    @property
    def nll(self) -> float:
        return self.hypothesis.nll + self.ruled_out

    @property
    def extent(self) -> Extent:
        return Extent.FINISHED if self.is_finished else Extent.CUT_SHORT


class Judge(Protocol):
    def violation(self, text: str, extent: Extent) -> Violation | None: ...

    def scores(self, results: list[Result]) -> list[float]:
        """The NLL of each distinct result, the lowest first."""


def search(
    decoder: Decoder, judge: Judge, budget: Budget, forced_prefixes: Sequence[str] = ()
) -> list[Result]:
    """After its first result it goes on along the frontier, while that could do better.

    `forced_prefixes` count as likelier than the decoder's own beginnings, the likeliest first.
    """
    run = _Search(decoder, judge, budget, _roots(decoder, forced_prefixes))
    if (first := run.next_result()) is None:
        return run.salvage()
    results = [first] if first.is_finished else [first, *run.salvage()]
    run.step_limit = decoder.steps + DECODING.alternative_steps
    while budget.results > 1:
        if (other := run.next_result(budget.to_beat(judge.scores(results)))) is None:
            break
        results.append(other)
    return results


def _roots(decoder: Decoder, forced_prefixes: Sequence[str]) -> list[Hypothesis]:
    root = decoder.root()
    forced = [
        decoder.root(
            after=replace(root, nll=rank * DECODING.forced_rank_nll, is_forced=True).rewritten(
                "", prefix
            )
        )
        for rank, prefix in enumerate(forced_prefixes)
    ]
    return [replace(root, nll=DECODING.unforced_nll * bool(forced_prefixes)), *forced]


def _boundary(site: Site, text: str) -> Boundary:
    return text_boundary(site, text) if site.is_in_text else find_boundary(site, text)


def _last_cut(site: Site, hypothesis: Hypothesis, text: str) -> int:
    cuts = word_cut_points(hypothesis, text) if site.is_in_text else cut_points(hypothesis, text)
    return max((end for end, _ in cuts), default=0)


def _cut_back(site: Site, hypothesis: Hypothesis, whole: int) -> Result:
    """A text that is too long ends with what is `whole` of it, or else with its last prefix."""
    text = hypothesis.text
    end = whole or _last_cut(site, hypothesis, text)
    return Result(hypothesis.as_far_as(end) if end else hypothesis, text[:end], not site.is_in_text)


@dataclass
class _Search:
    decoder: Decoder
    judge: Judge
    budget: Budget
    _frontier: list[Hypothesis]
    step_limit: float = math.inf
    _deadline: float = math.inf
    _ruled_out: float = 0.0
    _max_detour_nll: float = math.inf
    _first_violation: tuple[Result, Violation] | None = None

    def next_result(self, to_beat: float = math.inf) -> Result | None:
        is_first = to_beat == math.inf
        while self._frontier and not self._is_spent and not self._is_late:
            start = min(self._frontier)
            if start.nll > min(to_beat, self._max_nll, self._max_detour_nll):
                break
            self._frontier = [other for other in self._frontier if other is not start]
            for result, is_last in self._follow(start):
                hypothesis = result.hypothesis
                if not is_first and (hypothesis.nll > to_beat or (self._is_spent and not is_last)):
                    break
                extent = result.extent if is_last else Extent.PART_WAY
                if violation := self.judge.violation(result.text, extent):
                    if is_first:
                        self._back_up(result, violation)
                    break
                if is_last:
                    return result._replace(ruled_out=self._ruled_out * (self.budget.results == 1))
        return None

    def salvage(self) -> list[Result]:
        """Where no way round a violation is found, the longest sound beginning is kept.

        A string has none, since the beginning of a credential is secret too.
        """
        if self._first_violation is None or self.decoder.site.is_in_text:
            return []
        (hypothesis, text, *_), violation = self._first_violation
        kept = text[: violation.start].rstrip()
        whole = kept[: find_boundary(self.decoder.site, kept).length]
        beginnings = (
            [Result(hypothesis.as_far_as(len(whole)), whole)]
            if whole.endswith((";", "}"))
            else (
                Result(hypothesis, text[:end], is_finished=False, suspect_from=violation.start)
                for end in reversed(self._likely_ends(hypothesis, kept if violation.veto else text))
            )
        )
        sound = (one for one in beginnings if not self.judge.violation(one.text, one.extent))
        return list(islice(sound, 1))

    @property
    def _max_nll(self) -> float:
        """What is ruled out no longer counts against the rest."""
        return self.budget.max_nll - self._ruled_out

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def _is_spent(self) -> bool:
        return self.decoder.steps >= self.step_limit

    def _back_up(self, result: Result, violation: Violation) -> None:
        text = result.text
        hypothesis = result.hypothesis.as_far_as(violation.end or len(result.hypothesis.text))
        kept = text[: violation.start].rstrip()
        self._first_violation = self._first_violation or (result, violation)
        detour = DECODING.veto_detour_nll if violation.veto else DECODING.detour_nll
        self._max_detour_nll = min(self._max_detour_nll, hypothesis.nll + detour)
        if violation.replacement:
            gap = text[len(kept) : len(text) - len(text[len(kept) :].lstrip())]
            rewritten = hypothesis.rewritten(kept + gap, violation.replacement)
            self._frontier.append(self.decoder.root(after=rewritten))
        else:
            self._rule_out(hypothesis)

    def _rule_out(self, hypothesis: Hypothesis) -> None:
        self.step_limit = min(self.step_limit, self.decoder.steps + DECODING.detour_steps)
        left = math.exp(self._ruled_out) - DECODING.redistributed * math.exp(-hypothesis.nll)
        self._ruled_out = math.log(max(1 - DECODING.redistributed, left))

    def _likely_ends(self, hypothesis: Hypothesis, text: str) -> list[int]:
        return [end for end, step in cut_points(hypothesis, text) if step.nll <= self._max_nll]

    def _follow(self, hypothesis: Hypothesis) -> Iterator[tuple[Result, bool]]:
        """Greedily: the text after each token, and whether it is the last."""
        site = self.decoder.site
        most_tokens = _MAX_TOKENS[SiteKind.BLOCK if site.may_run_on else site.kind]
        while True:
            text, boundary = hypothesis.text, _boundary(site, hypothesis.text)
            if hypothesis.nll > self._max_nll or (self._is_late and not boundary.reached):
                text = text[: boundary.length] if boundary.reached else text
                end = _last_cut(site, hypothesis, text)
                yield Result(hypothesis, text[:end], is_finished=False), True
                return
            may_end_here = hypothesis.ended and not boundary.reached
            if may_end_here and (
                not site.missing_quote if site.is_in_text else is_finished(site, text)
            ):
                yield Result(hypothesis, text), True
                return
            is_mute = hypothesis.ended and not hypothesis.answer and not hypothesis.query.is_resumed
            if boundary.reached or is_mute:
                yield Result(hypothesis, text[: boundary.length]), True
                return
            if hypothesis.length >= most_tokens:
                yield _cut_back(site, hypothesis, boundary.length), True
                return
            yield Result(hypothesis, text), False
            if hypothesis.ended:  # a raw T5 ends its span after a few tokens, so ask again
                hypothesis = self.decoder.root(after=hypothesis)
            if not (successors := self.decoder.successors(hypothesis)):  # no name goes on so
                self._rule_out(hypothesis)
                return
            hypothesis, *others = successors
            self._frontier += others
            self._deadline = min(self._deadline, time.monotonic() + self.budget.seconds)
