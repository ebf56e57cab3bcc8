"""Joins the models, the workspace folders and the work queue, to answer an editor's requests."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from jdrift.cancellation import Cancelled, CheckCancelled
from jdrift.completion.analysis import LINE_FINISHED
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.prefill import Step
from jdrift.completion.request import Request, Suggestion
from jdrift.inference.runtime import Device
from jdrift.lsp.background_prefill import BackgroundPrefill
from jdrift.lsp.model_manager import ModelManager
from jdrift.lsp.model_review import ModelReview
from jdrift.lsp.work_queue import Priority, WorkQueue
from jdrift.lsp.workspaces import Workspaces
from jdrift.models.store import ModelStore
from jdrift.project.detector import Detector
from jdrift.project.level import Level


class Engine:
    def __init__(self, store: ModelStore, device: Device) -> None:
        self._detector = Detector()
        self._warming: asyncio.Future[None] | None = None
        self.queue = WorkQueue()
        self.models = ModelManager(store, device)
        self.workspaces = Workspaces(self._detector)
        self.review = ModelReview(store, device, self.queue)
        self.prefill = BackgroundPrefill(self.queue, self._located, self._prefill_steps)

    def is_loading(self, path: Path | None = None) -> bool:
        """Whether the model, or the index of this file's folder, is not ready yet."""
        return self.models.state == "loading" or not self.workspaces.is_indexed(path)

    def set_paused(self, is_paused: bool) -> None:
        """Pausing also stops the work that is under way."""
        self.queue.set_paused(is_paused)
        self.models.hosting.set_paused(is_paused)
        self.prefill.restart()

    def level_of(self, path: Path | None) -> Level:
        return self._detector.level_of(path) if path else Level(None, "the file is not on disk")

    def serving(self, path: Path | None) -> Keystrokes:
        return self.models.serving(path, self.workspaces.index_of(path))

    async def complete(self, request: Request) -> Suggestion | None:
        """Returns None if a newer request came, or the editor is paused."""
        self.queue.note_key()
        self.prefill.follow(request)
        with suppress(Cancelled), self.queue.open(Priority.REQUEST) as job:
            request = await self._located(request)
            suggestion = await self.queue.run(job, partial(self.models.complete, request))
            if job.stop.is_set():
                return suggestion
            if suggestion.silence == LINE_FINISHED:
                self.warm(request)  # the next line's prompt is nearly the same
            else:
                self._until_next_key(request, Keystrokes.prefill_deferred)
            return suggestion
        return None

    def warm(self, request: Request) -> None:
        """Prefills the prompt at this place in the background, until the next key."""
        self.queue.note_key()
        self.prefill.follow(request)
        self._until_next_key(request, Keystrokes.warm)

    def _until_next_key(
        self, request: Request, prefill: Callable[[Keystrokes, Request, CheckCancelled], None]
    ) -> None:
        job = self.queue.open(Priority.WARM_UP)

        async def work() -> None:
            # Whatever is wrong, a request at this place will report it.
            with suppress(Exception), job:
                place = await self._located(request)
                await self.queue.run(
                    job, lambda check: prefill(self.serving(place.path), place, check)
                )

        self._warming = asyncio.ensure_future(work())

    def _prefill_steps(self, place: Request, check_cancelled: CheckCancelled) -> list[Step]:
        return self.serving(place.path).completer.prefill_steps(place, check_cancelled)

    async def _located(self, request: Request) -> Request:
        """Adds the level and the index, off the queue, where a slow build would delay others."""
        level = await asyncio.to_thread(self.level_of, request.path)
        return replace(request, target=level.target, project=self.workspaces.index_of(request.path))
