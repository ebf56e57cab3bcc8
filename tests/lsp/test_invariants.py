"""Invariants of docs/architecture.md that import-linter cannot check."""

import asyncio
import dataclasses
import gc
import importlib
import logging
import pkgutil
import threading

import onnxruntime
import pytest

from jdrift import index, workspace
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.runtime import Device
from jdrift.lsp import model_manager
from jdrift.lsp.engine import Engine
from jdrift.lsp.monitoring import Monitoring
from jdrift.lsp.status import status_of
from jdrift.lsp.work_queue import POLICIES, Policy, Priority
from jdrift.models.store import ModelStore
from jdrift.workspace.documents import Document
from support.scripted import write_files

HEAD, TAIL = "class A extends X {\n  void f() {\n    first(1, 2);\n    ", "\n  }\n}\n"
LOCKS = type(threading.Lock()), type(threading.RLock())


@pytest.fixture
async def engine(own_home, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    engine = Engine(ModelStore(), Device.CPU)
    await engine.models.load(lambda: None)
    yield engine
    engine.prefill.follow(None)
    engine.workspaces.follow([], lambda: None)


def folder(root):
    return write_files(root, {".jdrift.toml": "java = 17", "A.java": HEAD + TAIL})


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


async def test_no_folder_waits_for_anothers_index(engine, tmp_path, monkeypatch):
    quick, slow = folder(tmp_path / "quick"), folder(tmp_path / "slow")
    released, refresh, scores = threading.Event(), ProjectIndex.refresh, []

    def held_refresh(self, *arguments):
        if self.root == slow:
            released.wait()
        refresh(self, *arguments)

    async def reason(root):
        path = root / "A.java"
        return (await status_of(engine, None, path, engine.level_of(path)))["reason"]

    monkeypatch.setattr(ProjectIndex, "refresh", held_refresh)
    monkeypatch.setitem(POLICIES, Priority.SHADOW_SCORE, Policy())
    monitoring = Monitoring(engine, True, lambda: None)
    monkeypatch.setattr(monitoring.recorder, "score", scores.extend)
    try:
        engine.workspaces.follow([quick, slow], lambda: None)
        await until(lambda: engine.workspaces.is_indexed(quick))
        assert await reason(quick) != await reason(slow) == "Indexing the project"
        assert await engine.complete(Request(HEAD + TAIL, len(HEAD), path=quick / "A.java"))

        line = "orders.remove(id, 1);"
        for root in (quick, slow):
            for end in range(len(line) + 1):
                monitoring.edited(root.name, Document(HEAD + line[:end] + TAIL))
            monitoring.saved(root.name, root / "A.java")
        await until(lambda: scores)
    finally:
        released.set()
        monitoring.recorder.close()


async def test_no_lock_is_held_while_the_model_runs(engine, tmp_path, monkeypatch):
    path = folder(tmp_path / "shop") / "A.java"
    engine.workspaces.follow([path.parent], lambda: None)
    await until(lambda: engine.workspaces.is_indexed(path))
    ours = (one for one in gc.get_objects() if str(type(one).__module__).startswith("jdrift."))
    fields = (value for one in ours for value in getattr(one, "__dict__", {}).values())
    locks, were_free = [one for one in fields if isinstance(one, LOCKS)], []

    def take_each_lock():
        for lock in locks:
            were_free.append(is_free := lock.acquire(timeout=10))
            if is_free:
                lock.release()

    def watched(run):
        def run_watched(*arguments, **options):
            if all(were_free):
                (other := threading.Thread(target=take_each_lock)).start()
                other.join()
            return run(*arguments, **options)

        return run_watched

    session = onnxruntime.InferenceSession
    for name in ("run", "run_with_iobinding", "run_with_ort_values"):
        monkeypatch.setattr(session, name, watched(getattr(session, name)))
    await engine.complete(Request(HEAD + TAIL, len(HEAD), path=path))
    assert were_free and all(were_free)


async def test_a_failed_load_does_not_log_the_errors_message(engine, monkeypatch, caplog):
    def fail(*_):
        raise ValueError(HEAD)

    monkeypatch.setattr(model_manager, "load_model", fail)
    with caplog.at_level(logging.DEBUG):
        await Engine(ModelStore(), Device.CPU).models.load(lambda: None)
    assert "ValueError" in caplog.text and "class A" not in caplog.text


def test_the_data_of_documents_and_their_readers_is_frozen():
    names = ["jdrift.completion.keystrokes", "jdrift.monitor.offers", "jdrift.monitor.authorship"]
    for package in (workspace, index):
        names += [
            f"{package.__name__}.{one.name}" for one in pkgutil.iter_modules(package.__path__)
        ]
    mutable = [
        one
        for name in names
        for one in vars(importlib.import_module(name)).values()
        if dataclasses.is_dataclass(one) and one.__module__ == name
        if not one.__dataclass_params__.frozen
    ]
    assert not mutable
