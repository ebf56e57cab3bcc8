"""Loads the local model, follows the chosen host, and says which of them serves a file."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from jdrift.cancellation import CheckCancelled
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import JdriftError, kind_and_place
from jdrift.host.laptop.gate import why_local
from jdrift.host.laptop.link import Hosting
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.interface import Model
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Router, has_workspace_adapter
from jdrift.inference.runtime import Device, require_cuda
from jdrift.models.adapters.in_use import registry_in_use
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import (
    Selection,
    selected_model,
    selection_of,
    selection_stamp,
    stored_selection,
)
from jdrift.models.store import ModelStore, StoredModel
from jdrift.models.upgrade import upgraded
from jdrift.monitor.shadow import LocalShadowScorer, ShadowScorer
from jdrift.progress import Progress
from jdrift.workspace.disk import stamp_of

State = Literal["loading", "ready", "degraded"]

_USUAL_LEVELS = 8, 11, 17, 21, 25

logger = logging.getLogger(__name__)


class ModelManager:
    """With a host, a stored model is loaded only once it is needed, and none is downloaded."""

    def __init__(self, store: ModelStore, device: Device) -> None:
        self._store = store
        self._device = device
        self._loaded_from: object = None
        self._has_fallen_back = False
        """The host has failed, or a file could not be sent to it."""
        self.hosting = Hosting()
        self.local = Keystrokes(Completer.local(None))
        self._local_scorer: ShadowScorer | None = None
        self.outdated: str | None = None
        """Why the local model takes only some adapters."""
        self.state: State = "loading"
        self.reason: str | None = "Starting"

    @property
    def preferred(self) -> Keystrokes:
        """What serves every file that may leave the machine."""
        return (not self.hosting.problem and self.hosting.keystrokes) or self.local

    def serving(self, path: Path | None, project: ProjectIndex | None) -> Keystrokes:
        """Reads the disk, so it must not run on the event loop."""
        if self.hosting.is_chosen and why_local(path, project):
            return self.fall_back()
        return self.preferred

    def fall_back(self) -> Keystrokes:
        """Returns what serves locally, and has the stored model loaded if it is not."""
        self._has_fallen_back = True
        return self.local

    def complete(self, request: Request, check_cancelled: CheckCancelled) -> Suggestion:
        hosted = self.hosting.complete(request, check_cancelled)
        return hosted or self.local.complete(request, check_cancelled)

    def is_hosted(self, model: Model | None) -> bool:
        return model is not None and model is self.hosting.model

    def shadow_scorer(self, model: Model | None) -> ShadowScorer | None:
        """None if this model no longer serves."""
        if self.is_hosted(model):
            return self.hosting.model
        return self._local_scorer if model and model is self.local.completer.model else None

    def selection(self) -> Selection | None:
        """Why the local model was chosen. That can change without a new load."""
        model = self.local.completer.model
        return selection_of(self._store, model.manifest.name) if model else None

    @property
    def stamp(self) -> object:
        """Changes when a `jdrift adapter` command, or the host, changes what the status says."""
        shared = self._registry()
        routes = shared and (shared.stamp(), list(map(stamp_of, shared.routes_paths())))
        return self.hosting.stamp, routes

    def has_workspace_adapter(self, java: int | None, path: Path | None) -> bool:
        """Whether the workspace's own adapter would serve this file, if the local model did."""
        shared = self._registry()
        return bool(shared and has_workspace_adapter(shared, java, path))

    def _registry(self) -> Registry | None:
        if model := self.local.completer.model:
            return Registry(model.manifest)
        with suppress(JdriftError, OSError):  # loading the model reports what is wrong
            return registry_in_use(self._store)
        return None

    @property
    def is_stale(self) -> bool:
        """Whether `load` has something to do."""
        return self.hosting.is_stale or self._wanted() != self._loaded_from

    async def load(self, on_progress: Callable[[], None]) -> None:
        """If this fails, a model that was already loaded keeps serving."""
        loop = asyncio.get_running_loop()
        earlier, self.state = (self.state, self.reason), "loading"

        def show(step: str) -> None:
            self.reason = step
            on_progress()

        def progress(step: str) -> None:
            loop.call_soon_threadsafe(show, step)

        try:
            await asyncio.to_thread(self.hosting.open)
            if earlier[0] != "loading" and self._wanted() == self._loaded_from:
                self.state, self.reason = earlier  # only the host has changed
                return
            completer, self._local_scorer = await asyncio.to_thread(self._open_local, progress)
            self.local = Keystrokes(completer)
            self.state, self.reason = "ready", None
        except (JdriftError, OSError) as error:
            self.state, self.reason = "degraded", str(error)
            logger.error("%s", error)
        except Exception as error:
            self.state, self.reason = "degraded", "the model failed to load: see the log"
            logger.error("The model failed to load: %s", kind_and_place(error))

    def _wanted(self) -> object:
        """Identifies the local model that should be loaded. None while a host serves alone."""
        self._has_fallen_back |= bool(self.hosting.problem)
        is_hosted = self.hosting.is_chosen
        if is_hosted and not self._has_fallen_back:
            return None
        stamp = selection_stamp(self._store)
        return stamp or ("no model yet", is_hosted)  # one is downloaded once the host is left

    def _open_local(self, progress: Progress) -> tuple[Completer, ShadowScorer | None]:
        wanted = self._loaded_from = self._wanted()
        if self.hosting.is_chosen and not (wanted and stored_selection(self._store)):
            return Completer.local(None), None
        try:
            if self._device == Device.CUDA:
                require_cuda()  # before any download
            selected = selected_model(self._store, progress, logger.warning, upgrade=False)
        finally:
            self._loaded_from = self._wanted()  # getting the default model changes the store too
        progress(f"Loading {selected.stored.manifest.name}")
        model = load_model(selected.stored, self._device)
        logger.info("Running on %s: %s", model.device, model.device_reason)
        self.outdated = None
        if model.manifest.is_outdated:
            self._upgrade(selected.stored)
        router = Router(model)
        router.prepare(_USUAL_LEVELS)
        return Completer.local(model, router=router), LocalShadowScorer(model, router)

    def _upgrade(self, stored: StoredModel) -> None:
        """Exports in the background. The new copy then makes this one stale."""

        def failed(reason: str) -> None:
            self.outdated = reason
            logger.warning("%s", reason)

        self.outdated = f"{stored.manifest.name} is being exported again, to take every adapter"
        work = partial(upgraded, self._store, stored, logger.info, failed, background=True)
        threading.Thread(target=work, name="upgrade", daemon=True).start()
