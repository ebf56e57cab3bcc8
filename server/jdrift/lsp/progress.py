"""Work-done progress, for clients that show it."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_CLIENT_TIMEOUT_SECONDS = 2


@asynccontextmanager
async def work_done(server: LanguageServer, title: str) -> AsyncIterator[Callable[[str], None]]:
    token = await _create_token(server)
    if token is None:
        yield lambda message: None
        return
    progress = server.work_done_progress
    progress.begin(token, types.WorkDoneProgressBegin(title))
    try:
        yield lambda message: progress.report(token, types.WorkDoneProgressReport(message=message))
    finally:
        progress.end(token, types.WorkDoneProgressEnd())


async def _create_token(server: LanguageServer) -> str | None:
    window = server.client_capabilities.window
    if not (window and window.work_done_progress):
        return None
    token = uuid.uuid4().hex
    try:
        async with asyncio.timeout(_CLIENT_TIMEOUT_SECONDS):
            await server.work_done_progress.create_async(token)
    except (JsonRpcException, TimeoutError):
        return None
    return token
