"""The four comparisons behind a verdict: adapters, idioms, libraries and ordinary statements."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

import numpy as np

from jdrift.monitor.baseline import baseline
from jdrift.monitor.betting import weigh
from jdrift.monitor.sequential import (
    FEWEST_FILES,
    FEWEST_SCORES,
    REFERENCE_SCORES,
    Drop,
    Sample,
    find_drop,
    first_comparison,
)
from jdrift.monitor.signals import STATEMENTS, Measure, Outcome, Score
from jdrift.monitor.streams import Stream, is_enough
from jdrift.scoring.places import SpanKind

# The smallest drop in exact match that the study found between Java 8 and another version.
DROP_THAT_MATTERS = 0.11
LEAST_DROP = STATEMENTS.least_drop
FEWEST_PAIRED_FILES = 5
# The log-losses of two good adapters differ by about this much, in nats a span.
_TOLERANCE = 0.2
_LOG_LOSS_ERROR = 0.05


class Verdict(StrEnum):
    STABLE = "stable"
    NOT_ENOUGH_DATA = "not enough data"
    DRIFTING = "drifting"


class Cause(StrEnum):
    """Why the model drifts. The cause with the surest remedy comes first."""

    ADAPTER = "worse adapter"
    JAVA = "newer java"
    LIBRARY = "new library"
    HARDER = "harder code"


ERRORS = {
    Cause.ADAPTER: 0.01,
    Cause.JAVA: 0.025,
    Cause.LIBRARY: 0.005,
    Cause.HARDER: STATEMENTS.error,
}
"""Each cause's probability of a false alarm. They add up to 5%."""


@dataclass(frozen=True)
class Comparison:
    cause: Cause
    verdict: Verdict
    scores: tuple[Score, ...]
    expected: float | None
    """The exact match that the scores are compared with. None while there is no reference."""
    needed: int = 0
    """About how many more scores a verdict needs."""
    needed_files: int = 0
    drop: Drop | None = None
    """The measured drop, if the two sides are different code. None if they are the same spans."""
    reference_java: int | None = None

    @property
    def exact_match(self) -> float:
        return self.drop.after if self.drop else fmean(one.exact for one in self.scores)


def fitting(score: Score) -> Outcome | None:
    """What an adapter made for the level gets at this idiom. None if such an adapter serves."""
    if score.kind != SpanKind.IDIOM:
        return None
    return score.built_in or (baseline().at(score.name) if score.is_novel else None)


def compare_idioms(scores: Iterable[Score]) -> Comparison | None:
    """Compares the serving adapter with a fitting one, at all idioms and at the newer ones alone.

    An adapter for an older level may know most idioms, which would hide the few that it misses.
    """
    return _paired(Cause.JAVA, scores, fitting, [lambda one: one.is_novel, lambda one: True])


def compare_adapters(scores: Sequence[Score]) -> Comparison | None:
    """Compares the latest adapter on trial with the one that it replaced."""
    trials = [(one, one.trial.adapter) for one in scores if one.trial]
    return _paired(
        Cause.ADAPTER,
        (one for one, adapter in trials if adapter == trials[-1][1]),
        lambda one: one.trial.replaced if one.trial else None,
        [lambda one: one.kind == SpanKind.IDIOM, lambda one: True],
    )


def compare_statements(stream: Stream) -> Comparison | None:
    """Compares each measure's scores apart. The latest measure that has a verdict decides."""
    measures = dict.fromkeys(one.measure for one in reversed(stream.scores))
    found = [one for measure in measures if (one := _against_reference(stream, measure))]
    return min(found, key=lambda one: one.verdict == Verdict.NOT_ENOUGH_DATA, default=None)


def compare_libraries(stream: Stream) -> Iterator[Comparison]:
    """Compares each new library with the module's others, or with all its code if those are few."""
    past = stream.reference.scores if stream.reference else ()
    ordinary = _ordinary((*past, *stream.scores), STATEMENTS)
    uses = [one for one in ordinary if one.name]
    reference = (uses if is_enough(uses) else ordinary)[:REFERENCE_SCORES]
    libraries: dict[str, list[Score]] = {}
    for one in stream.scores:
        if one.kind == SpanKind.STATEMENT and one.is_novel:
            libraries.setdefault(one.name, []).append(one)
    for number, scores in enumerate(libraries.values() if is_enough(reference) else (), 1):
        error = ERRORS[Cause.LIBRARY] / (number * (number + 1))
        yield _unpaired(Cause.LIBRARY, scores, reference, error, LEAST_DROP)


def loss_has_risen(stream: Stream, measure: Measure) -> bool:
    own, reference = _sides(stream, measure)
    sample = _sample([*reference, *own], lambda one: -one.log_loss)
    drop = find_drop(sample, len(reference), _LOG_LOSS_ERROR)
    return bool(drop and drop.is_certain)


def _ordinary(scores: Iterable[Score], measure: Measure) -> list[Score]:
    return [one for one in scores if one.measure == measure and one.is_ordinary]


def _files(scores: Iterable[Score]) -> int:
    return len({one.file for one in scores})


def _paired(
    cause: Cause,
    scores: Iterable[Score],
    compared_outcome: Callable[[Score], Outcome | None],
    groups: Sequence[Callable[[Score], bool]],
) -> Comparison | None:
    """Compares two adapters on the same spans.

    A file counts once for each idiom, and once for its statements. Only its first pass is used,
    since later passes over the same file are not independent of it.
    """
    units: dict[tuple[str, str], list[tuple[Score, Outcome]]] = {}
    for one in scores:
        if outcome := compared_outcome(one):
            unit = units.setdefault((one.file, one.name if one.kind == SpanKind.IDIOM else ""), [])
            if not unit or unit[0][0].pass_id == one.pass_id:
                unit.append((one, outcome))
    if not units:
        return None
    losses = [fmean(one.log_loss - other.log_loss for one, other in u) for u in units.values()]
    members = np.array([[is_in(unit[0][0]) for unit in units.values()] for is_in in groups])
    members = members[members.any(axis=1)]
    evidence = weigh(np.array(losses) - _TOLERANCE, members, ERRORS[cause])
    chosen = [u for u, is_in in zip(units.values(), members[evidence.group], strict=True) if is_in]
    own = tuple(one for unit in chosen for one, _ in unit)
    expected = fmean(other.exact for unit in chosen for _, other in unit)
    is_lower = fmean(one.exact for one in own) < expected
    if not (is_lower and (evidence.is_certain or evidence.needed)):
        return Comparison(cause, Verdict.STABLE, own, expected)
    files = max(0, FEWEST_PAIRED_FILES - _files(own))
    if evidence.is_certain and not files:
        return Comparison(cause, Verdict.DRIFTING, own, expected)
    needed = math.ceil(max(files, evidence.needed or 0) * len(own) / len(chosen))
    return Comparison(cause, Verdict.NOT_ENOUGH_DATA, own, expected, needed, files)


def _sides(stream: Stream, measure: Measure) -> tuple[list[Score], list[Score]]:
    """The stream's ordinary scores, and its reference's if those are enough to compare with."""
    past = _ordinary(stream.reference.scores if stream.reference else (), measure)
    return _ordinary(stream.scores, measure), past[:REFERENCE_SCORES] if is_enough(past) else []


def _against_reference(stream: Stream, measure: Measure) -> Comparison | None:
    own, reference = _sides(stream, measure)
    if not own:
        return None
    return _unpaired(Cause.HARDER, own, reference, measure.error, measure.least_drop)


def _unpaired(
    cause: Cause, own: list[Score], reference: list[Score], error: float, least: float
) -> Comparison:
    """Compares scores with a reference of other code. A drop below `least` raises no alarm."""
    drop = find_drop(_sample([*reference, *own], lambda one: one.exact), len(reference), error)
    if drop is None:
        first = first_comparison(len(reference))
        compared = own[first - FEWEST_SCORES :]
        files = max(0, FEWEST_FILES - _files(compared)) if compared else 0
        needed = max(first - len(own), files, 1)
        return Comparison(cause, Verdict.NOT_ENOUGH_DATA, tuple(own), None, needed, files)
    compared = own[drop.start :]
    if drop.is_certain and drop.size >= least:
        verdict, needed = Verdict.DRIFTING, 0
    elif drop.size < LEAST_DROP or drop.interval[1] < DROP_THAT_MATTERS:
        verdict, needed = Verdict.STABLE, 0
    else:  # the margin has to shrink until it shows the drop, or rules a large one out
        wanted = max(drop.size, DROP_THAT_MATTERS - drop.size)
        verdict = Verdict.NOT_ENOUGH_DATA
        needed = math.ceil(len(compared) * ((drop.margin / wanted) ** 2 - 1))
    is_inherited = reference and drop.reference_scores <= len(reference)
    java = (reference if is_inherited else own)[0].setup.java
    return Comparison(cause, verdict, tuple(compared), drop.before, needed, 0, drop, java)


def _sample(scores: Sequence[Score], value_of: Callable[[Score], float]) -> Sample:
    files, kinds = (
        np.unique(column, return_inverse=True)[1]
        for column in ([one.file for one in scores], [one.site for one in scores])
    )
    return Sample(np.array([value_of(one) for one in scores], np.float64), files, kinds)
