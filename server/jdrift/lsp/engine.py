"""Keeps a Completer loaded, and runs it off the event loop for the newest request only."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from jdrift.cancellation import Cancelled, CheckCancelled, cancelled_by
from jdrift.completion.analysis import LINE_FINISHED
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.reading import Step
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import JdriftError
from jdrift.host.laptop.link import Hosting
from jdrift.host.laptop.model import RemoteModel
from jdrift.inference.interface import Model
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Route, Router
from jdrift.inference.runtime import Device, require_cuda
from jdrift.lsp.model_review import ModelReview
from jdrift.lsp.read_ahead import ReadAhead
from jdrift.lsp.workspaces import Workspaces
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import (
    Selection,
    has_selected_model,
    selected_model,
    selection_of,
    selection_stamp,
)
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.upgrade import upgraded
from jdrift.progress import Progress
from jdrift.project.detector import Detector
from jdrift.project.level import Level
from jdrift.workspace.disk import stamp_of

State = Literal["loading", "ready", "degraded"]
Result = TypeVar("Result")

_USUAL_LEVELS = 8, 11, 17, 21, 25

logger = logging.getLogger(__name__)


class Engine:
    def __init__(self, store: ModelStore, device: Device) -> None:
        self._store = store
        self._device = device
        self._detector = Detector()
        self._worker = ThreadPoolExecutor(1, "decode")
        self._superseded = threading.Event()
        self._interrupted = threading.Event()
        self._loaded_from: object = None
        self._warming: asyncio.Future[None] | None = None
        self._outdated: str | None = None
        """Why the model that serves takes only some adapters."""
        self.workspaces = Workspaces(self._detector)
        self._keystrokes = Keystrokes(Completer(None))
        self.review = ModelReview(store, device)
        self.hosting = Hosting()
        self.read_ahead = ReadAhead(self._plan, lambda step: self._run(step, threading.Event()))
        self.state: State = "loading"
        self.reason: str | None = "Starting"

    async def load(self, on_progress: Callable[[], None]) -> None:
        """If this fails, a model that was already loaded keeps serving."""
        loop = asyncio.get_running_loop()
        self.state = "loading"

        def show(step: str) -> None:
            self.reason = step
            on_progress()

        def progress(step: str) -> None:
            loop.call_soon_threadsafe(show, step)

        try:
            completer = await asyncio.to_thread(self._open, progress)
            self._keystrokes = Keystrokes(completer)
            self.state, self.reason = "ready", None
            self.read_ahead.restart()
        except (JdriftError, OSError) as error:
            self.state, self.reason = "degraded", str(error)
            logger.error("%s", error)
        except Exception:
            self.state, self.reason = "degraded", "the model failed to load: see the log"
            logger.exception("The model failed to load")

    @property
    def completer(self) -> Completer:
        return self._keystrokes.completer

    @property
    def is_loading(self) -> bool:
        return self.state == "loading" or not self.workspaces.are_built

    @property
    def is_stale(self) -> bool:
        """Whether a `jdrift model` command, or the host, has changed what should serve."""
        return selection_stamp(self._store) != self._loaded_from or self.hosting.is_stale

    def selection(self) -> Selection | None:
        """Why the loaded model serves. That can change without a new load."""
        model = self.completer.model
        is_local = isinstance(model, OnnxModel)
        return selection_of(self._store, model.manifest.name) if model and is_local else None

    def adapters(self) -> object:
        """Changes when a `jdrift adapter` command has changed what should serve."""
        if not (model := self.completer.model):
            return None
        shared = Registry(model.manifest)
        return shared.stamp(), [stamp_of(path) for path in shared.routes_paths()]

    def level_of(self, path: Path | None) -> Level:
        return self._detector.level_of(path) if path else Level(None, "the file is not on disk")

    def condition(self, path: Path | None, level: Level, route: Route) -> tuple[State, str | None]:
        """The state for one file, and its reason."""
        if self.hosting.problem:
            return "degraded", self.hosting.problem
        if self.state != "ready":
            return self.state, self.reason
        if not self.workspaces.are_built:
            return "loading", "Indexing the project"
        keeper = self.workspaces.keeper_of(path)
        unserved = route.problem and (self._outdated or route.problem)
        problem = level.problem or unserved or (keeper.problem if keeper else None)
        return ("degraded" if problem else "ready"), problem

    async def complete(self, request: Request) -> Suggestion | None:
        """None if a newer request came."""
        self.review.note_activity()
        self.interrupt_background()
        self.read_ahead.follow(request)
        self._superseded.set()
        stop = self._superseded = threading.Event()
        try:
            request = await self._located(request)
            suggestion = await self._run(partial(self._keystrokes.complete, request), stop)
        except Cancelled:
            return None
        if suggestion.silence == LINE_FINISHED and stop is self._superseded:
            self.warm(request)  # the next line's prompt is nearly the same
        return suggestion

    def warm(self, request: Request) -> None:
        """In the background. It never displaces a request, and the next one stops it."""
        stop = self._begin_background()
        self.read_ahead.follow(request)

        async def work() -> None:
            # Whatever is wrong, a request at this place will report it.
            with suppress(Exception):
                located = await self._located(request)
                await self._run(partial(self._keystrokes.warm, located), stop)

        self._warming = asyncio.ensure_future(work())

    async def _plan(self, place: Request) -> list[Step]:
        plan = partial(self._keystrokes.steps_ahead, await self._located(place))
        return await self._run(plan, threading.Event())

    async def _located(self, request: Request) -> Request:
        """Not on the worker, where one folder's slow build would hold up every other's requests."""
        keeper = self.workspaces.keeper_of(request.path)
        level = await asyncio.to_thread(self.level_of, request.path)
        return replace(request, target=level.target, project=keeper.index if keeper else None)

    async def aside(self, work: Callable[[Model, CheckCancelled], Result]) -> Result | None:
        """It raises Cancelled as soon as the user needs the model. None without a model."""
        if not (model := self.completer.model):
            return None

        def apart(check_cancelled: CheckCancelled) -> Result:
            with model.aside() if isinstance(model, OnnxModel) else nullcontext():
                return work(model, check_cancelled)

        return await self._run(apart, self._begin_background())

    def _begin_background(self) -> threading.Event:
        self.interrupt_background()
        self._interrupted = threading.Event()
        return self._interrupted

    def interrupt_background(self) -> None:
        self._interrupted.set()

    async def _run(self, work: Callable[[CheckCancelled], Result], stop: threading.Event) -> Result:
        check_cancelled = cancelled_by(stop)

        def begin() -> Result:
            check_cancelled()
            return work(check_cancelled)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, begin)
        finally:
            stop.set()  # cancelling this task does not stop the worker's thread

    def _open(self, progress: Progress) -> Completer:
        """While a host is away, a stored model serves, but none is downloaded."""
        self._loaded_from = selection_stamp(self._store)
        if hosted := self.hosting.open():
            return hosted
        if isinstance(self.completer.model, RemoteModel):  # it is away, or no longer chosen
            self._keystrokes = Keystrokes(Completer(None))
        if self.hosting.is_chosen and not has_selected_model(self._store):
            return Completer(None)
        return self._open_local(progress)

    def _open_local(self, progress: Progress) -> Completer:
        try:
            if self._device == Device.CUDA:
                require_cuda()  # before any download
            selected = selected_model(self._store, progress, logger.warning, upgrade=False)
        finally:
            # Not earlier: getting the default model changes the store too.
            self._loaded_from = selection_stamp(self._store)
        progress(f"Loading {selected.stored.manifest.name}")
        model = load_model(selected.stored, self._device)
        logger.info("Running on %s: %s", model.device, model.device_reason)
        self._outdated = None
        if model.manifest.is_outdated:
            self._upgrade(selected.stored)
        router = Router(model)
        router.prepare(_USUAL_LEVELS)
        return Completer(model, router=router)

    def _upgrade(self, stored: StoredModel) -> None:
        """In the background. The new copy then makes this one stale, as a `model pull` does."""

        def failed(reason: str) -> None:
            self._outdated = reason
            logger.warning("%s", reason)

        self._outdated = f"{stored.manifest.name} is being exported again, to take every adapter"
        work = partial(upgraded, self._store, stored, logger.info, failed, background=True)
        threading.Thread(target=work, name="upgrade", daemon=True).start()
