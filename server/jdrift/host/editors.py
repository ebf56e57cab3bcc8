"""Each editor's cache, within one bound for all. The least recently used go first."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from jdrift.host.limits import EDITORS_A_USER, RUNNING_A_USER, Limits, Refusal
from jdrift.inference.fork import Fork
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.scheduler import Job


class Caller(NamedTuple):
    user: str
    editor: str


@dataclass
class RemoteEditor:
    fork: Fork | None = None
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

    def __init__(self, model: OnnxModel, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._lock = threading.Lock()
        self._editors: OrderedDict[Caller, RemoteEditor] = OrderedDict()
        self._usual_size = 0
        """What a new editor is taken to need."""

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
    def lending(self, editor: RemoteEditor, job: Job) -> Iterator[Fork]:
        try:
            with editor.one_at_a_time:
                fork = editor.fork = editor.fork or Fork(self._model)
                fork.job = job
                try:
                    yield fork
                finally:
                    editor.size = fork.size
        finally:
            with self._lock:
                editor.jobs.remove(job)
                self._usual_size = self._usual_size or editor.size
                self._evict(job.user)

    def forget(self) -> None:
        with self._lock:
            for editor in self._editors.values():
                editor.fork, editor.size = None, 0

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
