"""The history of a finding's modules, cut at each upgrade and swap. Charts are drawn from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from jdrift.monitor.signals import Score, Setup
from jdrift.monitor.verdicts import Finding
from jdrift.scoring.places import SpanKind

# The scores behind one point of a chart. With fewer, the point would be mostly noise.
FEWEST_IDIOMS, FEWEST_STATEMENTS = 10, 40
_LAST_DAY = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Period:
    change: str
    """What began the period, such as "moved to Java 17"."""
    scores: tuple[Score, ...]

    @property
    def date(self) -> str:
        return date_of(self.scores[0].time)

    @property
    def idioms(self) -> list[Score]:
        return [one for one in self.scores if one.kind == SpanKind.IDIOM]

    @property
    def statements(self) -> list[Score]:
        return [one for one in self.scores if one.kind != SpanKind.IDIOM]


def date_of(time: float) -> str:
    return datetime.fromtimestamp(min(max(time, 0), _LAST_DAY), UTC).date().isoformat()


def periods_of(finding: Finding, scores: Iterable[Score]) -> list[Period]:
    """A period begins when the first of the finding's modules changes its setup."""
    modules = {one.module for one in finding.scores}
    periods: list[tuple[str, list[Score]]] = []
    setups: dict[str, Setup] = {}
    marked: Setup | None = None
    for one in scores:
        if one.workspace == finding.workspace and one.module in modules:
            before = setups.get(one.module)
            if marked is None or (before and one.setup not in (before, marked)):
                periods.append((_change(before, one), []))
                marked = one.setup
            setups[one.module] = one.setup
            periods[-1][1].append(one)
    return [Period(change, tuple(own)) for change, own in periods]


def bins(scores: Sequence[Score], fewest: int, most: int) -> list[Sequence[Score]]:
    """Splits the scores into at most `most` equal runs, each of at least `fewest`."""
    count = min(most, len(scores) // fewest)
    return [scores[len(scores) * n // count : len(scores) * (n + 1) // count] for n in range(count)]


def exact_match(scores: Iterable[Score]) -> float:
    return fmean(one.exact for one in scores)


def _change(before: Setup | None, score: Score) -> str:
    if before is None:
        return f"Java {score.setup.java}"
    if before.java != score.setup.java:
        return f"moved to Java {score.setup.java}"
    if before.model_hash != score.setup.model_hash:
        return "another model"
    return "another adapter" if score.adapter else "no adapter"
