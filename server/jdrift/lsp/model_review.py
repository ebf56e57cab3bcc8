"""Once the editor is idle, has a child process measure the models and choose the default."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from jdrift.cancellation import Cancelled
from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.lsp.work_queue import POLICIES, Priority, QueuedJob, WorkQueue
from jdrift.models.advice import take_advice
from jdrift.models.child import run_child
from jdrift.models.consent import allow_downloads, claim_question, was_asked
from jdrift.models.footprint import size_text
from jdrift.models.review import CANDIDATES, is_due, worth_offering
from jdrift.models.store import ModelStore

_POLL_SECONDS = 1
# The wait doubles, since a machine that is always busy would otherwise be measured all day.
_FIRST_RETRY_SECONDS = 300.0
_YES, _NO = "Download", "No"

logger = logging.getLogger(__name__)


class ModelReview:
    def __init__(self, store: ModelStore, device: Device, queue: WorkQueue) -> None:
        self._store = store
        self._device = device
        self._queue = queue
        self._question: asyncio.Task[None] | None = None
        self.step: str | None = None
        """What the child is doing."""

    async def keep_up(
        self, server: LanguageServer, must_wait: Callable[[], bool], changed: Callable[[], object]
    ) -> None:
        """`changed` is called from any thread."""
        retry = _FIRST_RETRY_SECONDS
        while True:
            is_settled = await self._review_when_idle(must_wait, changed)
            if advice := await asyncio.to_thread(take_advice, self._store):
                message = types.ShowMessageParams(types.MessageType.Info, f"jdrift: {advice}")
                server.window_show_message(message)
            if not must_wait() and (names := await asyncio.to_thread(self._to_offer)):
                # The answer may never come, so the checks go on meanwhile.
                self._question = asyncio.create_task(self._ask(server, names))
            await self._sleep(POLICIES[Priority.MODEL_CHECK].idle_seconds if is_settled else retry)
            retry = _FIRST_RETRY_SECONDS if is_settled else 2 * retry

    async def _review_when_idle(
        self, must_wait: Callable[[], bool], changed: Callable[[], object]
    ) -> bool:
        while True:
            with suppress(Cancelled), self._queue.open(Priority.MODEL_CHECK) as job:
                await self._queue.wait_for_turn(job)
                if not must_wait():
                    return await self._queue.run(
                        job, lambda _: self._review(job, changed), uses_model=False
                    )
            await asyncio.sleep(_POLL_SECONDS)

    async def _sleep(self, seconds: float) -> None:
        """An answer to the question ends the sleep early."""
        if self._question and not self._question.done():
            await asyncio.wait([self._question], timeout=seconds)
        else:
            await asyncio.sleep(seconds)

    def _to_offer(self) -> list[str]:
        """The models to ask about. It is empty if any window has ever asked."""
        try:
            names = [] if was_asked(self._store) else worth_offering(self._store)
        except (JdriftError, OSError):  # The review has logged what is wrong with the store.
            return []
        return names if names and claim_question(self._store) else []

    async def _ask(self, server: LanguageServer, names: list[str]) -> None:
        download = size_text(sum(CANDIDATES[name].download for name in names))
        disk = size_text(sum(CANDIDATES[name].disk for name in names))
        question = types.ShowMessageRequestParams(
            types.MessageType.Info,
            f"jdrift: try a larger model ({', then '.join(names)})? That downloads up to"
            f" {download}, and takes up to {disk} of disk. A model that fails the check on this"
            " machine is deleted. You are asked only once; to try it later, run"
            " `jdrift model pull`.",
            [types.MessageActionItem(_YES), types.MessageActionItem(_NO)],
        )
        try:
            answer = await server.window_show_message_request_async(question)
            if answer and answer.title == _YES:
                await asyncio.to_thread(allow_downloads, self._store, names)
        except (JsonRpcException, JdriftError, OSError) as error:
            logger.warning("No larger model is downloaded: %s", error)

    def _review(self, job: QueuedJob, changed: Callable[[], object]) -> bool:
        """Returns whether nothing is left to do. A pause ends the child, which is retried later."""

        def show(step: str | None) -> None:
            if step != self.step:
                self.step = step
                changed()
                logger.info("%s", step or "The model check has ended")

        try:
            if not is_due(self._store):
                return True
            arguments = ["review", "--device", self._device]
            run_child(arguments, "the model check", show, True, must_stop=job.stop.is_set)
            return not is_due(self._store)
        except Cancelled:
            return False
        except (JdriftError, OSError) as error:
            logger.warning("The model check failed: %s", error)
            return False
        finally:
            show(None)
