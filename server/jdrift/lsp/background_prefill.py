"""Reads the file in use while the user is idle, so that a jump finds its pieces ready."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from jdrift.cancellation import Cancelled
from jdrift.completion.prefill import Step
from jdrift.completion.request import Request
from jdrift.errors import JdriftError, kind_and_place

IDLE_SECONDS = 1.0
# Of the time, until the file is read.
_SHARE_READING = 0.5

logger = logging.getLogger(__name__)


class BackgroundPrefill:
    """Runs on the event loop."""

    def __init__(
        self,
        plan: Callable[[Request], Awaitable[Sequence[Step]]],
        run: Callable[[Step], Awaitable[Any]],
    ) -> None:
        self._plan, self._run = plan, run
        self._place: Request | None = None
        self._task: asyncio.Future[None] | None = None

    def follow(self, place: Request | None) -> None:
        """It stops at once, and starts from this place after the next pause."""
        if self._task:
            self._task.cancel()
        self._place = place
        self._task = asyncio.ensure_future(self._read(place)) if place else None

    def restart(self) -> None:
        """For another model, or other adapters."""
        self.follow(self._place)

    def close(self, path: Path | None) -> None:
        if self._place and self._place.path == path:
            self.follow(None)

    async def _read(self, place: Request) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        try:
            for step in await self._plan(place):
                start = time.monotonic()
                await self._run(step)
                await asyncio.sleep((time.monotonic() - start) * (1 / _SHARE_READING - 1))
        except (Cancelled, JdriftError):
            pass  # the editor is paused, or a request at this place will report the problem
        except Exception as error:
            logger.error("%s", kind_and_place(error))
