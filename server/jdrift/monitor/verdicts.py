"""What a workspace's scores say of each level, model and adapter, and what to do about it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import fmean

from jdrift.monitor import comparisons
from jdrift.monitor.comparisons import Cause, Comparison, Verdict
from jdrift.monitor.sequential import FEWEST_FILES
from jdrift.monitor.signals import TEAM, Installation, Score, Setup
from jdrift.monitor.streams import Stream, streams_of
from jdrift.scoring.places import SpanKind

_WEAK_SPOTS = 5
# A new adapter's trial ends after this many scores, since each costs a second pass.
_TRIAL_SCORES = 1000


class Remedy(StrEnum):
    ROLL_BACK = "rollback"
    BUILT_IN = "built-in"
    TRAIN_ADAPTER = "train adapter"
    TRAIN_PROJECT = "train project"


@dataclass(frozen=True)
class WeakSpot:
    name: str
    scores: int
    missed: int


@dataclass(frozen=True)
class Finding:
    streams: tuple[Stream, ...]
    """The streams of one workspace and setup."""
    scores: tuple[Score, ...]
    comparisons: tuple[Comparison, ...]
    """The most severe comparison comes first."""

    @property
    def workspace(self) -> str:
        return self.streams[0].workspace

    @property
    def setup(self) -> Setup:
        return self.streams[0].setup

    @property
    def is_current(self) -> bool:
        return any(one.is_current for one in self.streams)

    @property
    def earlier_java(self) -> int | None:
        return next(filter(None, (one.earlier_java for one in self.streams)), None)

    def of(self, cause: Cause) -> Comparison | None:
        return next((one for one in self.comparisons if one.cause == cause), None)

    @cached_property
    def lead(self) -> Comparison | None:
        """The comparison that decides. None if there are only idioms that the adapter knows."""
        compared = [one for one in self.comparisons if one.expected is not None]
        if unsettled := [one for one in compared if one.verdict != Verdict.STABLE]:
            return unsettled[0]
        # A new adapter has no reference yet, so its trial may decide instead.
        for one in compared:
            files = {score.file for score in one.scores}
            if one.cause in (Cause.ADAPTER, Cause.HARDER) and len(files) >= FEWEST_FILES:
                return one
        return self.of(Cause.HARDER)

    @property
    def verdict(self) -> Verdict:
        return self.lead.verdict if self.lead else Verdict.NOT_ENOUGH_DATA

    @property
    def cause(self) -> Cause | None:
        if not self.lead or self.verdict != Verdict.DRIFTING:
            return None
        has_risen = (self.lead.reference_java or self.setup.java) < self.setup.java
        if has_risen and self.recent[-1].measure.includes_idioms:
            return Cause.JAVA
        return self.lead.cause

    @property
    def remedy(self) -> Remedy | None:
        if not (self.cause and self.is_current):
            return None
        if self.cause == Cause.JAVA:
            is_off = self.recent[-1].built_in and not self.setup.level_adapter
            return Remedy.BUILT_IN if is_off else Remedy.TRAIN_ADAPTER
        if self.cause == Cause.ADAPTER:
            return Remedy.ROLL_BACK
        # A host serves no project's adapter.
        return None if self.workspace == TEAM else Remedy.TRAIN_PROJECT

    @property
    def recent(self) -> Sequence[Score]:
        """The scores that the deciding comparison used, or all if there is none."""
        return self.lead.scores if self.lead else self.scores

    @property
    def exact_match(self) -> float:
        return self.lead.exact_match if self.lead else fmean(one.exact for one in self.scores)

    @property
    def drop(self) -> float | None:
        expected = self.lead.expected if self.lead else None
        return None if expected is None else expected - self.exact_match

    @property
    def log_loss(self) -> float:
        return fmean(one.log_loss for one in self.recent)

    @cached_property
    def log_loss_has_risen(self) -> bool:
        return any(comparisons.loss_has_risen(one, self.recent[-1].measure) for one in self.streams)

    @property
    def idioms(self) -> list[Score]:
        return [one for one in self.scores if one.kind == SpanKind.IDIOM]

    @property
    def novelty(self) -> float:
        return fmean(one.is_novel and one.kind != SpanKind.STATEMENT for one in self.scores)

    @property
    def weak_spots(self) -> list[WeakSpot]:
        marked = [one for one in self.recent if one.kind != SpanKind.STATEMENT] or self.idioms
        seen = Counter(mark for one in marked for mark in one.marks)
        missed = Counter(mark for one in marked if not one.exact for mark in one.marks)
        return [WeakSpot(mark, seen[mark], n) for mark, n in missed.most_common(_WEAK_SPOTS)]

    @property
    def worse_adapter(self) -> Installation | None:
        trial = self.recent[-1].trial
        return trial.adapter if trial and self.cause == Cause.ADAPTER else None

    @cached_property
    def is_on_trial(self) -> bool:
        """Whether it is still worth scoring what its adapter replaced."""
        trial = self.of(Cause.ADAPTER)
        count = sum(one.trial is not None for one in self.scores)
        return count < _TRIAL_SCORES and not (trial and trial.verdict == Verdict.DRIFTING)


def findings_of(scores: Iterable[Score]) -> list[Finding]:
    own: dict[tuple[str, Setup], list[Score]] = defaultdict(list)
    streams: dict[tuple[str, Setup], list[Stream]] = defaultdict(list)
    for one in (scores := list(scores)):
        own[one.workspace, one.setup].append(one)
    for stream in streams_of(scores):
        streams[stream.workspace, stream.setup].append(stream)
    return [_finding(streams[key], own[key]) for key in own]


def most_severe(findings: Iterable[Finding]) -> Finding | None:
    """A drifting finding if there is one. Among equals, the one with the most scores."""
    return max(findings, key=lambda one: (bool(one.cause), len(one.scores)), default=None)


def _finding(streams: list[Stream], scores: list[Score]) -> Finding:
    live = [one for one in streams if one.is_current] or streams
    every = (
        comparisons.compare_adapters(scores),
        comparisons.compare_idioms(scores),
        *(one for stream in live for one in comparisons.compare_libraries(stream)),
        *map(comparisons.compare_statements, live),
    )
    by_severity = sorted(filter(None, every), key=_severity_order)
    return Finding(tuple(streams), tuple(scores), tuple(by_severity))


def _severity_order(one: Comparison) -> tuple[bool, int, bool, int]:
    is_calm = one.verdict != Verdict.DRIFTING
    return is_calm, list(Cause).index(one.cause), one.expected is None, -len(one.scores)
