"""Renders the dashboard: one HTML page, which has no script and loads nothing else."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2

from jdrift.errors import JdriftError
from jdrift.monitor import wording
from jdrift.monitor.chart import chart_of
from jdrift.monitor.signals import Score, Use
from jdrift.monitor.store import EventStore, today
from jdrift.monitor.timeline import date_of, periods_of
from jdrift.monitor.usage import Usage, usage_by
from jdrift.monitor.verdicts import Finding, findings_of

_WEEK, _MONTH = 7, 30


def render(store: EventStore) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    month = [one for one in store.counts() if 0 <= today() - one.day < _MONTH]
    week = [one for one in month if today() - one.day < _WEEK]
    cards = [
        _card(finding, scores)
        for scores in (store.scores(), *_replays(store))
        for finding in sorted(findings_of(scores), key=lambda one: -one.scores[-1].time)
    ]
    cards.sort(key=lambda card: not card["advice"])
    return pages.get_template("dashboard.html").render(
        current=[card for card in cards if card["is_current"]],
        earlier=[card for card in cards if not card["is_current"]],
        week=Usage.of(week),
        levels=sorted(usage_by(week, lambda one: one.labels.java).items()),
        month=sorted(usage_by(month, lambda one: one.labels).items()),
        uses=list(Use),
    )


def _replays(store: EventStore) -> Iterator[list[Score]]:
    """Each repository's latest replay. A damaged one is skipped, and the doctor reports it."""
    latest: dict[str, Path] = {}
    with suppress(OSError):
        for path in sorted(store.replays.glob("*.sqlite"), key=lambda path: path.stat().st_mtime):
            with suppress(JdriftError):
                latest |= dict.fromkeys(EventStore(path).workspaces(), path)
    for path in latest.values():
        with suppress(JdriftError):
            yield EventStore(path).scores()


def _card(finding: Finding, scores: list[Score]) -> dict[str, Any]:
    last = finding.scores[-1]
    return {
        "is_current": finding.is_current,
        "name": Path(finding.workspace).name,
        "java": finding.setup.java,
        "heading": wording.heading(finding),
        "workspace": finding.workspace,
        "replayed_to": last.commit and date_of(last.time),
        "verdict": finding.verdict,
        "summary": wording.summary(finding),
        "advice": wording.advice(finding),
        "details": wording.details(finding),
        "panels": chart_of(periods_of(finding, scores)) if finding.is_current else [],
    }
