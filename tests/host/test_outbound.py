"""What crosses a recording proxy in front of a host. Every credential here is made up."""

import asyncio
import shutil
import subprocess

import pytest
from lsprotocol import types

from benchmarks.host.rig import completer_for, start_host
from jdrift.host import protocol
from jdrift.host.laptop.choice import choice_path
from jdrift.monitor.store import EventStore
from support.checkpoints import ARGUMENT
from support.editor import URI, editor_in
from support.process import jdrift
from support.proxy import proxy_for
from support.scripted import CURSOR, write_files

KEY = "AKIA" + "QWERTYUIOPASDFGH"
START = f"""class Shop {{
  // The staging key is {KEY}
  String password = "inField";
  String getSecret() {{ return "inGetter"; }}
  String settings = "password: inYaml";
  int total(Bank bank, Db db, int price) {{
    int sum = 1;
"""
END = "\n    return sum;\n  }\n}\n"
BANK = f"""class Bank {{
  int charge(@DefaultValue("{KEY}") String id, @Value("${{db.password:inSignature}}") String a) {{
    db.setPassword("inOtherFile");
  }}
}}
"""
SECRETS = (
    KEY[:10],
    "inField",
    "inGetter",
    "inYaml",
    "inSignature",
    "inOtherFile",
    "inTyped",
    "inPasted",
)
# Longer than the server waits before it prefills a file or scores it.
IDLE_SECONDS = 3


def hidden(name):
    return f"class Vault {{\n  int total(int price) {{\n    int sum = {name}(price);\n", END


@pytest.fixture(scope="module", params=["codet5", "llama"])
def any_host(request, tmp_path_factory):
    """A T5's host is sent whole files, and a decoder's is sent chunks to prefill.

    Neither is the shared host, whose pooled scores another test reads.
    """
    home = tmp_path_factory.mktemp("host")
    jdrift(home, "model", "import", request.getfixturevalue(request.param))
    with start_host(home) as host:
        yield host


@pytest.fixture
def proxy(any_host, laptop):
    with proxy_for(any_host) as proxy:
        any_host.new_user(proxy.url).write(choice_path())
        yield proxy


@pytest.fixture
def root(tmp_path):
    files = {".jdrift.toml": "java = 17", "Shop.java": START + END, "Bank.java": BANK}
    subprocess.run(["git", "init", "-q", write_files(tmp_path / "shop", files)], check=True)
    return tmp_path / "shop"


async def work_on(editor, uri, start, end, keys):
    """Opens the file, types in it as an editor would report that, and saves it."""
    editor.open(start + end, uri)
    for key in keys:
        editor.edit(cursor := editor.position(start), cursor, key, uri)
        start += key
        await editor.texts(editor.position(start), uri=uri, automatic=True)
    await editor.texts(cursor := editor.position(start), uri=uri)
    position = {"line": cursor.line, "character": cursor.character}
    editor.client.protocol.notify("jdrift/cursorMoved", {"uri": uri, "position": position})
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri))
    )


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.1)


async def test_no_credential_and_no_ignored_text_crosses(any_host, proxy, laptop, root, tmp_path):
    rules = {
        ".gitignore": "ByGit.java",
        "sub/.ignore": "ByIgnore.java",
        ".git/info/exclude": "Excluded.java",
    }
    names = "ByGit", "sub/ByIgnore", "Excluded", "target/Built", ".hidden/Dotted", "../Outside"
    files = {f"{name}.java": "".join(hidden("swordfish")) for name in names}
    write_files(root, rules | files)
    (root / "Linked.java").symlink_to(tmp_path / "Outside.java")
    private = [(root / name).resolve().as_uri() for name in files]
    private += [(root / name).as_uri() for name in ("Linked.java", "Unsaved.java")] + [URI]

    async with editor_in(root, laptop) as editor:
        for uri in private:
            await work_on(editor, uri, *hidden("swordfish"), "    sum = sum + price * 2;\n")
            assert "not sent to the host" in (await editor.status(uri)).local_only
        await asyncio.sleep(IDLE_SECONDS)
        assert {*proxy.paths()} <= {protocol.DESCRIBE, protocol.TOKENIZER, protocol.COUNTS}

        shop = (root / "Shop.java").as_uri()
        keys = [*"    db.setPassword(", '"inPasted"', *');\n    db.setPassword("inTyped");\n']
        keys += "    sum = Math.max(price, sum) + 2;\n    sum = bank.charge(null, null);"
        await work_on(editor, shop, START, END, keys)
        await until(lambda: protocol.SCORE in proxy.paths())
        await asyncio.sleep(IDLE_SECONDS)
        assert (await editor.status(shop)).local_only is None

    sent = proxy.text(completer_for(any_host.new_user()).model.vocabulary)
    assert [one for one in (*SECRETS, "swordfish", "Vault") if one in sent] == []
    assert 'db.setPassword("");' in sent
    assert "Math.max(price, sum)" in sent


async def test_a_new_rule_holds_from_the_next_key(proxy, laptop, root):
    async with editor_in(root, laptop) as editor:
        await editor.texts(
            cursor := editor.open(START + CURSOR + END, uri := (root / "Shop.java").as_uri()),
            uri=uri,
        )
        before = proxy.paths().count(protocol.DECODE)
        (root / ".ignore").write_text("Shop.java")
        await editor.texts(cursor, uri=uri)
        assert proxy.paths().count(protocol.DECODE) == before > 0
        (root / ".ignore").unlink()
        await editor.texts(cursor, uri=uri)
        assert proxy.paths().count(protocol.DECODE) > before


@pytest.mark.parametrize("from_the_start", [True, False])
async def test_a_paused_server_sends_and_scores_nothing(proxy, laptop, root, from_the_start):
    uri, options = (root / "Shop.java").as_uri(), {"paused": from_the_start}
    async with editor_in(root, laptop, initialization_options=options) as editor:
        if not from_the_start:
            await work_on(editor, uri, START, END, "    sum = Math.max(price, sum) + 2;\n")
            editor.client.protocol.notify("jdrift/pause", {"paused": True})
        assert (await editor.status(uri)).paused
        await asyncio.sleep(0.5)  # what was on its way arrives
        before = 0 if from_the_start else len(proxy.requests)
        await work_on(editor, uri, START, END, "    sum = Math.min(price, sum) + 3;\n")
        await asyncio.sleep(2 * IDLE_SECONDS)
        assert (proxy.paths(before), EventStore().scores()) == ([], [])

        editor.client.protocol.notify("jdrift/pause", {"paused": False})
        await editor.wait_for(lambda status: status.model and not status.paused, uri)
        await editor.texts(editor.position(START), uri=uri)
        assert protocol.DECODE in proxy.paths(before)


async def test_a_stored_model_answers_in_an_ignored_file(host, served_home, laptop, source):
    (source.parent / ".ignore").write_text(source.name)
    host.new_user().write(choice_path())
    before, uri = host.metrics()["call_seconds_count"], source.as_uri()
    async with editor_in(source.parent, laptop) as editor:
        status = await editor.wait_for(lambda status: "model pull" in status.local_only, uri)
        assert (status.state, status.model) == ("ready", None)
        shutil.copytree(served_home / "models", laptop / "copy").rename(laptop / "models")
        await editor.wait_for(lambda status: status.model and status.state == "ready", uri)
        assert (await editor.texts(editor.open(ARGUMENT, uri), uri=uri))[0] == "size"
    answer = jdrift(laptop, "complete", f"{source}:3:25")
    assert answer.stdout == "size\n"
    assert "not sent to the host" in answer.stderr
    assert host.metrics()["call_seconds_count"] == before
