"""Shares one model among many users' threads: the least served goes next, and steps are batched."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jdrift.background import FailureLog
from jdrift.cancellation import Cancelled
from jdrift.inference.batch import Batch, Row
from jdrift.inference.interface import Logits

# A thread between two steps is waited for, or each of its steps would queue behind a prefill.
_LINGER_SECONDS = 0.004

logger = logging.getLogger(__name__)


class Job:
    """One request's claim on the model."""

    def __init__(self, scheduler: "Scheduler", user: str, is_background: bool = False) -> None:
        self.user, self.is_background = user, is_background
        self.is_cancelled = False
        self.row: Row | None = None
        self.outcome: Logits | Exception | None = None
        """The scores or the error from a batch. None if the job runs the model by itself."""
        self.woken = threading.Event()
        self.has_turn = False
        self._scheduler = scheduler

    @property
    def is_alone(self) -> bool:
        return all(job is self or job.is_background for job in self._scheduler.active)

    def cancel(self) -> None:
        self._scheduler.cancel(self)

    def check_cancelled(self) -> None:
        """If the job has the turn, this also lets the jobs that wait go first."""
        if self.is_cancelled:
            raise Cancelled
        if self.has_turn:
            self._scheduler.end_turn(self)
            self._scheduler.wait(self, None)

    @contextmanager
    def turn(self, row: Row | None = None) -> Iterator[Logits | None]:
        """The row's scores if a batch has taken it. If not, the caller may run the model."""
        if self.has_turn:
            yield None
            return
        try:
            yield self._scheduler.wait(self, row)
        finally:
            self._scheduler.end_turn(self)


class Scheduler:
    def __init__(self, batch: Batch | None, on_run: Callable[[list[Job], float], None]) -> None:
        """`on_run` is told who was served together, and for how many seconds."""
        self._batch, self._on_run = batch, on_run
        self._changed = threading.Condition()
        self.active: list[Job] = []
        self._waiting: list[Job] = []
        self._served: dict[str, float] = {}
        """Seconds, by user. Nobody saves them up while away, or pays for long past."""
        self._finished: list[Row] = []
        self._last_rows: dict[Job, Row] = {}
        self._turn_over = threading.Event()
        self._log = FailureLog(logger)
        self.thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self.thread.start()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @contextmanager
    def running(self, job: Job) -> Iterator[Job]:
        with self._changed:
            others = [self._served[one.user] for one in self.active if not one.is_background]
            if not self.active:
                self._served.clear()
            self._served[job.user] = max(self._served.get(job.user, 0), min(others, default=0))
            self.active.append(job)
        try:
            yield job
        finally:
            with self._changed:
                self.active.remove(job)
                self._leave_slot(job)
                self._changed.notify()

    def wait(self, job: Job, row: Row | None) -> Logits | None:
        with self._changed:
            if job.is_cancelled:
                raise Cancelled
            job.row, job.outcome = row, None
            job.woken.clear()
            self._waiting.append(job)
            self._changed.notify()
        job.woken.wait()
        outcome: Logits | Exception | None = job.outcome
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def end_turn(self, job: Job) -> None:
        if job.has_turn:
            job.has_turn = False
            self._turn_over.set()

    def cancel(self, job: Job) -> None:
        with self._changed:
            job.is_cancelled = True
            if job in self._waiting:
                self._waiting.remove(job)
                job.outcome = Cancelled()
                job.woken.set()

    def _leave_slot(self, job: Job) -> None:
        if row := self._last_rows.pop(job, None):
            self._finished.append(row)

    def _run(self) -> None:
        while True:
            jobs, is_batch = self._next()
            start = time.perf_counter()
            if is_batch:
                done = self._step(jobs)
            else:
                self._turn_over.clear()
                jobs[0].has_turn, done = True, []
                jobs[0].woken.set()
                self._turn_over.wait()
            seconds = time.perf_counter() - start
            with self._changed:
                for job in jobs:
                    self._served[job.user] = self._served.get(job.user, 0) + seconds / len(jobs)
                    if is_batch and job not in done:
                        self._waiting.append(job)
            with self._log.surviving("a step cannot be counted"):
                self._on_run(jobs, seconds)
            for job in done:
                job.woken.set()

    def _next(self) -> tuple[list[Job], bool]:
        with self._changed:
            while True:
                self._changed.wait_for(lambda: self._waiting)
                self._changed.wait_for(self._are_all_waiting, _LINGER_SECONDS)
                if self._waiting:  # unless it was cancelled meanwhile
                    break
            self._waiting.sort(key=lambda job: (job.is_background, self._served[job.user]))
            together = []
            # A job that goes alone meets its own error in its own thread.
            with self._log.surviving("a batch cannot be formed"):
                together = self._together()
            jobs = together or self._waiting[:1]
            self._waiting = [job for job in self._waiting if job not in jobs]
            if together:
                self._last_rows |= {job: job.row for job in jobs if job.row}
            else:
                self._leave_slot(jobs[0])
            return jobs, bool(together)

    def _are_all_waiting(self) -> bool:
        return len(self._waiting) == len(self.active)

    def _together(self) -> list[Job]:
        """The first that waits, and those that can step with it. None if it had better go alone."""
        if not (batch := self._batch):
            return []
        while self._finished:
            batch.release(self._finished.pop().base)
        first = self._waiting[0]
        if not (first.row and batch.takes(first.row)):
            return []
        jobs = [job for job in self._waiting if job.row and batch.takes(job.row)][: batch.size]
        return jobs if len(jobs) > 1 or batch.holds(first.row) else []

    def _step(self, jobs: list[Job]) -> list[Job]:
        assert self._batch
        rows = [job.row for job in jobs if job.row]
        outcomes: list[Logits | Exception | None]
        try:
            outcomes = [*self._batch.step(rows)]
        except Exception as error:
            outcomes = [error for _ in jobs]
            for row in rows:
                with self._log.surviving("a batch slot cannot be freed"):
                    self._batch.release(row.base)
        for job, outcome in zip(jobs, outcomes, strict=True):
            job.outcome = outcome
        return [job for job in jobs if job.outcome is not None]
