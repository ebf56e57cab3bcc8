import asyncio
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.models.store import ModelStore
from support.checkpoints import ARGUMENT, BLOCK, FIELD_BELOW, SELECTED
from support.editor import URI, editor_on
from support.process import jdrift, jdrift_json
from support.scripted import CURSOR

SHOP = Path(__file__).parents[2] / "examples/shop"
ORDER_BOOK = SHOP / "orders/src/main/java/shop/OrderBook.java"
INVOICE = SHOP / "billing/src/main/java/shop/Invoice.java"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_text_lands_at_the_cursor(served_home, encoding):
    async with editor_on(served_home, encoding=encoding) as editor:
        assert editor.capabilities.position_encoding == encoding
        cursor = editor.open(ARGUMENT)
        [item] = (await editor.request(cursor)).items
        assert (item.insert_text, item.range) == ("size", types.Range(cursor, cursor))


async def test_a_block_in_a_crlf_file(served_home):
    async with editor_on(served_home) as editor:
        cursor = editor.open(BLOCK.replace("\n", "\r\n"))
        assert await editor.texts(cursor) == ["open();\r\n    read();\r\n    close();"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_edits_below_characters_that_only_python_takes_for_line_ends(served_home, encoding):
    rng = random.Random(0)
    pieces = ["\f", "\u2028", "\x85", "\v", "🚀", "é", "x", "\n", "\r\n"]
    async with editor_on(served_home, encoding=encoding) as editor:
        header = []
        editor.open(ARGUMENT)
        for _ in range(200):
            start = rng.randint(0, len(header))
            end = min(len(header), start + rng.randint(0, 2))
            new = rng.choices(pieces, k=3)
            editor.edit(
                *(editor.position("".join(header[:at])) for at in (start, end)), "".join(new)
            )
            header[start:end] = new
        editor.edit(editor.position(""), editor.position("".join(header)), "")
        assert await editor.texts(editor.position(ARGUMENT.partition(CURSOR)[0])) == ["size"]


async def test_an_old_name_does_not_come_back(served_home):
    async with editor_on(served_home) as editor:
        cursor = editor.open(FIELD_BELOW)
        assert await editor.texts(cursor) == ["price;"]
        editor.edit(types.Position(4, 6), types.Position(4, 11), "cost")
        assert await editor.texts(cursor) == ["cost;"]


async def test_a_suggestion_extends_the_selected_list_entry(served_home):
    async with editor_on(served_home) as editor:
        cursor = editor.open(SELECTED.replace("stream", "str"))
        word = types.Range(types.Position(cursor.line, cursor.character - 3), cursor)
        selected = types.SelectedCompletionInfo(word, "stream")
        [item] = (await editor.request(cursor, automatic=True, selected=selected)).items
        assert (item.insert_text, item.range) == ("stream().count();", word)


async def test_plain_completion_is_for_clients_without_inline(served_home):
    async with editor_on(served_home) as editor:
        assert editor.capabilities.completion_provider is None
    async with editor_on(served_home, inline=False) as editor:
        assert editor.capabilities.completion_provider is not None
        cursor = editor.open(SELECTED)
        params = types.CompletionParams(types.TextDocumentIdentifier(URI), cursor)
        [item] = (await editor.client.text_document_completion_async(params)).items
        assert item.text_edit.new_text == "stream().count();"
        assert item.text_edit.range.start.character == cursor.character - len("stream")


async def test_status_in_two_workspace_folders(served_home, codet5):
    folders = [types.WorkspaceFolder((SHOP / n).as_uri(), n) for n in ("billing", "orders")]
    async with editor_on(served_home, workspace_folders=folders) as editor:
        billing = await editor.status(INVOICE.as_uri())
        assert (billing.java, billing.source) == (8, f"{SHOP / 'billing/pom.xml'}:12")
        assert (billing.model, billing.adapter) == (str(codet5), None)
        assert (billing.state, billing.device) == ("ready", "cpu")
        assert (await editor.status(ORDER_BOOK.as_uri())).java == 17
        assert (await editor.status(URI)).java is None


async def test_a_refusal_gives_its_reason_in_the_status(served_home):
    async with editor_on(served_home) as editor:
        assert await editor.texts(types.Position(0, 0)) == []
        assert "has not opened" in (await editor.status()).refusal
        assert await editor.texts(editor.open(ARGUMENT + " " * MAX_FILE_CHARACTERS)) == []
        assert "over the limit" in (await editor.status()).refusal
        assert await editor.texts(editor.open(ARGUMENT)) == ["size"]
        assert (await editor.status()).refusal is None


async def test_it_answers_while_the_model_loads_and_recovers_from_having_none(
    tmp_path, served_home
):
    store = ModelStore(tmp_path)
    async with editor_on(tmp_path, wait=False) as editor:
        with store.writing(print):  # holds the load up for as long as the test likes
            await editor.wait_for(lambda status: status.state == "loading")
            assert await editor.texts(editor.open(ARGUMENT)) == []
        status = await editor.wait_for(lambda status: status.state == "degraded")
        assert "could not be downloaded" in status.reason

        jdrift(tmp_path, "model", "import", ModelStore(served_home).scan()[0][0].folder)
        await editor.wait_for(lambda status: status.state == "ready")
        assert await editor.texts(editor.open(ARGUMENT)) == ["size"]
        *_, reports = editor.client.progress_reports.values()
        assert [report.kind for report in reports] == ["begin", "report", "end"]


async def test_a_damaged_model_degrades_the_server(own_home):
    [stored], _ = ModelStore(own_home).scan()
    os.truncate(stored.folder / stored.manifest.precision / "decoder.weights", 10)
    async with editor_on(own_home) as editor:
        status = await editor.status()
        assert status.state == "degraded"
        assert "damaged" in status.reason
        assert await editor.texts(editor.open(ARGUMENT)) == []


async def test_cuda_that_cannot_be_had_degrades_the_server(served_home):
    async with editor_on(served_home, "--device", "cuda") as editor:
        status = await editor.status()
        assert (status.state, status.device) in [("degraded", None), ("ready", "cuda")]


async def test_the_terminal_gives_the_editors_answer(real_home, tmp_path):
    shop = shutil.copytree(SHOP, tmp_path / "shop")
    file = shop / ORDER_BOOK.relative_to(SHOP)
    async with editor_on(real_home, root_uri=shop.as_uri()) as editor:
        editor.open(file.read_text(), file.as_uri())
        for line, column in [(17, 25), (21, 1)]:
            answer = jdrift_json(real_home, "complete", f"{file}:{line}:{column}")
            texts = await editor.texts(types.Position(line - 1, column - 1), uri=file.as_uri())
            assert texts == [answer["text"], *answer["alternatives"]]
        assert answer["text"] == "        orders.remove(id);"


async def test_fast_typing_answers_every_request_and_serves_the_last(real_home):
    async with editor_on(real_home) as editor:
        editor.open(ORDER_BOOK.read_text())
        requests = []
        for column, key in enumerate("        orders.rem"):
            editor.edit(types.Position(20, column), types.Position(20, column), key)
            requests.append(editor.request(types.Position(20, column + 1), automatic=True))
        *earlier, last = await asyncio.gather(*requests)
        assert [answer.items for answer in earlier if answer.items] == []
        assert [item.insert_text for item in last.items] == ["ove(id);"]


async def test_a_resting_cursor_has_its_prompt_read_ahead(real_home):
    async with editor_on(real_home) as editor:

        def cpu_seconds():
            return sum(editor.process.cpu_times()[:2])

        spent = []
        for name in ("cold", "warm"):
            lines = "".join(f"int {name}{number} = {number};\n" for number in range(300))
            cursor = editor.open(f"class A {{ {lines} int ▮")
            if name == "warm":
                position = {"line": cursor.line, "character": cursor.character}
                editor.client.protocol.notify(
                    "jdrift/cursorMoved", {"uri": URI, "position": position}
                )
                before = -1
                while cpu_seconds() - before > 0.03:
                    before = cpu_seconds()
                    await asyncio.sleep(0.5)
            start = cpu_seconds()
            await editor.request(cursor, automatic=True)
            spent.append(cpu_seconds() - start)
        assert spent[1] < spent[0] / 2


async def test_a_cancelled_request_stops_and_the_server_goes_idle(real_home):
    never_prefills = (
        "from jdrift.cli import main; from jdrift.lsp import work_queue as w;"
        " w.POLICIES[w.Priority.PREFILL] = w.Policy(3600); main()"
    )
    async with editor_on(real_home, program=[sys.executable, "-c", never_prefills]) as editor:

        def cpu_seconds():
            return sum(editor.process.cpu_times()[:2])

        def long_request(name, msg_id=None):
            lines = "".join(f"int {name}{number} = {number};\n" for number in range(300))
            return editor.request(editor.open(f"class A {{ {lines} int ▮"), msg_id=msg_id)

        start = cpu_seconds()
        await long_request("a")
        whole_request = cpu_seconds() - start

        start = cpu_seconds()
        request = long_request("b", msg_id="doomed")
        await editor.status()  # by now it is running
        editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("doomed"))
        with pytest.raises(JsonRpcRequestCancelled):
            await request
        await asyncio.sleep(3)
        assert cpu_seconds() - start < whole_request / 2


async def test_it_exits_at_the_end_of_input(real_home):
    async with editor_on(real_home) as editor:
        editor.request(editor.open(BLOCK)).add_done_callback(lambda request: request.exception())
        editor.client._server.stdin.close()
        assert await asyncio.wait_for(editor.client._server.wait(), 30) == 0


async def test_it_exits_when_the_editor_dies_with_the_pipe_open(served_home):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        async with editor_on(served_home, process_id=parent.pid) as editor:
            parent.kill()
            assert await asyncio.wait_for(editor.client._server.wait(), 30) == 1
