"""Runs all model work off the event loop: the newest request, and background work between keys."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from jdrift.cancellation import Cancelled, CheckCancelled, cancelled_by
from jdrift.completion.analysis import LINE_FINISHED
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.prefill import Step
from jdrift.completion.request import Request, Suggestion
from jdrift.inference.runtime import Device
from jdrift.lsp.background_prefill import BackgroundPrefill
from jdrift.lsp.model_manager import ModelManager
from jdrift.lsp.model_review import ModelReview
from jdrift.lsp.workspaces import Workspaces
from jdrift.models.store import ModelStore
from jdrift.project.detector import Detector
from jdrift.project.level import Level

Result = TypeVar("Result")


class Engine:
    def __init__(self, store: ModelStore, device: Device) -> None:
        self._detector = Detector()
        self._worker = ThreadPoolExecutor(1, "decode")
        self._superseded = threading.Event()
        self._interrupted = threading.Event()
        self._warming: asyncio.Future[None] | None = None
        self.models = ModelManager(store, device)
        self.workspaces = Workspaces(self._detector)
        self.review = ModelReview(store, device)
        self.prefill = BackgroundPrefill(
            self._plan, lambda step: self._run(step, threading.Event())
        )
        self.is_paused = False

    @property
    def is_loading(self) -> bool:
        return self.models.state == "loading" or not self.workspaces.are_built

    def set_paused(self, is_paused: bool) -> None:
        """Pausing also stops the work that is under way."""
        self.is_paused = self.review.is_paused = is_paused
        self.models.hosting.set_paused(is_paused)
        if is_paused:
            self._superseded.set()
            self.interrupt_background()
        self.prefill.restart()

    def level_of(self, path: Path | None) -> Level:
        return self._detector.level_of(path) if path else Level(None, "the file is not on disk")

    def serving(self, path: Path | None) -> Keystrokes:
        return self.models.serving(path, self.workspaces.index_of(path))

    async def complete(self, request: Request) -> Suggestion | None:
        """None if a newer request came."""
        self.review.note_activity()
        self.interrupt_background()
        self.prefill.follow(request)
        self._superseded.set()
        stop = self._superseded = threading.Event()
        try:
            request = await self._located(request)
            suggestion = await self._run(partial(self.models.complete, request), stop)
        except Cancelled:
            return None
        if suggestion.silence == LINE_FINISHED and stop is self._superseded:
            self.warm(request)  # the next line's prompt is nearly the same
        return suggestion

    def warm(self, request: Request) -> None:
        """In the background. It never displaces a request, and the next one stops it."""
        stop = self._begin_background()
        self.prefill.follow(request)

        async def work() -> None:
            # Whatever is wrong, a request at this place will report it.
            with suppress(Exception):
                located = await self._located(request)
                await self._run(lambda check: self.serving(located.path).warm(located, check), stop)

        self._warming = asyncio.ensure_future(work())

    async def _plan(self, place: Request) -> list[Step]:
        located = await self._located(place)
        return await self._run(
            lambda check: self.serving(located.path).completer.prefill_steps(located, check),
            threading.Event(),
        )

    async def _located(self, request: Request) -> Request:
        """Not on the worker, where one folder's slow build would hold up every other's requests."""
        level = await asyncio.to_thread(self.level_of, request.path)
        return replace(request, target=level.target, project=self.workspaces.index_of(request.path))

    async def in_background(self, work: Callable[[CheckCancelled], Result]) -> Result:
        """Raises Cancelled as soon as the user needs the model."""
        return await self._run(work, self._begin_background())

    def _begin_background(self) -> threading.Event:
        self.interrupt_background()
        self._interrupted = threading.Event()
        return self._interrupted

    def interrupt_background(self) -> None:
        self._interrupted.set()

    async def _run(self, work: Callable[[CheckCancelled], Result], stop: threading.Event) -> Result:
        if self.is_paused:
            raise Cancelled
        check_cancelled = cancelled_by(stop)

        def begin() -> Result:
            check_cancelled()
            return work(check_cancelled)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, begin)
        finally:
            stop.set()  # cancelling this task does not stop the worker's thread
