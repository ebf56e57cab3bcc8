"""Each editor's session, within one bound on memory for all. The least recently used go first."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from jdrift.host.limits import EDITORS_A_USER, RUNNING_A_USER, Limits, Refusal
from jdrift.inference.scheduled_session import ScheduledSession
from jdrift.inference.scheduler import Job
from jdrift.inference.session import Session
from jdrift.inference.shared_weights import SharedWeights


class Caller(NamedTuple):
    user: str
    editor: str


@dataclass
class RemoteEditor:
    scheduled: ScheduledSession | None = None
    serial: int = -1
    jobs: list[Job] = field(default_factory=list)
    size: int = 0
    one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def stop_up_to(self, serial: int) -> None:
        if serial >= self.serial:
            self.serial = serial
            for job in self.jobs:
                job.cancel()


class Editors:
    """Thread-safe."""

    def __init__(self, weights: SharedWeights, limits: Limits) -> None:
        self._weights, self._limits = weights, limits
        self._lock = threading.Lock()
        self._editors: OrderedDict[Caller, RemoteEditor] = OrderedDict()
        self._usual_size = 0
        """The bytes that a new editor's session is assumed to need."""

    def __len__(self) -> int:
        return len(self._editors)

    @property
    def size(self) -> int:
        return sum(one.size for one in list(self._editors.values()))

    @property
    def running(self) -> int:
        return sum(bool(one.jobs) for one in list(self._editors.values()))

    def admit(self, caller: Caller, serial: int, job: Job) -> RemoteEditor:
        """It stops that editor's earlier calls. `lending` must follow."""
        with self._lock:
            editor = self._editors.get(caller) or RemoteEditor(size=self._usual_size)
            if serial <= editor.serial:  # it was overtaken on the way
                job.cancel()
            else:
                editor.stop_up_to(serial)
            self._require_room(caller, editor)
            editor.jobs.append(job)
            self._editors[caller] = editor
            self._editors.move_to_end(caller)
            self._evict(caller.user)
            return editor

    def cancel(self, caller: Caller, serial: int) -> None:
        with self._lock:
            if editor := self._editors.get(caller):
                editor.stop_up_to(serial)

    @contextmanager
    def lending(self, editor: RemoteEditor, job: Job) -> Iterator[ScheduledSession]:
        try:
            with editor.one_at_a_time:
                scheduled = editor.scheduled or ScheduledSession(Session(self._weights), job)
                editor.scheduled, scheduled.job = scheduled, job
                try:
                    yield scheduled
                finally:
                    editor.size = scheduled.session.size
        finally:
            with self._lock:
                editor.jobs.remove(job)
                self._usual_size = self._usual_size or editor.size
                self._evict(job.user)

    def forget(self) -> None:
        with self._lock:
            for editor in self._editors.values():
                editor.scheduled, editor.size = None, 0

    def _require_room(self, caller: Caller, editor: RemoteEditor) -> None:
        busy = {key: one for key, one in self._editors.items() if one.jobs}
        if (
            sum(len(one.jobs) for key, one in busy.items() if key.user == caller.user)
            >= RUNNING_A_USER
        ):
            reason = f"a token may have {RUNNING_A_USER} requests running"
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, reason)
        needed = editor.size + sum(one.size for one in busy.values())
        is_full = len(busy) >= self._limits.requests or needed > self._most_bytes
        if is_full and busy and not editor.jobs:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "it is full")

    def _evict(self, user: str) -> None:
        size, own = self.size, sum(key.user == user for key in self._editors)
        for key, editor in list(self._editors.items()):
            is_spare = key.user == user and own > EDITORS_A_USER
            if not editor.jobs and (is_spare or size > self._most_bytes):
                del self._editors[key]
                size, own = size - editor.size, own - (key.user == user)

    @property
    def _most_bytes(self) -> int:
        return self._limits.cache_megabytes * 1_000_000
