"""Drives `jdrift serve` as an editor would, for benchmarks."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from jdrift.errors import JdriftError
from jdrift.lsp.server import STATUS, STATUS_CHANGED


class Editor:
    def __init__(self, client: LanguageClient, server: psutil.Process) -> None:
        self._client = client
        self.server = server

    async def complete(self, path: Path, before: str, after: str) -> str:
        """Lines end in LF."""
        uri = path.absolute().as_uri()
        document = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, "java", 1, before + after)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        cursor = types.Position(before.count("\n"), len(before.rpartition("\n")[2]))
        context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Invoked)
        answer = await self._client.text_document_inline_completion_async(
            types.InlineCompletionParams(context, document, cursor)
        )
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(document))
        assert isinstance(answer, types.InlineCompletionList)
        return str(answer.items[0].insert_text) if answer.items else ""


@asynccontextmanager
async def start_editor(*serve_arguments: str) -> AsyncIterator[Editor]:
    """Returns once the model is loaded."""
    client = LanguageClient("jdrift-benchmark", "1")
    client.feature(STATUS_CHANGED)(lambda params: None)
    await client.start_io(sys.executable, "-P", "-m", "jdrift", "serve", *serve_arguments)
    assert client._server
    general = types.GeneralClientCapabilities(position_encodings=["utf-32"])
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(general=general)))
    client.initialized(types.InitializedParams())
    try:
        while (status := await client.protocol.send_request_async(STATUS, {})).state == "loading":
            await asyncio.sleep(0.1)
        if status.state != "ready":
            raise JdriftError(status.reason)
        yield Editor(client, psutil.Process(client._server.pid))
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
