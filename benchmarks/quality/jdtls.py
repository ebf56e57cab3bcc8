"""Drives Eclipse's Java language server, offline, for its completion list."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from jdrift.lsp.positions import ClientDocument
from jdrift_eval.bench.scratch import Question

_ANSWER_SECONDS = 180
_NAME = re.compile(r"[\w$]*")
# An Eclipse project needs no build tool, so nothing is downloaded.
_PROJECT_FILES = {
    ".project": "<projectDescription><name>project</name><natures>"
    "<nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>",
    ".classpath": '<classpath><classpathentry kind="src" path=""/>'
    '<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/></classpath>',
}
# On one core this pool has one thread, and a search and the indexer then wait for each other.
_THREADS = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"
_OFF = {"enabled": False}
_SETTINGS = {"import": {"maven": _OFF, "gradle": _OFF}, "autobuild": _OFF, "telemetry": _OFF}
_UNREAD = (
    "language/eventNotification",
    types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
    types.WINDOW_LOG_MESSAGE,
)


class CompletionList:
    def __init__(self, client: LanguageClient) -> None:
        self._client, self._uri, self._versions = client, "", count(1)

    async def entries(self, question: Question, prefix: str) -> list[str]:
        """The name in each row that starts with the prefix, in order. A snippet's is empty."""
        self._show(question.path.as_uri(), question.before + question.after)
        line = question.before.rpartition("\n")[2]
        column = ClientDocument.opened(line, "utf-16").width(line)
        cursor = types.Position(question.before.count("\n"), column)
        params = types.CompletionParams(types.TextDocumentIdentifier(self._uri), cursor)
        request = self._client.text_document_completion_async(params)
        answer = await asyncio.wait_for(request, _ANSWER_SECONDS)
        items = answer.items if isinstance(answer, types.CompletionList) else answer or ()
        shown = [one for one in items if (one.filter_text or one.label).startswith(prefix)]
        shown.sort(key=lambda one: (one.sort_text or one.label, one.label))
        return [
            "" if one.kind == types.CompletionItemKind.Snippet else _NAME.findall(one.label)[0]
            for one in shown
        ]

    def _show(self, uri: str, text: str) -> None:
        """Only one file is open at a time, so that all the others are whole."""
        client, version = self._client, next(self._versions)
        if uri == self._uri:
            name = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
            return
        if self._uri:
            closed = types.TextDocumentIdentifier(self._uri)
            client.text_document_did_close(types.DidCloseTextDocumentParams(closed))
        item = types.TextDocumentItem(uri, "java", version, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self._uri = uri


@asynccontextmanager
async def start_jdtls(command: Sequence[str], root: Path) -> AsyncIterator[CompletionList]:
    """`root` is a scratch folder of packages. Returns once it and the JDK are indexed."""
    for name, text in _PROJECT_FILES.items():
        (root / name).write_text(text)
    client, ready = LanguageClient("jdrift-benchmark", "1"), asyncio.Event()

    @client.feature("language/status")
    def note_status(status: Any) -> None:
        if status.type == "ServiceReady":
            ready.set()

    for method in _UNREAD:
        client.feature(method)(lambda params: None)
    with TemporaryDirectory(prefix="jdtls-") as home:
        await client.start_io(*command, "-data", f"{home}/data", env=_offline(Path(home)))
        process = client._server
        assert process and process.stderr
        log = asyncio.ensure_future(process.stderr.read())  # or a full pipe would stop the server
        try:
            await asyncio.wait_for(_initialize(client, root, ready), _ANSWER_SECONDS)
            yield CompletionList(client)
        finally:
            if process.returncode is None:
                process.kill()
            log.cancel()
            await client.stop()  # type: ignore[no-untyped-call]


async def _initialize(client: LanguageClient, root: Path, ready: asyncio.Event) -> None:
    # Snippets take rows of the list in an editor too.
    items = types.ClientCompletionItemOptions(snippet_support=True)
    completion = types.CompletionClientCapabilities(completion_item=items)
    documents = types.TextDocumentClientCapabilities(completion=completion)
    await client.initialize_async(
        types.InitializeParams(
            types.ClientCapabilities(text_document=documents),
            process_id=os.getpid(),
            root_uri=root.as_uri(),
            initialization_options={"settings": {"java": _SETTINGS}},
        )
    )
    client.initialized(types.InitializedParams())
    await ready.wait()
    # A search waits for the index, which a completion does not.
    await client.workspace_symbol_async(types.WorkspaceSymbolParams("ArrayList"))


def _offline(home: Path) -> dict[str, str]:
    """The Gradle plugin can ask for Gradle's versions, so Java gets no proxy and no host names."""
    (home / "hosts").touch()
    kept = {
        name: os.environ[name] for name in os.environ.keys() & {"PATH", "JAVA_HOME", "CONDA_PREFIX"}
    }
    options = f'"-Djdk.net.hosts.file={home}/hosts" "-Duser.home={home}" {_THREADS}'
    return kept | {"HOME": str(home), "JAVA_TOOL_OPTIONS": options}
