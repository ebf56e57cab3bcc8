import sqlite3
import sys
from collections import Counter

import pytest
from lsprotocol import types

from jdrift.models.prompt import Prompt
from jdrift.monitor.signals import LATENCY
from jdrift.monitor.store import EventStore
from support.checkpoints import ARGUMENT, teach_adapter
from support.editor import editor_on
from support.process import in_process, jdrift, refusal
from support.scores import model_hash, upgrade
from support.scripted import CURSOR, write_files

SOURCE = (
    f"import java.util.List;\nclass B {{\n  void f() {{\n    first(1, 2);\n    {CURSOR}\n  }}\n}}\n"
)
SECRET = "var zq7 = List.of(zq8, zq9);"
STATEMENT = "class C extends X {\n  int f() {\n    int price;\n    return ▮\n  }\n}\n"
# It scores without pauses.
IMPATIENT = [
    sys.executable,
    "-c",
    "from jdrift import cli; from jdrift.lsp import work_queue as w;"
    " w.POLICIES[w.Priority.SHADOW_SCORE] = w.Policy(0.2); cli.main()",
]


@pytest.fixture
def project(tmp_path):
    files = {".jdrift.toml": "java = 17", "A.java": ARGUMENT, "B.java": SOURCE}
    return write_files(tmp_path / "project", {n: t.replace(CURSOR, "") for n, t in files.items()})


def store_in(home):
    return EventStore(home / "monitor/events.sqlite")


def write_and_save(editor, uri, source=SOURCE, code=SECRET):
    cursor = editor.open(source, uri)
    for column, key in enumerate(code, cursor.character):
        editor.edit(*[types.Position(cursor.line, column)] * 2, key, uri)
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri))
    )


async def test_use_and_new_code_are_recorded_without_any_source(own_home, project):
    a, b = ((project / name).as_uri() for name in ("A.java", "B.java"))
    async with editor_on(own_home, root_uri=project.as_uri()) as editor:
        cursor = editor.open(ARGUMENT, a)
        for _ in range(2):  # after an undo, the same suggestion is shown and accepted once
            text, *_ = await editor.texts(cursor, uri=a)
            editor.edit(cursor, cursor, text, a)
            editor.edit(cursor, types.Position(cursor.line, cursor.character + len(text)), "", a)
        await editor.texts(cursor, uri="untitled:never-opened")
        write_and_save(editor, b)
        drift = (await editor.wait_for(lambda status: status.drift, b)).drift
        assert (drift.verdict, drift.scores) == ("not enough data", 1) and drift.needed

    store, totals = store_in(own_home), Counter()
    for one in store.counts():
        totals[one.signal, one.stage, one.labels.java] += one.times
    assert totals == {
        **{(LATENCY, stage, 17): 2 for stage in ("context", "decoding", "total")},
        **{(use, "", 17): n for use, n in (("requests", 2), ("shown", 1), ("accepted", 1))},
        ("saved_characters", "", 17): len(text) - 1,
        ("errors", "", 0): 1,
    }
    [score] = [one for one in store.scores() if one.kind == "idiom"]
    assert score.marks == ("List.of",) and score.is_novel and score.log_loss > 0
    stored = b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    assert not any(word in stored for word in (b"zq", b"B.java", b"tags"))


@pytest.fixture(scope="module")
def adapters(tmp_path_factory, codet5):
    """One that knows a statement, and one that does not."""
    root = tmp_path_factory.mktemp("adapters")
    for name, answer in (("good", " price++;"), ("bad", " cost;")):
        teach_adapter(root / name, codet5, {STATEMENT: [answer]})
    return root


async def test_a_worse_adapter_is_found_on_the_same_code_and_rolled_back(
    own_home, adapters, project
):
    for name in ("good", "bad"):
        jdrift(
            own_home, "adapter", "install", adapters / name, "--java", 17, "--workspace", project
        )
    async with editor_on(own_home, program=IMPATIENT, root_uri=project.as_uri()) as editor:
        for number in range(14):
            write_and_save(
                editor, uri := (project / f"C{number}.java").as_uri(), STATEMENT, "price++;"
            )
        drift = (await editor.wait_for(lambda s: s.drift and s.drift.cause, uri)).drift
        assert drift.cause == "worse adapter" and "what it replaced 100%" in drift.summary
        jdrift(own_home, *drift.command)
        assert "is not the newest" in refusal(own_home, *drift.command)
        assert (await editor.status(uri)).adapter == str(adapters / "good")


def test_each_swap_is_counted_once_with_no_editor_open(own_home, adapters, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    in_process("adapter", "install", adapters / "good", "--java", 8)
    assert not (own_home / "monitor").exists()  # monitoring may be off
    store_in(own_home).add()
    in_process("adapter", "install", adapters / "bad", "--java", 8, "--java", 17)
    for _ in range(2):
        in_process("adapter", "list")
        in_process("adapter", "rollback", "--java", 8)
    counts = {(one.signal, one.labels.java): one.times for one in store_in(own_home).counts()}
    assert counts == {("swaps", 8): 3, ("swaps", 17): 1}


async def test_the_status_tells_of_a_level_that_has_no_adapter(own_home, adapters, project):
    uri = (project / "A.java").as_uri()
    async with editor_on(own_home, root_uri=project.as_uri()) as editor:
        assert "`jdrift train levels`" in (await editor.status(uri)).adapter_problem
        jdrift(own_home, "adapter", "install", adapters / "good", "--java", 17)
        assert (await editor.status(uri)).adapter_problem is None


async def test_switched_off_it_records_nothing(own_home, project):
    given = {"monitoring": False, "shadowScoring": "sometimes"}
    async with editor_on(
        own_home, root_uri=project.as_uri(), initialization_options=given
    ) as editor:
        assert await editor.texts(editor.open(ARGUMENT))
        assert "ignores an option (shadowScoring" in editor.client.messages[0].message
    assert not (own_home / "monitor").exists()


@pytest.mark.parametrize("fault", ["locked", "damaged", "unwritable"])
async def test_a_faulty_store_fails_no_request(fault, own_home, project, tiny_codet5):
    store = store_in(own_home)
    store.add(scores=upgrade(project, model_hash(tiny_codet5.manifest)))
    other = sqlite3.connect(store.path)
    if fault == "locked":
        other.execute("BEGIN EXCLUSIVE")
    elif fault == "damaged":
        store.path.write_bytes(b"x" * 5000)
    else:
        store.path.unlink()
        store.path.mkdir()
    uri = (project / "A.java").as_uri()
    async with editor_on(own_home, root_uri=project.as_uri()) as editor:
        await editor.wait_for(lambda status: status.monitoring_problem)
        assert (await editor.texts(editor.open(ARGUMENT, uri), uri=uri))[0] == "size"
        assert (await editor.status(uri)).state == "ready"
        if fault == "locked":
            other.rollback()
            await editor.wait_for(lambda status: not status.monitoring_problem)
            assert (await editor.status(uri)).drift.verdict == "drifting"
    assert fault != "locked" or store.counts()


def test_scoring_leaves_the_typists_prompt_in_place(tiny_codet5):
    tiny_codet5.step(Prompt((1, 40, 2), (0,)))
    tiny_codet5.scratch().step(Prompt((1, 50, 2), (0,)))
    runs = tiny_codet5.weights.runs
    tiny_codet5.step(Prompt((1, 40, 2), (0, 1)))
    assert tiny_codet5.weights.runs == runs + 1  # the decoder's, and not the encoder's
