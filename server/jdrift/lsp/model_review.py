"""Once the editor is idle, has a child process measure the models and choose the default."""

import asyncio
import logging
import time
from collections.abc import Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.models.advice import take_advice
from jdrift.models.child import run_child
from jdrift.models.review import is_due
from jdrift.models.store import ModelStore

IDLE_SECONDS = 20.0
# It doubles, since a machine that is always busy would otherwise be measured all day.
_FIRST_RETRY_SECONDS = 300.0

logger = logging.getLogger(__name__)


class ModelReview:
    def __init__(self, store: ModelStore, device: Device) -> None:
        self._store = store
        self._device = device
        self._active_at = time.monotonic()
        self.step: str | None = None
        """What the child is doing."""

    def note_activity(self) -> None:
        self._active_at = time.monotonic()

    async def keep_up(
        self, server: LanguageServer, must_wait: Callable[[], bool], changed: Callable[[], object]
    ) -> None:
        """`changed` is called from any thread."""
        retry = _FIRST_RETRY_SECONDS
        while True:
            while (wait := self._active_at + IDLE_SECONDS - time.monotonic()) > 0 or must_wait():
                await asyncio.sleep(max(wait, 1))
            is_settled = await asyncio.to_thread(self._review, changed)
            if advice := await asyncio.to_thread(take_advice, self._store):
                message = types.ShowMessageParams(types.MessageType.Info, f"jdrift: {advice}")
                server.window_show_message(message)
            await asyncio.sleep(IDLE_SECONDS if is_settled else retry)
            retry = _FIRST_RETRY_SECONDS if is_settled else 2 * retry

    def _review(self, changed: Callable[[], object]) -> bool:
        """Whether nothing is left to do."""

        def show(step: str | None) -> None:
            if step != self.step:
                self.step = step
                changed()
                logger.info("%s", step or "The model check has ended")

        try:
            if not is_due(self._store):
                return True
            run_child(["review", "--device", self._device], "the model check", show, True)
            return not is_due(self._store)
        except (JdriftError, OSError) as error:
            logger.warning("The model check failed: %s", error)
            return False
        finally:
            show(None)
