"""An editor and the commands, on a machine that has chosen a host."""

import asyncio
import shutil
from dataclasses import replace

import httpx2
from lsprotocol import types

from benchmarks.host.rig import start_host
from jdrift.host.laptop.choice import choice_path
from jdrift.monitor.dashboard import render
from jdrift.monitor.pool import Pool, PoolWriter
from jdrift.monitor.signals import TEAM, Score, Setup, Use
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import Remedy, findings_of
from support.checkpoints import ARGUMENT
from support.editor import editor_in, editor_on
from support.process import jdrift, jdrift_json
from support.scripted import write_files

POSITION = "3:25"


async def test_an_editor_follows_the_host_and_its_adapters(
    served_home, own_home, laptop, source, taught
):
    uri = source.as_uri()

    async def until(condition):
        return await editor.wait_for(condition, uri)

    async def answer():
        return (await editor.texts(editor.open(ARGUMENT, uri), uri=uri))[:1]

    with start_host(own_home) as host:
        host.new_user().write(choice_path())
        async with editor_in(source.parent, laptop) as editor:
            status = await until(lambda status: status.state == "ready")
            assert (status.host, await answer()) == (host.url, ["size"])
            assert status.adapter_problem.endswith("Java 17: one can be installed on the host")
            jdrift(own_home, "adapter", "install", taught / "price", "--java", 17)
            assert await answer() == ["price"]
            assert (await editor.status(uri)).adapter == str(taught / "price")

            host.process.kill()
            assert await answer() != ["price"]
            status = await editor.status(uri)
            assert (status.state, status.host, status.refusal) == ("degraded", host.url, None)
            assert "does not answer" in status.reason
            await until(lambda status: status.model is None)
            assert not (laptop / "models").exists()

            shutil.copytree(served_home / "models", laptop / "copy").rename(laptop / "models")
            await until(lambda status: status.model and status.state == "degraded")
            assert await answer() == ["size"]
            installing = jdrift(
                laptop,
                "adapter",
                "install",
                taught / "cost",
                "--java",
                17,
                "--workspace",
                source.parent,
            )
            assert "local model only" in installing.stderr
            assert await answer() == ["cost"]

            with start_host(own_home, port=host.port):
                status = await until(
                    lambda status: (
                        status.state == "ready" and status.adapter == str(taught / "price")
                    )
                )
                assert await answer() == ["price"]
                assert "stay on this machine" in status.adapter_problem
                assert len(list((own_home / "adapters").rglob("*.safetensors"))) == 1

                choice_path().unlink()
                await until(lambda status: status.host is None and status.state == "ready")
                assert await answer() == ["cost"]


async def test_a_host_that_is_left_gets_nothing_more_though_no_model_loads(host, laptop, source):
    host.new_user().write(choice_path())
    uri = source.as_uri()
    async with editor_in(source.parent, laptop) as editor:
        assert await editor.texts(editor.open(ARGUMENT, uri), uri=uri)
        choice_path().unlink()
        await editor.wait_for(lambda status: (status.host, status.state) == (None, "degraded"))
        before = host.metrics()["call_seconds_count"]
        await editor.texts(editor.open(ARGUMENT, uri), uri=uri)
        assert host.metrics()["call_seconds_count"] == before
        assert (await editor.status(uri)).model is None


def test_complete_and_bench_go_through_the_host(host, laptop, source, tmp_path):
    host.new_user().write(choice_path())
    answer = jdrift_json(laptop, "complete", f"{source}:{POSITION}")
    assert (answer["text"], answer["host"], answer["source"]) == ("size", host.url, "model")

    method = "class M {\n  int f(int a) {\n    int b = a + 1;\n    if (b > a) {\n      b = b * 2;\n    }\n    return b;\n  }\n}\n"
    project = write_files(tmp_path / "measured", {".jdrift.toml": "java = 17", "M.java": method})
    before = host.metrics()["batch_rows_count"]
    assert host.url in jdrift(laptop, "bench", project, "--limit", 2).stderr
    assert host.metrics()["batch_rows_count"] > before
    assert not (laptop / "models").exists()
    checks = jdrift_json(laptop, "doctor", source)
    assert [row["state"] for row in checks if row["check"] == "host"] == ["ok"]

    host.new_user().model_copy(update={"token": "revoked"}).write(choice_path())
    assert jdrift_json(laptop, "complete", f"{source}:{POSITION}")["source"] == "cache"
    assert "does not accept" in jdrift(laptop, "bench", project, expect=1).stderr


async def test_the_host_pools_figures_and_no_names(host, laptop, tmp_path, monkeypatch):
    (choice := host.new_user()).write(choice_path())
    start, end = (
        "class Swordfish {\n  int f(int price) {\n    int a = 1;\n",
        "    return a;\n  }\n}\n",
    )
    root = write_files(
        tmp_path / "swordfish", {".jdrift.toml": "java = 17", "Swordfish.java": start + end}
    )
    uri, folders = (root / "Swordfish.java").as_uri(), [types.WorkspaceFolder(root.as_uri(), "s")]
    own = EventStore()
    monkeypatch.setenv("JDRIFT_HOME", str(host.home))
    async with editor_on(laptop, workspace_folders=folders) as editor:
        editor.open(start + end, uri)
        for key in "    a = Math.max(price, a) + java.util.List.of(a).size();\n":
            editor.edit(cursor := editor.position(start), cursor, key, uri)
            start += key
        await editor.texts(editor.position(start), uri=uri)
        editor.client.text_document_did_save(
            types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri))
        )
        async with asyncio.timeout(60):
            while not (own.scores() and any(one.signal == Use.REQUESTS for one in Pool().counts())):
                await asyncio.sleep(0.2)

    first, pooled = own.scores()[0], Pool().scores()[0]
    assert (first.workspace, pooled.workspace) == (str(root), TEAM)
    assert (first.setup, first.log_loss) == (pooled.setup, pooled.log_loss)
    kept = "".join(path.read_text() for path in (host.home / "monitor" / TEAM).iterdir()).lower()
    assert "swordfish" not in kept
    assert "price" not in kept
    client = httpx2.Client(base_url=host.url, auth=("", choice.token), trust_env=False)
    assert "Java 17" in client.get("/").text
    assert 'jdrift_shadow_scores{java="17"}' in client.get("/team/metrics").text


def test_replicas_share_no_file_and_a_torn_line_costs_only_itself(laptop):
    first, second = PoolWriter(), PoolWriter()
    scores = [a_score(time) for time in range(3)]
    first.add_scores(scores[:1])
    [path] = (laptop / "monitor" / TEAM).iterdir()
    path.write_bytes(path.read_bytes() + b'\n[1, "te')
    second.add_scores(scores[1:2])
    first.add_scores(scores[2:])
    assert Pool().scores() == scores
    assert len(list(path.parent.iterdir())) == 2


def test_the_team_sees_nothing_of_the_host_machines_own_workspaces(laptop):
    own = EventStore()
    for store in (own, EventStore(own.replays / "one.sqlite")):
        store.add(scores=[replace(a_score(0), workspace="/swordfish")])
    PoolWriter().add_scores([a_score(1)])
    assert "swordfish" in render(Pool())
    assert "swordfish" not in (page := render(Pool.team_only()))
    assert "Java 17" in page


def test_a_team_is_not_told_to_train_a_project():
    def remedy_and_verdict(workspace):
        scores = [
            replace(
                a_score(at),
                workspace=workspace,
                file=str(at % 50),
                kind="statement",
                exact=at < 2000 and at % 3 > 0,
            )
            for at in range(2400)
        ]
        [finding] = findings_of(scores)
        return finding.remedy, finding.verdict

    assert remedy_and_verdict("/shop") == (Remedy.TRAIN_PROJECT, "drifting")
    assert remedy_and_verdict(TEAM) == (None, "drifting")


def a_score(time):
    return Score(
        time, TEAM, "m", "f", Setup(17, "h", "", ""), "", "model", "", True, 1.0, (), False
    )
