"""A status describes one moment, whenever a load begins or ends."""

import asyncio

import pytest

from jdrift.completion.completer import Completer
from jdrift.inference.runtime import Device
from jdrift.lsp.engine import Engine
from jdrift.lsp.status import status_of
from jdrift.models.store import ModelStore
from jdrift.project.level import Level


@pytest.fixture
def engine(own_home, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    return Engine(ModelStore(), Device.CPU)


def meanwhile(monkeypatch, owner, method, happen):
    """The first call of that method, in its thread, waits for something on the event loop."""
    loop, original = asyncio.get_running_loop(), getattr(owner, method)

    def after_it(*arguments):
        monkeypatch.setattr(owner, method, original)
        asyncio.run_coroutine_threadsafe(happen(), loop).result()
        return original(*arguments)

    monkeypatch.setattr(owner, method, after_it)


@pytest.mark.parametrize("during", ["libraries_of", "route", "selection"])
async def test_a_load_that_begins_or_ends_while_the_disk_is_read(engine, monkeypatch, during):
    owner = {"libraries_of": engine.workspaces, "route": Completer, "selection": engine.models}[
        during
    ]

    async def begin():
        engine.models.state = "loading"

    meanwhile(monkeypatch, owner, during, lambda: engine.models.load(lambda: None))
    status = await status_of(engine, None, None, Level(None, "a test"))
    assert status["state"] == "ready"
    assert status["model"] and status["model_reason"]

    meanwhile(monkeypatch, owner, during, begin)
    assert (await status_of(engine, None, None, Level(None, "a test")))["state"] == "loading"
