import asyncio
import json
import sqlite3
from collections import Counter

import pytest
from lsprotocol import types

from jdrift.models.prompt import Prompt
from jdrift.monitor.signals import LATENCY
from jdrift.monitor.store import EventStore
from support import java
from support.checkpoints import ARGUMENT
from support.editor import editor_on
from support.process import jdrift, jdrift_json, refusal
from support.scores import model_hash, upgrade
from support.scripted import CURSOR, write_files

SOURCE = (
    f"import java.util.List;\nclass B {{\n  void f() {{\n    first(1, 2);\n    {CURSOR}\n  }}\n}}\n"
)
SECRET = "var zq7 = List.of(zq8, zq9);"


@pytest.fixture
def project(tmp_path):
    files = {".jdrift.toml": "java = 17", "A.java": ARGUMENT, "B.java": SOURCE}
    return write_files(tmp_path / "project", {n: t.replace(CURSOR, "") for n, t in files.items()})


def store_in(home):
    return EventStore(home / "monitor/events.sqlite")


def write_and_save(editor, uri):
    cursor = editor.open(SOURCE, uri)
    for column, key in enumerate(SECRET, cursor.character):
        editor.edit(*[types.Position(cursor.line, column)] * 2, key, uri)
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri))
    )


async def test_use_and_new_code_are_recorded_without_any_source(own_home, project):
    a, b = ((project / name).as_uri() for name in ("A.java", "B.java"))
    async with editor_on(own_home, root_uri=project.as_uri()) as editor:
        cursor = editor.open(ARGUMENT, a)
        for _ in range(2):  # the same suggestion is shown once
            text, *_ = await editor.texts(cursor, uri=a)
        editor.edit(cursor, cursor, text, a)
        await editor.texts(cursor, uri="untitled:never-opened")
        write_and_save(editor, b)
        async with asyncio.timeout(60):
            while not (drift := (await editor.status(b)).drift):
                await asyncio.sleep(0.1)
        assert (drift.verdict, drift.scores) == ("not enough data", 1)

    store, totals = store_in(own_home), Counter()
    for one in store.counts():
        totals[one.signal, one.stage, one.labels.java] += one.times
    assert totals == {
        **{(LATENCY, stage, 17): 2 for stage in ("context", "decoding", "total")},
        **{(use, "", 17): n for use, n in (("requests", 2), ("shown", 1), ("accepted", 1))},
        ("errors", "", 0): 1,
    }
    [score] = store.scores()
    assert "java.util.List.of" in score.marks and score.is_novel and score.log_loss > 0
    stored = b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    assert not any(word in stored for word in (b"zq", b"B.java", b"tags"))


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
    tiny_codet5.read(Prompt((1, 40, 2), (0,)))
    with tiny_codet5.aside():
        tiny_codet5.read(Prompt((1, 50, 2), (0,)))
    runs = tiny_codet5.runs
    tiny_codet5.read(Prompt((1, 40, 2), (0, 1)))
    assert tiny_codet5.runs == runs + 1  # the decoder's, and not the encoder's


def test_a_history_is_replayed_at_each_commits_level(own_home, tmp_path):
    repository = java.write_project(tmp_path / "repository", 8, files=2, methods=1)
    sources, pom = repository / "src/main/java/app", repository / "pom.xml"
    java.commit_all(repository)

    def commit(**files):
        write_files(sources, {f"{name}.java": text for name, text in files.items()})
        return java.commit_all(repository)

    def one_statement(code):
        """Beside declarations, which have no mask, and make the body too long to be one."""
        return SOURCE.replace("first(1, 2);", "int i; int j; int k;").replace(CURSOR, code)

    commit(B=one_statement("eight(a, b);"))
    commit(C0=(sources / "C0.java").read_text("utf-8").replace("    ", "\t").replace(", ", ",\n"))
    commit(**{f"Bulk{n}": one_statement(f"bulk(a, {n});") for n in range(31)})
    commit(BTest=one_statement("tested(a, b);"))
    pom.write_text(pom.read_text().replace(">8<", ">17<"))
    last = commit(D=one_statement("var list = List.of(a, b);"))

    rows = jdrift_json(own_home, "drift", "--git", "HEAD", cwd=sources)
    assert [(r["java"], r["scores"], r["novelty"], r["current"]) for r in rows] == [
        (8, 1, 0, False),
        (17, 1, 1, True),
    ]
    again = jdrift(own_home, "drift", repository, "--git", "HEAD", "--json")
    assert json.loads(again.stdout) == rows and not store_in(own_home).path.exists()
    assert [
        r["java"] for r in jdrift_json(own_home, "drift", repository, "--git", f"{last}^..{last}")
    ] == [17]
    assert "not a range of commits" in refusal(own_home, "drift", repository, "--git=--all")
