"""A team's figures, on a volume that replicas share.

Each file has one writer, so nothing rests on locks, which such volumes may not keep.
"""

import json
import logging
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from jdrift.background import FailureLog
from jdrift.monitor.database import explaining
from jdrift.monitor.rows import Row, count_row, parse_count, parse_score, score_row
from jdrift.monitor.signals import TEAM, Count, Score
from jdrift.monitor.store import MAX_SCORES, RETENTION_DAYS, EventStore, monitor_folder, today
from jdrift.permissions import make_private_folder, private_opener
from jdrift.storage import write_atomically

_WRITE_EVERY_SECONDS = 5

Event = TypeVar("Event")

logger = logging.getLogger(__name__)


def _folder() -> Path:
    return monitor_folder() / TEAM


class PoolWriter:
    """Writes one replica's events to files of its own. It is thread-safe."""

    def __init__(self) -> None:
        self._name = uuid.uuid4().hex[:12]
        self._lock = threading.Lock()
        self._totals: dict[tuple[object, ...], Count] = {}
        self._written_at = -math.inf
        self._log = FailureLog(logger)
        self._flush: threading.Timer | None = None

    def add_scores(self, scores: Iterable[Score]) -> None:
        path = self._path(today(), "scores")
        with self._lock, explaining(path):
            if not path.exists():
                make_private_folder(path.parent)
                _expire()
            with open(path, "ab", opener=private_opener) as file:
                file.write(b"\n" + _lines(map(score_row, scores)))  # in case a line was cut short

    def add_counts(self, counts: Iterable[Count]) -> None:
        with self._lock:
            for one in counts:
                old = self._totals.get(one[:5], one._replace(times=0, seconds=0.0))
                total = one._replace(times=old.times + one.times, seconds=old.seconds + one.seconds)
                self._totals[one[:5]] = total
            if not self._flush:
                wait = self._written_at + _WRITE_EVERY_SECONDS - time.monotonic()
                self._flush = threading.Timer(max(0, wait), self._write_counts)
                self._flush.start()

    def _write_counts(self) -> None:
        with self._lock, self._log.surviving("the team's counts cannot be written"):
            self._flush, self._written_at = None, time.monotonic()
            for day in sorted({one.day for one in self._totals.values()}):
                rows = (count_row(one) for one in self._totals.values() if one.day == day)
                write_atomically(self._path(day, "counts"), _lines(rows))
            self._totals = {key: one for key, one in self._totals.items() if one.day >= day}

    def _path(self, day: int, kind: str) -> Path:
        return _folder() / f"{day}.{self._name}.{kind}-1"


class Pool(EventStore):
    """The team's events, after any that this data folder's own editors have recorded."""

    @classmethod
    def team_only(cls) -> Self:
        """Leaves out this machine's own events and replays, which name folders and libraries.

        It does so by naming a store that is never written.
        """
        return cls(_folder() / "events.sqlite")

    def counts(self) -> list[Count]:
        paths = sorted(_folder().glob("*.counts-1"))
        return [*super().counts(), *(one for path in paths for one in _read(path, parse_count))]

    def scores(self, workspace: str | None = None) -> list[Score]:
        pooled: list[Score] = []
        last_day = None
        for path in sorted(_folder().glob("*.scores-1"), reverse=True):
            if workspace not in (None, TEAM) or (
                len(pooled) >= MAX_SCORES and _day(path) != last_day
            ):
                break
            pooled, last_day = [*pooled, *_read(path, parse_score)], _day(path)
        return super().scores(workspace) + sorted(pooled, key=lambda one: one.time)[-MAX_SCORES:]


def _day(path: Path) -> str:
    return path.name.partition(".")[0]


def _expire() -> None:
    """Deletes old scores. Counts stay, since a counter that fell would look like a restart."""
    for path in _folder().glob("*.scores-1"):
        if _day(path) < str(today() - RETENTION_DAYS):
            path.unlink(missing_ok=True)


def _lines(rows: Iterable[Row]) -> bytes:
    return "\n".join(map(json.dumps, rows)).encode()


def _read(path: Path, parse: Callable[[Row], Event | None]) -> Iterator[Event]:
    """A line that is damaged, or still being written, is skipped."""
    with explaining(path), suppress(FileNotFoundError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                if event := parse(tuple(json.loads(line))):
                    yield event
