"""Queues events and writes them from a thread of its own, so that no request waits for the disk."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from jdrift.background import FailureLog
from jdrift.errors import JdriftError
from jdrift.monitor.signals import LATENCY, Count, Labels, Score, Use, bucket_of
from jdrift.monitor.store import EventStore, today
from jdrift.monitor.verdicts import Finding, findings_of

_WRITE_EVERY_SECONDS = 5
_LAST_WRITE_SECONDS = 0.5
# Verdicts read every score, so working them out may take only one part in this many of the time.
_JUDGING_ONE_IN = 200
# While the store cannot be written, events beyond these are lost.
_MOST_COUNTS, _MOST_SCORES = 20_000, 1_000

logger = logging.getLogger(__name__)


class Recorder:
    def __init__(self, store: EventStore, on_change: Callable[[], object]) -> None:
        self.findings: dict[str, list[Finding]] = {}
        """The latest findings, by workspace."""
        self.problem: str | None = None
        self._store = store
        self._on_change = on_change
        self._counts: deque[Count] = deque(maxlen=_MOST_COUNTS)
        self._scores: deque[Score] = deque(maxlen=_MOST_SCORES)
        self._workspaces: list[str] = []
        self._judged: object = None
        self._judge_after = 0.0
        self._expired_on = 0
        self._log = FailureLog(logger)
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def count(self, labels: Labels, use: Use, times: int = 1) -> None:
        self._counts.append(Count(today(), labels, use, times=times))

    def time(self, labels: Labels, stage: str, seconds: float) -> None:
        self._counts.append(Count(today(), labels, LATENCY, stage, bucket_of(seconds), 1, seconds))

    def score(self, scores: Iterable[Score]) -> None:
        self._scores.extend(scores)
        self._wake.set()

    def judge(self, workspaces: Iterable[Path]) -> None:
        self._workspaces, self._judge_after = list(map(str, workspaces)), 0.0
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(_LAST_WRITE_SECONDS)

    def _run(self) -> None:
        is_last = False
        while not is_last:
            self._wake.wait(_WRITE_EVERY_SECONDS)
            self._wake.clear()
            is_last, problem = self._closing, None
            try:
                is_idle = not self._counts
                self._write()
                if (is_idle or not self.findings) and time.monotonic() >= self._judge_after:
                    self._judge()
            except JdriftError as error:
                problem = str(error)
            except Exception as error:
                problem = "monitoring failed: see the log"
                self._log.report("monitoring failed", error)
            if problem != self.problem:
                self.problem = problem
                with self._log.surviving("the monitor's state cannot be announced"):
                    self._on_change()

    def _write(self) -> None:
        counts = [self._counts.popleft() for _ in range(len(self._counts))]
        scores = [self._scores.popleft() for _ in range(len(self._scores))]
        try:
            # An empty store is created too, since commands count swaps only if there is one.
            if counts or scores or not self._store.exists():
                self._store.add(counts, scores)
        except JdriftError:
            self._counts.extendleft(reversed(counts))
            self._scores.extendleft(reversed(scores))
            raise
        if self._expired_on != today():
            self._store.expire()
            self._expired_on = today()

    def _judge(self) -> None:
        start, workspaces = time.monotonic(), self._workspaces
        if (state := (workspaces, self._store.scores_stamp())) != self._judged:
            self.findings = {one: findings_of(self._store.scores(one)) for one in workspaces}
            self._judged = state
            self._judge_after = start + _JUDGING_ONE_IN * (time.monotonic() - start)
            self._on_change()
