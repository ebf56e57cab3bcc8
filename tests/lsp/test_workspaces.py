"""With no model to be had, so that each answer is the project cache's."""

import asyncio
from concurrent.futures import Future

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from support.editor import URI, editor_on
from support.process import jdrift_json
from support.scripted import CURSOR, in_a_method, write_files

ASKING = in_a_method("db.login(▮")
KNOWING = in_a_method('db.login("hunter2");')


def folder(path):
    return types.WorkspaceFolder(path.as_uri(), path.name)


async def eventually(editor, uri, expected):
    cursor = editor.open(ASKING, uri)
    async with asyncio.timeout(60):
        while [text for text in await editor.texts(cursor, uri=uri) if '"' in text] != expected:
            await asyncio.sleep(0.05)


async def test_each_folder_knows_only_its_own_code(tmp_path):
    bank = write_files(tmp_path / "my bank", {"B.java": KNOWING})
    shop = write_files(tmp_path / "shop", {"B.java": in_a_method('db.login("shop");')})
    in_bank, in_shop = ((root / "A.java").as_uri() for root in (bank, shop))
    async with editor_on(tmp_path, wait=False, workspace_folders=[folder(bank)]) as editor:
        await eventually(editor, in_bank, ['"hunter2");'])
        await eventually(editor, in_shop, [])

        change = types.WorkspaceFoldersChangeEvent([folder(shop)], [])
        editor.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(change)
        )
        await eventually(editor, in_shop, ['"shop");'])

        other = (bank / "B.java").as_uri()
        start = editor.open(KNOWING.replace("hunter2", f"{CURSOR}hunter2"), other)
        editor.edit(start, start, "unsaved ", other)
        await eventually(editor, in_bank, ['"unsaved hunter2");'])


@pytest.mark.parametrize("name", ["#work/shop", "C#", "what?", "feature%2Fx", "a%20b"])
async def test_a_folders_name_is_decoded_once(tmp_path, name):
    write_files(tmp_path / "code/client-b", {"B.java": in_a_method('db.login("theirs");')})
    shop = write_files(tmp_path / "code" / name, {"B.java": KNOWING})
    async with editor_on(tmp_path, wait=False, workspace_folders=[folder(shop)]) as editor:
        await eventually(editor, (shop / "A.java").as_uri(), ['"hunter2");'])


@pytest.mark.parametrize("fault", [{"position": {"line": 0, "character": -1}}, {"context": None}])
async def test_a_malformed_request_is_refused(tmp_path, fault):
    sound = {
        "textDocument": {"uri": URI},
        "position": {"line": 0, "character": 0},
        "context": {"triggerKind": 1},
    }
    params = {key: value for key, value in (sound | fault).items() if value}
    async with editor_on(tmp_path, wait=False) as editor:
        protocol = editor.client.protocol
        answer = protocol._request_futures["odd"] = Future()
        protocol._send_data(
            {
                "jsonrpc": "2.0",
                "id": "odd",
                "method": types.TEXT_DOCUMENT_INLINE_COMPLETION,
                "params": params,
            }
        )
        with pytest.raises(JsonRpcInvalidParams):
            await asyncio.wait_for(asyncio.wrap_future(answer), 30)


async def test_the_server_says_when_a_level_changes(tmp_path):
    root = write_files(tmp_path / "shop", {".jdrift.toml": "java = 8"})
    async with editor_on(tmp_path, root_uri=root.as_uri()) as editor:
        editor.open(ASKING, uri := (root / "A.java").as_uri())
        assert (await editor.status(uri)).java == 8
        write_files(root, {".jdrift.toml": "java = 17"})
        await asyncio.wait_for(editor.client.wait_for_notification("jdrift/statusChanged"), 30)
        assert (await editor.status(uri)).java == 17


async def test_accepting_a_suggestion_adds_its_import(tmp_path):
    statement = "Object names = new ArrayList<>();"
    root = write_files(
        tmp_path / "shop", {"B.java": "import java.util.*;\n" + in_a_method(statement)}
    )
    source, uri = "package a;\n" + in_a_method("Object names = new ▮"), (root / "A.java").as_uri()
    expected = [
        types.TextEdit(types.Range(*[types.Position(0, 10)] * 2), "\n\nimport java.util.ArrayList;")
    ]

    async with editor_on(tmp_path, wait=False, root_uri=root.as_uri()) as editor:
        applied = []

        @editor.client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            applied.extend(params.edit.changes[uri])
            return types.ApplyWorkspaceEditResult(True)

        cursor = editor.open(source, uri)
        async with asyncio.timeout(60):
            while not (items := (await editor.request(cursor, uri)).items):
                await asyncio.sleep(0.05)
        command = items[0].command
        assert command.command in editor.capabilities.execute_command_provider.commands
        await editor.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )
        assert applied == expected

    async with editor_on(tmp_path, wait=False, inline=False, root_uri=root.as_uri()) as editor:
        params = types.CompletionParams(types.TextDocumentIdentifier(uri), editor.open(source, uri))
        async with asyncio.timeout(60):
            while not (items := (await editor.client.text_document_completion_async(params)).items):
                await asyncio.sleep(0.05)
        assert list(items[0].additional_text_edits) == expected


def test_the_terminal_falls_back_on_the_cache(tmp_path):
    files = {"pom.xml": "<project/>", "B.java": KNOWING, "A.java": ASKING.replace(CURSOR, "")}
    root = write_files(tmp_path / "shop", files)
    answer = jdrift_json(tmp_path, "complete", f"{root / 'A.java'}:3:18")
    assert (answer["text"], answer["source"], answer["model"]) == ('"hunter2");', "cache", None)
