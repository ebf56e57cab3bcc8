"""Prefills the file in use while the user is idle, so that a jump finds its KV chunks ready."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from jdrift.cancellation import Cancelled, CheckCancelled
from jdrift.completion.prefill import Step
from jdrift.completion.request import Request
from jdrift.errors import JdriftError, kind_and_place
from jdrift.lsp.work_queue import Priority, WorkQueue

logger = logging.getLogger(__name__)


class BackgroundPrefill:
    """Runs on the event loop."""

    def __init__(
        self,
        queue: WorkQueue,
        locate: Callable[[Request], Awaitable[Request]],
        plan: Callable[[Request, CheckCancelled], Sequence[Step]],
    ) -> None:
        self._queue, self._locate, self._plan = queue, locate, plan
        self._place: Request | None = None
        self._task: asyncio.Future[None] | None = None

    def follow(self, place: Request | None) -> None:
        """Stops at once, and starts from this place when the user is next idle."""
        if self._task:
            self._task.cancel()
        self._place = place
        self._task = asyncio.ensure_future(self._prefill(place)) if place else None

    def restart(self) -> None:
        """Starts again, because the model or its adapters have changed."""
        self.follow(self._place)

    def close(self, path: Path | None) -> None:
        if self._place and self._place.path == path:
            self.follow(None)

    async def _prefill(self, place: Request) -> None:
        """After a key it plans again, which skips the chunks that are done."""
        try:
            while True:
                with suppress(Cancelled), self._queue.open(Priority.PREFILL) as job:
                    await self._queue.wait_for_turn(job)
                    plan = partial(self._plan, await self._locate(place))
                    for step in await self._queue.run(job, plan):
                        await self._queue.run(job, step)
                    return
        except JdriftError:
            pass  # a request at this place will report the problem
        except Exception as error:
            logger.error("%s", kind_and_place(error))
