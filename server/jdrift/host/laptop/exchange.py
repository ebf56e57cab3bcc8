"""The calls behind one suggestion. Each is read in a thread, so that no wait outlasts a key."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from jdrift.cancellation import CheckCancelled
from jdrift.errors import JdriftError
from jdrift.host import protocol
from jdrift.host.laptop.client import Client, Stalled, Unreachable
from jdrift.host.protocol import Frame, HostCall

SHADOW = ""
"""The step under which shadow scores come."""
_ATTEMPTS = 3
_POLL_SECONDS = 0.005
# The time budget leaves out the reading of a prompt, for a local model too.
_PREFILL_SECONDS = 1.0
# A new connection takes a round trip for TCP, one for TLS, and one for the call.
_ROUND_TRIPS_TO_CONNECT = 3

Ask = Callable[..., HostCall]
"""Builds a call, given the fields that every call has."""


@dataclass
class _Stream:
    serial: int
    wanted: str
    next_step: str | None = None
    is_accepted: bool = False
    called_at: float = field(default_factory=time.monotonic)
    has_ended: bool = False
    error: Exception | None = None


class Exchange:
    def __init__(self, client: Client, check_cancelled: CheckCancelled, **fields: Any) -> None:
        self._client, self._check_cancelled, self.fields = client, check_cancelled, fields
        self._arrived = threading.Condition()
        self.frames: dict[str, Frame] = {}
        """The scores that have arrived, by step. The caller may put in the last suggestion's."""
        self._stream: _Stream | None = None
        self.round_trips = 0
        self.patience = 0
        """How many other steps to sit through, in the hope that the wanted one comes next."""
        self.budget_seconds = math.inf
        """How long the host may be silent, apart from the network's delay and the prefill."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._stream and not self._stream.has_ended:
            threading.Thread(target=self._cancel, args=[self._stream], daemon=True).start()

    def frame(self, step: str, path: str, ask: Ask) -> Frame:
        """Waits for one step. It makes a new call only if the host is not about to send it."""
        attempts, until = 0, len(self.frames) + self.patience
        if not self._stream:  # the host has to say that the token and the adapter still hold
            self.frames.pop(step, None)
        while True:
            self._check_cancelled()
            with self._arrived:
                if step in self.frames:
                    return self.frames[step]
                if (stream := self._stream) and self._may_bring(stream, step, until):
                    self._wait_for(stream)
                    continue
            if stream and stream.wanted == step:
                error = stream.error or Unreachable(f"the host {self._client.url} broke off")
                if attempts == _ATTEMPTS or not isinstance(error, Unreachable):
                    raise error
            attempts += 1
            self._call(step, path, ask)

    def _wait_for(self, stream: _Stream) -> None:
        """Waits for a moment, and raises Stalled once the host has been silent for too long."""
        client, start = self._client, time.monotonic()
        connecting = min(_ROUND_TRIPS_TO_CONNECT * client.latency, _PREFILL_SECONDS)
        silence, allowed = start - stream.called_at, self.budget_seconds + connecting
        if stream.is_accepted or silence <= allowed:
            # Each key cancels the last one's call, so the waits of several keys are added up.
            silence, allowed = client.waited, self.budget_seconds + _PREFILL_SECONDS
        if silence > allowed:
            client.waited = 0.0
            raise Stalled(client.url, allowed)
        if not self._arrived.wait(_POLL_SECONDS) and math.isfinite(allowed):
            client.waited += time.monotonic() - start

    def _may_bring(self, stream: _Stream, step: str, until: int) -> bool:
        is_on_the_way = stream.next_step in (None, step) or stream.next_step in self.frames
        is_patient = len(self.frames) < until
        return not stream.has_ended and (stream.wanted == step or is_on_the_way or is_patient)

    def _call(self, step: str, path: str, ask: Ask) -> None:
        stream = self._stream = _Stream(next(self._client.serials), step)
        sequel = {"is_sequel": True} if self.round_trips else {}
        call = ask(serial=stream.serial, **self.fields | sequel)
        self.round_trips += 1
        threading.Thread(target=self._read, args=[stream, path, call], daemon=True).start()

    def _read(self, stream: _Stream, path: str, call: HostCall) -> None:
        try:
            for frame in self._client.frames(path, call):
                with self._arrived:
                    if frame.step or frame.shadow is not None:
                        self.frames[frame.step or SHADOW] = frame
                        self._client.waited = 0.0
                    stream.next_step = frame.next_step
                    stream.is_accepted = True
                    self._arrived.notify()
        except Exception as error:
            stream.error = error
        with self._arrived:
            stream.has_ended = True
            self._arrived.notify()

    def _cancel(self, stream: _Stream) -> None:
        """Hanging up would do, but the next key would have to connect again."""
        with suppress(JdriftError):
            self._client.send(protocol.CANCEL, protocol.Cancel(serial=stream.serial))
