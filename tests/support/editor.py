"""An editor's side of the protocol, over real stdio."""

import asyncio
from contextlib import asynccontextmanager

import psutil
from lsprotocol import types
from pytest_lsp import make_test_lsp_client

from jdrift.java.layout import LINE_END
from support.process import JDRIFT, environment
from support.scripted import CURSOR

URI = "untitled:Main.java"
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, client, encoding):
        self.client = client
        self.encoding = encoding
        self.process = psutil.Process(client._server.pid)
        self.capabilities = None

    def position(self, before):
        lines = LINE_END.split(before)
        codec, unit = UNITS[self.encoding]
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)

    def open(self, source, uri=URI):
        """Returns the cursor."""
        item = types.TextDocumentItem(uri, "java", 1, source.replace(CURSOR, ""))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self.position(source.partition(CURSOR)[0])

    def edit(self, start, end, text, uri=URI):
        change = types.TextDocumentContentChangePartial(types.Range(start, end), text)
        document = types.VersionedTextDocumentIdentifier(2, uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def request(self, cursor, uri=URI, automatic=False, selected=None, msg_id=None):
        """Sent at once; the future gives an InlineCompletionList."""
        kinds = types.InlineCompletionTriggerKind
        context = types.InlineCompletionContext(
            kinds.Automatic if automatic else kinds.Invoked, selected
        )
        params = types.InlineCompletionParams(context, types.TextDocumentIdentifier(uri), cursor)
        method = types.TEXT_DOCUMENT_INLINE_COMPLETION
        return asyncio.wrap_future(self.client.protocol.send_request(method, params, None, msg_id))

    async def texts(self, cursor, **options):
        return [item.insert_text for item in (await self.request(cursor, **options)).items]

    async def status(self, uri=URI):
        return await self.client.protocol.send_request_async("jdrift/status", {"uri": uri})

    async def wait_for(self, condition, uri=URI):
        async with asyncio.timeout(120):
            while not condition(status := await self.status(uri)):
                await asyncio.sleep(0.05)
        return status


@asynccontextmanager
async def editor_on(
    home, *arguments, encoding="utf-16", inline=True, wait=True, program=JDRIFT, **initialize
):
    client = make_test_lsp_client()
    client.feature("jdrift/statusChanged")(lambda params: None)
    await client.start_io(*program, "serve", "--stdio", *arguments, env=environment(home))
    editor = Editor(client, encoding)
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        window=types.WindowClientCapabilities(work_done_progress=True),
        text_document=types.TextDocumentClientCapabilities(
            inline_completion=types.InlineCompletionClientCapabilities() if inline else None
        ),
    )
    options = {"timeBudgetMs": 600_000, "modelCheck": False}
    options |= initialize.get("initialization_options", {})
    initialize["initialization_options"] = options
    result = await client.initialize_session(types.InitializeParams(capabilities, **initialize))
    editor.capabilities = result.capabilities
    try:
        if wait:
            await editor.wait_for(lambda status: status.state != "loading")
        yield editor
    finally:
        if client._server.returncode is None:
            await client.shutdown_session()
        await client.stop()


def editor_in(root, home, *arguments, **options):
    """With this folder as its workspace."""
    folders = [types.WorkspaceFolder(root.as_uri(), root.name)]
    return editor_on(home, *arguments, workspace_folders=folders, **options)
