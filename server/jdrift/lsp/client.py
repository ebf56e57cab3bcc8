"""Drives a language server as an editor would, for benchmarks."""

import asyncio
import os
import shlex
import sys
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from jdrift.completion.request import Choice
from jdrift.errors import JdriftError, first_line
from jdrift.lsp.imports import ADD_IMPORTS
from jdrift.lsp.positions import ClientDocument
from jdrift.lsp.server import CURSOR_MOVED, STATUS, STATUS_CHANGED
from jdrift.storage import data_home
from jdrift.workspace.documents import Document

OWN_SERVER = (sys.executable, "-P", "-m", "jdrift", "serve")
_ANSWER_SECONDS = 120
_EXIT_SECONDS = 5
# So that a score does not depend on the speed of the machine.
_NO_TIME_BUDGET = {"timeBudgetMs": 1000 * _ANSWER_SECONDS}

Answer = TypeVar("Answer")


class Editor:
    def __init__(
        self, client: LanguageClient, server: psutil.Process, name: str, model: str | None
    ) -> None:
        self._client = client
        self.server = server
        self.name = name
        self.model = model
        """None unless the server is jdrift."""
        self._uri = self._before = self._after = ""
        self._tabs: list[str] = []
        self._versions = count(2)

    async def complete(
        self, path: Path, before: str, after: str, automatic: bool = False
    ) -> Choice:
        """What accepting the first suggestion would add. Lines end in LF."""
        await self.open(path, before, after)
        suggestion = await self.ask(automatic)
        self.close()
        return suggestion

    async def open(self, path: Path, before: str, after: str) -> None:
        """Returns once jdrift has read the file's libraries."""
        self._uri, self._before, self._after = path.absolute().as_uri(), before, after
        self._did_open(self._uri, before + after)
        if self.model:
            await _settled_status(self._client, self._uri)

    def close(self) -> None:
        self._did_close(self._uri)

    def open_tab(self, path: Path, text: str) -> None:
        """Opens another file and edits it to this text. The cursor stays where it is."""
        self._tabs.append(uri := path.absolute().as_uri())
        self._did_open(uri, path.read_text("utf-8", "replace"))
        name = types.VersionedTextDocumentIdentifier(next(self._versions), uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def close_tabs(self) -> None:
        while self._tabs:
            self._did_close(self._tabs.pop())

    def _did_open(self, uri: str, text: str) -> None:
        item = types.TextDocumentItem(uri, "java", 1, text)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def _did_close(self, uri: str) -> None:
        name = types.TextDocumentIdentifier(uri)
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(name))

    def save(self) -> None:
        name = types.TextDocumentIdentifier(self._uri)
        self._client.text_document_did_save(types.DidSaveTextDocumentParams(name))

    def rest(self) -> None:
        """Says where the cursor is, as the extension does once it has moved."""
        position = {"line": self._cursor.line, "character": self._cursor.character}
        self._client.protocol.notify(CURSOR_MOVED, {"uri": self._uri, "position": position})

    def type(self, text: str, after: str) -> None:
        """`after` is all that then follows the cursor, with any closer added or typed over."""
        self.change(self._before + text, after)

    def change(self, before: str, after: str) -> None:
        """Makes this the text around the cursor, and sends only the part that differs."""
        old = Document(self._before + self._after)
        start, removed, inserted = old.with_text(before + after).edit_since(old)
        span = types.Range(_end_of(old.text[:start]), _end_of(old.text[: start + len(removed)]))
        change = types.TextDocumentContentChangePartial(span, inserted)
        self._before, self._after = before, after
        name = types.VersionedTextDocumentIdentifier(next(self._versions), self._uri)
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    @property
    def _cursor(self) -> types.Position:
        return _end_of(self._before)

    async def ask(self, automatic: bool) -> Choice:
        before, after, cursor = self._before, self._after, self._cursor
        kinds = types.InlineCompletionTriggerKind
        context = types.InlineCompletionContext(kinds.Automatic if automatic else kinds.Invoked)
        params = types.InlineCompletionParams(
            context, types.TextDocumentIdentifier(self._uri), cursor
        )
        answer = await _answer(self._client.text_document_inline_completion_async(params))
        items = answer.items if isinstance(answer, types.InlineCompletionList) else answer
        if not items:
            return Choice("")
        text = items[0].insert_text
        text = text if isinstance(text, str) else text.value
        edited = ClientDocument.opened(before + after, "utf-16").replace(
            items[0].range or types.Range(cursor, cursor), text
        )
        command = items[0].command
        arguments = command.arguments if command and command.command == ADD_IMPORTS else None
        imports = tuple(map(str, arguments or ()))[1:]  # the first is the document
        return Choice(edited.text.removeprefix(before).removesuffix(after), imports)


@asynccontextmanager
async def start_editor(
    command: Sequence[str] = OWN_SERVER,
    root: Path | None = None,
    monitored: bool = False,
    hurried: bool = False,
    environment: Mapping[str, str] | None = None,
) -> AsyncIterator[Editor]:
    """Returns once the server is ready. It runs in the workspace's root."""
    client = LanguageClient("jdrift-benchmark", "1")
    client.feature(STATUS_CHANGED)(lambda params: None)
    variables = {**os.environ, "JDRIFT_HOME": str(data_home()), **(environment or {})}
    try:
        await client.start_io(*command, cwd=root, env=variables)
    except OSError as error:
        raise JdriftError(f"{shlex.join(command)} cannot be started: {error.strerror}") from error
    process = client._server
    assert process and process.stderr
    log = asyncio.ensure_future(process.stderr.read())  # or a full pipe would stop the server
    try:
        server = await _answer(client.initialize_async(_greeting(root, monitored, hurried)))
        client.initialized(types.InitializedParams())
        if not server.capabilities.inline_completion_provider:
            raise JdriftError(f"{shlex.join(command)} offers no inline completion")
        name = server.server_info.name if server.server_info else command[0]
        model = await _loaded_model(client) if name == "jdrift" else None
        yield Editor(client, psutil.Process(process.pid), name, model)
    finally:
        with suppress(JdriftError, TimeoutError):
            if process.returncode is None:
                await asyncio.wait_for(_answer(client.shutdown_async(None)), _EXIT_SECONDS)
                client.exit(None)
                await asyncio.wait_for(process.wait(), _EXIT_SECONDS)
        if process.returncode is None:
            process.kill()
        log.cancel()
        await client.stop()  # type: ignore[no-untyped-call]


def _end_of(text: str) -> types.Position:
    line = text.rpartition("\n")[2]
    return types.Position(text.count("\n"), ClientDocument.opened(line, "utf-16").width(line))


def _greeting(root: Path | None, monitored: bool, hurried: bool) -> types.InitializeParams:
    inline = types.InlineCompletionClientCapabilities()
    # The check would take cores from a benchmark, and might change its model.
    options = {"monitoring": monitored, "modelCheck": False}
    return types.InitializeParams(
        types.ClientCapabilities(
            text_document=types.TextDocumentClientCapabilities(inline_completion=inline)
        ),
        process_id=os.getpid(),
        initialization_options=options | ({} if hurried else _NO_TIME_BUDGET),
        root_uri=root.as_uri() if root else None,
        workspace_folders=[types.WorkspaceFolder(root.as_uri(), root.name)] if root else None,
    )


async def _settled_status(client: LanguageClient, uri: str = "") -> Any:
    while True:
        status: Any = await _answer(client.protocol.send_request_async(STATUS, {"uri": uri}))
        if status.state != "loading":
            return status
        await asyncio.sleep(0.05)


async def _loaded_model(client: LanguageClient) -> str:
    status = await _settled_status(client)
    if status.state != "ready":
        raise JdriftError(status.reason)
    return str(status.model)


async def _answer(request: Awaitable[Answer]) -> Answer:
    try:
        return await asyncio.wait_for(request, _ANSWER_SECONDS)
    except TimeoutError as error:
        raise JdriftError(f"the server gave no answer in {_ANSWER_SECONDS} seconds") from error
    except (JsonRpcException, RuntimeError) as error:
        raise JdriftError(f"the server failed: {first_line(error)}") from error
