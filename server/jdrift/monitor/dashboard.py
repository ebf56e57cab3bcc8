"""One page, with no script and nothing from elsewhere."""

import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from jdrift.monitor import wording
from jdrift.monitor.signals import LATENCY, LATENCY_BOUNDS, Count, Labels, Use
from jdrift.monitor.store import DAY_SECONDS, EventStore
from jdrift.monitor.verdicts import Finding, findings_of

_DAYS = 30
_WINDOW = 100
_MOST_POINTS = 200


def render(store: EventStore) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    days = range((today := int(time.time() // DAY_SECONDS)) - _DAYS + 1, today + 1)
    counts = [one for one in store.counts() if one.day in days]
    findings = sorted(findings_of(store.scores()), key=lambda one: -one.stream.scores[-1].time)
    return pages.get_template("dashboard.html").render(
        current=[_card(one) for one in findings if one.stream.is_current],
        earlier=[_card(one) for one in findings if not one.stream.is_current],
        window=_WINDOW,
        days=_daily(counts, days),
        uses=[use.replace("_", " ") for use in Use],
        rows=_rows(counts),
    )


def _card(finding: Finding) -> dict[str, Any]:
    """The chart's places run from 0 to 1."""
    stream = finding.stream
    has_risen = stream.reference and finding.reference_java != stream.setup.java
    past = stream.reference.scores if stream.reference and has_risen else []
    values = [one.exact for one in (*past, *stream.scores)]
    width = min(_WINDOW, len(values))
    means = np.convolve(values, np.full(width, 1 / width), "valid")
    ends = range(0, len(means), -(-len(means) // _MOST_POINTS))
    return {
        "heading": wording.heading(finding),
        "workspace": stream.workspace,
        "verdict": finding.verdict,
        "text": " ".join([wording.summary(finding), *wording.details(finding)]),
        "scores": len(values),
        "line": [((at + width) / len(values), means[at]) for at in ends],
        "reference": finding.exact and finding.exact.before,
        "start": finding.exact and (len(past) + finding.exact.start) / len(values),
    }


def _daily(counts: list[Count], days: range) -> list[dict[str, Any]]:
    totals: Counter[tuple[int, str]] = Counter()
    for one in counts:
        totals[one.day, one.signal] += one.times
    return [
        {
            "date": datetime.fromtimestamp(day * DAY_SECONDS, UTC).date().isoformat(),
            "shown": totals[day, Use.SHOWN],
            "accepted": totals[day, Use.ACCEPTED],
        }
        for day in days
    ]


def _rows(counts: list[Count]) -> list[list[object]]:
    groups: dict[Labels, list[Count]] = defaultdict(list)
    for one in counts:
        groups[one.labels].append(one)
    return [
        [
            *(label or "" for label in labels),
            *(f"{sum(one.times for one in group if one.signal == use):,}" for use in Use),
            *(_latency(group, share) for share in (0.5, 0.95)),
        ]
        for labels, group in sorted(groups.items())
    ]


def _latency(counts: list[Count], share: float) -> str:
    whole = [one for one in counts if (one.signal, one.stage) == (LATENCY, "total")]
    whole.sort(key=lambda one: one.bucket)
    wanted, bounds = share * sum(one.times for one in whole), LATENCY_BOUNDS
    for one, so_far in zip(whole, accumulate(one.times for one in whole), strict=True):
        if so_far >= wanted:
            is_past_the_last = one.bucket == len(bounds)
            return (
                f"> {1000 * bounds[-1]:,.0f}"
                if is_past_the_last
                else f"≤ {1000 * bounds[one.bucket]:,.0f}"
            )
    return ""
