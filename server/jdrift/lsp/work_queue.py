"""The one priority queue for all model work: requests first, and background work between keys."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from jdrift.cancellation import CheckCancelled, cancelled_by

Result = TypeVar("Result")


class Priority(IntEnum):
    """The most urgent comes first."""

    REQUEST = 0
    WARM_UP = 1
    """Prefills the prompt at the cursor, where the next request is expected."""
    PREFILL = 2
    """Prefills the rest of the file."""
    SHADOW_SCORE = 3
    MODEL_CHECK = 4


@dataclass(frozen=True)
class Policy:
    idle_seconds: float = 0.0
    """How long after the last key the work may begin."""
    duty: float = 1.0
    """The fraction of the time that it may take. At 0.1, it rests 9 s after a step of 1 s."""
    survives_keys: bool = False


POLICIES = {
    # Only a newer request replaces a request.
    Priority.REQUEST: Policy(survives_keys=True),
    Priority.WARM_UP: Policy(),
    Priority.PREFILL: Policy(idle_seconds=1.0, duty=0.5),
    Priority.SHADOW_SCORE: Policy(idle_seconds=2.0, duty=0.1),
    # A key would throw away part of a large download. Instead, the check runs in a child process
    # at a low priority, which the operating system makes give way.
    Priority.MODEL_CHECK: Policy(idle_seconds=20.0, survives_keys=True),
}


class QueuedJob:
    """Some steps of work that are cancelled together. Leaving its `with` block cancels it."""

    def __init__(self, priority: Priority) -> None:
        self.priority = priority
        self.stop = threading.Event()
        self.check_cancelled = cancelled_by(self.stop)

    def __enter__(self) -> "QueuedJob":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()  # cancelling an asyncio task does not stop the thread that it awaits


class WorkQueue:
    """Is used from the event loop. One thread runs the model, so the model needs no lock."""

    def __init__(self) -> None:
        self.is_paused = False
        self._worker = ThreadPoolExecutor(1, "decode")
        self._newest: dict[Priority, QueuedJob] = {}
        self._queued: set[QueuedJob] = set()
        """The jobs with a step that waits or runs."""
        self._key_at = time.monotonic()
        self._rests_until = dict.fromkeys(Priority, 0.0)
        self._changed = asyncio.Event()

    def open(self, priority: Priority) -> QueuedJob:
        """Begins a job, and cancels the previous job of that priority.

        While the queue is paused, work for the cursor is refused, and other work waits.
        """
        if previous := self._newest.get(priority):
            previous.stop.set()
        job = self._newest[priority] = QueuedJob(priority)
        if self.is_paused and priority <= Priority.WARM_UP:
            job.stop.set()
        self._wake()
        return job

    def note_key(self) -> None:
        """The user has edited, moved or asked. Cancels background work, and restarts its delay."""
        self._key_at = time.monotonic()
        for priority, job in self._newest.items():
            if not POLICIES[priority].survives_keys:
                job.stop.set()
        self._wake()

    def set_paused(self, is_paused: bool) -> None:
        """A pause cancels every job."""
        self.is_paused = is_paused
        if is_paused:
            for job in self._newest.values():
                job.stop.set()
        self._wake()

    async def run(
        self, job: QueuedJob, step: Callable[[CheckCancelled], Result], uses_model: bool = True
    ) -> Result:
        """Runs one step in its turn, or raises Cancelled.

        A step that does not use the loaded model gets its own thread, so no request waits for it.
        """

        def begin() -> Result:
            job.check_cancelled()
            return step(job.check_cancelled)

        self._queued.add(job)
        start = None
        try:
            await self.wait_for_turn(job)
            if not uses_model:
                self._leave(job)
            start, executor = time.monotonic(), self._worker if uses_model else None
            return await asyncio.get_running_loop().run_in_executor(executor, begin)
        finally:
            if start is not None:
                seconds = time.monotonic() - start
                self._rests_until[job.priority] = start + seconds / POLICIES[job.priority].duty
            self._leave(job)

    async def wait_for_turn(self, job: QueuedJob) -> None:
        """Waits for the job's idle delay, its rest, and all more urgent steps."""
        while True:
            job.check_cancelled()
            idle_at = self._key_at + POLICIES[job.priority].idle_seconds
            delay = max(idle_at, self._rests_until[job.priority]) - time.monotonic()
            is_held = self.is_paused or any(one.priority < job.priority for one in self._queued)
            if delay <= 0 and not is_held:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(None if is_held else delay):
                    await self._changed.wait()

    def _leave(self, job: QueuedJob) -> None:
        self._queued.discard(job)
        self._wake()

    def _wake(self) -> None:
        """Has every waiting job check again whether its turn has come."""
        self._changed.set()
        self._changed.clear()
