"""Draws a finding's periods as lines. Coordinates run from 0 to 100, and 0 is the top."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from jdrift.monitor import timeline
from jdrift.monitor.comparisons import fitting
from jdrift.monitor.signals import Score
from jdrift.monitor.timeline import Period

_MOST_PERIODS = 6
_STEPS_A_PERIOD = 6

Line = list[tuple[float, float]]


@dataclass(frozen=True)
class Panel:
    """One period's part of the chart. All are equally wide, so that a short period can be seen."""

    change: str
    date: str
    lines: dict[str, Line]
    rates: dict[str, str]
    points: int
    """How many points were measured. A series with one point is drawn as a level line."""


def chart_of(periods: Sequence[Period]) -> list[Panel]:
    """The panels of the latest periods, or none if they have fewer than two points in all."""
    panels = list(map(_panel, periods[-_MOST_PERIODS:]))
    return panels if sum(panel.points for panel in panels) > 1 else []


def _panel(period: Period) -> Panel:
    judged = [one for one in period.idioms if fitting(one)]
    idioms = judged or period.idioms
    series: dict[str, tuple[list[Score], int, Callable[[Score], float]]] = {
        "statements": (period.statements, timeline.FEWEST_STATEMENTS, _exact),
        "idioms": (idioms, timeline.FEWEST_IDIOMS, _exact),
        "fitting": (judged, timeline.FEWEST_IDIOMS, _fitting),
        "replaced": ([one for one in idioms if one.trial], timeline.FEWEST_IDIOMS, _replaced),
    }
    lines, rates, points = {}, {}, 0
    for name, (scores, fewest, measure) in series.items():
        if runs := timeline.bins(scores, fewest, _STEPS_A_PERIOD):
            heights = [100 - 100 * fmean(map(measure, run)) for run in runs]
            points += len(heights)
            heights *= 2 if len(heights) == 1 else 1
            lines[name] = [(4 + 92 * at / (len(heights) - 1), y) for at, y in enumerate(heights)]
            rates[name] = f"{fmean(map(measure, scores)):.0%}"
    return Panel(period.change, period.date, lines, rates, points)


def _exact(score: Score) -> float:
    return score.exact


def _fitting(score: Score) -> float:
    return outcome.exact if (outcome := fitting(score)) else 0


def _replaced(score: Score) -> float:
    return score.trial.replaced.exact if score.trial else 0
