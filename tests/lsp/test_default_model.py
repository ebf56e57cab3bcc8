"""An idle server finds the best default by itself, with the real check in a real child."""

import asyncio
import os
import shutil
import sys
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound

from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE, read_selection
from jdrift.models.store import ModelStore
from support.checkpoints import ARGUMENT
from support.editor import editor_on
from support.process import jdrift, jdrift_json, publish

# For the server and its children: a tiny model passes, however slow or small this machine is.
LOW_BAR = """
import psutil, shutil, types
from jdrift.models import measurements
from jdrift.scoring import model_check
measurements.CASES_NEEDED, measurements.KEY_LIMIT_MS = 0, 10**6
psutil.virtual_memory = lambda: types.SimpleNamespace(available=1e12, total=1e12)
shutil.disk_usage = lambda path: types.SimpleNamespace(free=1e12)
model_check._TYPED_STATEMENTS = 1
"""
SOON = """
from jdrift.cli import main
from jdrift.lsp.work_queue import POLICIES, Policy, Priority
from jdrift.models import child
POLICIES[Priority.MODEL_CHECK] = Policy(1, survives_keys=True)
child._LOW_PRIORITY = 0  # or other tests would starve it
main()
"""


@pytest.fixture(scope="module")
def first_run_home(tmp_path_factory, llama, codet5):
    publish(home := tmp_path_factory.mktemp("first"), FALLBACK_MODEL, llama)
    publish(home, FIRST_CHOICE, codet5)
    (home / "sitecustomize.py").write_text(LOW_BAR)
    with pytest.MonkeyPatch.context() as low_bar:
        low_bar.setenv("PYTHONPATH", str(home), prepend=os.pathsep)
        jdrift(home, "model", "check", "--json")  # So no test has to wait for the fallback's.
    return home


@pytest.fixture
def home(tmp_path, first_run_home, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(first_run_home), prepend=os.pathsep)
    return shutil.copytree(first_run_home, tmp_path / "home")


@asynccontextmanager
async def idle_window(home, questions, answer):
    """`answer` is the button to press, None to dismiss the question, or an error to send."""

    def asked(params):
        questions.append(params)
        if isinstance(answer, Exception):
            raise answer
        return next((action for action in params.actions if action.title == answer), None)

    program, options = [sys.executable, "-c", SOON], {"modelCheck": True}
    async with editor_on(home, program=program, initialization_options=options, wait=False) as one:
        one.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(asked)
        yield one


async def until(condition):
    async with asyncio.timeout(240):
        while not condition():
            await asyncio.sleep(0.05)


@pytest.mark.parametrize("answer", ["No", None, JsonRpcMethodNotFound()], ids=str)
async def test_one_window_asks_once_and_without_a_yes_nothing_is_fetched(home, answer):
    questions, store = [], ModelStore(home)
    async with idle_window(home, questions, answer), idle_window(home, questions, answer):
        await until(lambda: questions or store.find(FIRST_CHOICE))
        async with idle_window(home, questions, answer) as later:
            await later.wait_for(lambda status: status.state == "ready")
            await asyncio.sleep(4)  # Each window becomes idle several times.
    assert store.find(FIRST_CHOICE) is None
    [question] = questions
    assert "1.4 GB, and takes up to 6.0 GB of disk" in question.message
    assert "jdrift model pull" in question.message and "model pull" in read_selection(store).why


async def test_after_a_yes_the_fallback_serves_until_codet5_has_passed(home):
    questions = []
    async with idle_window(home, questions, "Download") as editor:
        status = await editor.wait_for(lambda status: status.model_check)
        assert (status.model, status.state) == (FALLBACK_MODEL, "ready")
        assert "yet to pass" in status.model_reason and status.stand_in == status.model_reason

        status = await editor.wait_for(lambda status: status.model == FIRST_CHOICE)
        assert status.model_reason.startswith("it passed ") and status.stand_in is None
        assert await editor.texts(editor.open(ARGUMENT)) == ["size"]
        await until(lambda: any("codet5p-770m" in one.message for one in editor.client.messages))
        assert (await editor.status()).model_check is None
        assert [row["check"]["cases"] for row in jdrift_json(home, "model", "list")] == [60, 60]
        assert sum("codet5p-770m" in one.message for one in editor.client.messages) == 1
    assert len(questions) == 1


async def test_a_pause_ends_the_check(home):
    async with idle_window(home, [], "Download") as editor:
        await editor.wait_for(lambda status: status.model_check)
        editor.client.protocol.notify("jdrift/pause", {"paused": True})
        await until(lambda: not editor.process.children())
        await editor.wait_for(lambda status: status.model_check is None)
    assert read_selection(ModelStore(home)).name == FALLBACK_MODEL
