"""Against a client that behaves as the source of LSP4IJ 0.20 does."""

import asyncio
import json
import os
import shlex
import sys
from contextlib import asynccontextmanager
from itertools import accumulate
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from jdrift.completion.request import Choice, Request
from jdrift.lsp.intellij import IntelliJ
from jdrift.lsp.options import read_options
from jdrift.lsp.positions import ClientDocument
from jdrift.workspace.documents import Document
from support.process import environment
from support.scripted import CURSOR, write_files

TEMPLATE = Path(__file__).parents[2] / "editors/intellij"
OPTIONS = json.loads((TEMPLATE / "initializationOptions.json").read_text())
LIST, MAP = "java.util.ArrayList", "java.util.HashMap"
BOTH = Choice("new ArrayList<>(new HashMap<>().keySet());", (LIST, MAP))


class Lsp4ij:
    """It calls each request automatic, applies the server's edits, and ignores commands."""

    def __init__(self, path):
        self.client = LanguageClient("IntelliJ IDEA 2024.2", "242")
        self.uri, self.document = path.as_uri(), ClientDocument.opened(path.read_text(), "utf-16")
        self.applied = asyncio.Event()
        self.client.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda params: None)
        self.client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self.apply(params.edit))

    def apply(self, edit):
        for one in reversed(edit.changes[self.uri]):
            self.insert(self.document.offset(one.range.start), one.new_text)
        self.applied.set()
        return types.ApplyWorkspaceEditResult(True)

    def insert(self, offset, text):
        at = self.document.position(offset)
        change = types.TextDocumentContentChangePartial(types.Range(at, at), text, 0)
        self.document = self.document.apply(change)
        name = types.VersionedTextDocumentIdentifier(2, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    async def ask(self, offset):
        context = types.InlineCompletionContext(types.InlineCompletionTriggerKind.Automatic)
        params = types.InlineCompletionParams(
            context, types.TextDocumentIdentifier(self.uri), self.document.position(offset)
        )
        answer = await self.client.text_document_inline_completion_async(params)
        return [item.insert_text for item in answer.items]


@asynccontextmanager
async def intellij_on(home, path):
    template = json.loads((TEMPLATE / "template.json").read_text())
    ide = Lsp4ij(path)
    client, found_in = ide.client, f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    command = shlex.split(template["programArgs"]["windows" if os.name == "nt" else "default"])
    await client.start_io(*command, env=environment(home, PATH=found_in))
    capabilities = types.ClientCapabilities(
        general=types.GeneralClientCapabilities(position_encodings=["utf-16"]),
        workspace=types.WorkspaceClientCapabilities(apply_edit=True),
        window=types.WindowClientCapabilities(work_done_progress=True),
        text_document=types.TextDocumentClientCapabilities(
            inline_completion=types.InlineCompletionClientCapabilities(dynamic_registration=True)
        ),
    )
    greeting = types.InitializeParams(
        capabilities,
        client_info=types.ClientInfo(client.name, client.version),
        initialization_options=OPTIONS,
        workspace_folders=[types.WorkspaceFolder(path.parent.as_uri(), "project")],
    )
    try:
        assert (await client.initialize_async(greeting)).capabilities.inline_completion_provider
        client.initialized(types.InitializedParams())
        language = template["fileTypeMappings"][0]["languageId"]
        item = types.TextDocumentItem(ide.uri, language, 1, ide.document.text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        status = {"uri": ide.uri}
        while (
            await client.protocol.send_request_async("jdrift/status", status)
        ).state == "loading":
            await asyncio.sleep(0.05)
        yield ide
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


async def test_accepting_a_suggestion_adds_its_import(tmp_path):
    """With no model, the project cache answers."""
    line = "    Object names = new ArrayList<String>();\n"
    other = (
        f"import {LIST};\n\nclass A {{\n"
        + "".join(f"  void f{n}() {{\n{line}  }}\n" for n in range(4))
        + "}\n"
    )
    own = "package shop;\n\nclass B {\n  // 🚀\n  void f() {\n    Object names = new ▮\n  }\n}\n"
    files = {".jdrift.toml": "java = 17", "A.java": other, "B.java": own.replace(CURSOR, "")}
    path, cursor = write_files(tmp_path / "project", files) / "B.java", own.index(CURSOR)
    async with asyncio.timeout(120), intellij_on(tmp_path / "home", path) as ide:
        [text, *_] = await ide.ask(cursor)
        ide.insert(cursor, text)
        await ide.applied.wait()
        assert ide.document.text == own.replace(CURSOR, "ArrayList<String>();").replace(
            "shop;\n", f"shop;\n\nimport {LIST};\n"
        )


def test_the_templates_options_are_the_defaults():
    options, problem = read_options(OPTIONS)
    assert not problem
    assert options == type(options)()
    assert OPTIONS.items() <= options.model_dump(by_alias=True).items()


@pytest.mark.parametrize(
    ("choice", "texts", "due"),
    [
        (BOTH, ["x = new ArrayList<>(new HashMap<>().keySet());\n}"], [[LIST, MAP]]),
        (BOTH, ["x = new ArrayList<>(new  HashMap<>()\n  .keySet());\n}"], [[LIST, MAP]]),
        (BOTH, ["x = new\n}", "x = new Array\n}", "x = new ArrayList\n}"], [[], [], [LIST]]),
        (BOTH, ["x = new ArrayList\n}", "import a;\nx = new ArrayList\n}", "import a;\nx = new ArrayList<>(new HashMap\n}"], [[LIST], [], [MAP]]),
        (BOTH, [f"x = {BOTH.text}\n}}", "x = \n}", f"x = {BOTH.text}\n}}"], [[LIST, MAP], [], []]),
        (BOTH, ["x = new LinkedList<>();\n}"], [[]]),
        (BOTH, ["x = \n}\nnew ArrayList"], [[]]),
        (BOTH, ["x =\n}", "\n}"], [[], []]),
    ],
)  # fmt: skip
def test_an_import_is_due_once_its_name_is_in_the_text(choice, texts, due):
    ide = IntelliJ()
    ide.edited("a", document := Document("x = \n}"))
    ide.offered("a", Request("x = \n}", 4), [Choice("null;"), choice])
    _, *versions = accumulate(texts, Document.with_text, initial=document)
    assert [ide.edited("a", version) for version in versions] == due


def test_a_name_that_was_begun_gets_its_import():
    ide = IntelliJ()
    ide.edited("a", Document("new Arr"))
    ide.offered("a", Request("new Arr", 7), [Choice("ayList<>();", (LIST,))])
    assert ide.edited("a", Document("new ArrayList")) == [LIST]


def test_a_request_with_no_edit_before_it_is_manual():
    ide, request = IntelliJ(), Request("", 0, automatic=True)
    ide.edited("a", Document(""))
    assert not ide.with_trigger("a", request).automatic
    ide.edited("a", Document("x"))
    assert [ide.with_trigger("a", request).automatic for _ in range(2)] == [True, False]
