"""What each stream's scores say."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

import numpy as np

from jdrift.monitor.sequential import REFERENCE_SCORES, Drop, Sample, find_drop
from jdrift.monitor.signals import Score
from jdrift.monitor.streams import Stream, streams_of

# The smallest that the study found between Java 8 and another version.
DROP_THAT_MATTERS = 0.11
_WEAK_SPOTS = 5

Measure = Callable[[Score], float]


class Verdict(StrEnum):
    STABLE = "stable"
    NOT_ENOUGH_DATA = "not enough data"
    DRIFTING = "drifting"


@dataclass(frozen=True)
class WeakSpot:
    name: str
    scores: int
    missed: int


@dataclass(frozen=True)
class Finding:
    stream: Stream
    reference_java: int
    exact: Drop | None
    loss: Drop | None
    """Of the negative log-loss, so that a drop is bad here too."""
    against_replaced: Drop | None

    @property
    def verdict(self) -> Verdict:
        if self.exact and self.exact.is_certain:
            return Verdict.DRIFTING
        is_ruled_out = self.exact and self.exact.interval[1] < DROP_THAT_MATTERS
        return Verdict.STABLE if is_ruled_out else Verdict.NOT_ENOUGH_DATA

    @property
    def recent(self) -> list[Score]:
        """Those that were compared."""
        return self.stream.scores[self.exact.start if self.exact else 0 :]

    @property
    def exact_match(self) -> float:
        return fmean(one.exact for one in self.recent)

    @property
    def log_loss(self) -> float:
        return fmean(one.log_loss for one in self.recent)

    @property
    def novelty(self) -> float:
        return fmean(one.is_novel for one in self.recent)

    @property
    def weak_spots(self) -> list[WeakSpot]:
        seen = Counter(mark for one in self.recent for mark in one.marks)
        missed = Counter(mark for one in self.recent if not one.exact for mark in one.marks)
        return [WeakSpot(mark, seen[mark], n) for mark, n in missed.most_common(_WEAK_SPOTS)]

    @property
    def worse_adapter(self) -> str | None:
        """The hash of an adapter that has proved worse than what it replaced."""
        if not (
            self.stream.replaced and self.against_replaced and self.against_replaced.is_certain
        ):
            return None
        now, before = self.stream.setup, self.stream.replaced.setup
        is_projects = now.project_adapter != before.project_adapter
        return (now.project_adapter if is_projects else now.level_adapter) or None


def findings_of(scores: Iterable[Score]) -> list[Finding]:
    return [_finding(stream) for stream in streams_of(scores)]


def gravest(findings: Iterable[Finding]) -> Finding | None:
    """Of equals, the one with the most scores."""
    return max(
        findings,
        key=lambda one: (
            one.verdict == Verdict.DRIFTING,
            bool(one.worse_adapter),
            len(one.stream.scores),
        ),
        default=None,
    )


def exactness(score: Score) -> float:
    return score.exact


def likelihood(score: Score) -> float:
    return -score.log_loss


def compare(stream: Sequence[Score], reference: Sequence[Score], measure: Measure) -> Drop | None:
    return find_drop(_sample([*reference, *stream], measure), len(reference))


def _finding(stream: Stream) -> Finding:
    reference = stream.reference.scores[:REFERENCE_SCORES] if stream.reference else []
    exact = compare(stream.scores, reference, exactness)
    is_topped_up = exact and exact.reference_scores > len(reference)
    replaced = stream.replaced.scores[-REFERENCE_SCORES:] if stream.replaced else []
    return Finding(
        stream,
        (stream if is_topped_up else stream.reference or stream).setup.java,
        exact,
        compare(stream.scores, reference, likelihood),
        compare(stream.scores, replaced, exactness) if replaced else None,
    )


def _sample(scores: Sequence[Score], measure: Measure) -> Sample:
    files, kinds = (
        np.unique(column, return_inverse=True)[1]
        for column in ([one.file for one in scores], [one.site for one in scores])
    )
    return Sample(np.array([measure(one) for one in scores], np.float64), files, kinds)
