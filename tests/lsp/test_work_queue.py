"""The queue's order, delays and cancelling, with no model."""

import asyncio
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from jdrift.cancellation import Cancelled
from jdrift.lsp import work_queue
from jdrift.lsp.work_queue import POLICIES, Priority, WorkQueue

BACKGROUND = [Priority.WARM_UP, Priority.PREFILL, Priority.SHADOW_SCORE]


@pytest.fixture
def clock(monkeypatch):
    """The queue's time, which only a test moves."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(work_queue, "time", clock)
    return clock


@pytest.fixture
def queue(clock):
    """The user has been idle for long."""
    queue = WorkQueue()
    clock.now = 1000.0
    return queue


class Step:
    """It runs until it is released, and then sees whether it was cancelled."""

    def __init__(self, queue, priority, uses_model=True):
        self.began, self.released = threading.Event(), threading.Event()
        self.task = asyncio.ensure_future(queue.run(queue.open(priority), self, uses_model))

    def __call__(self, check_cancelled):
        self.began.set()
        assert self.released.wait(60)
        check_cancelled()

    async def running(self):
        assert await asyncio.to_thread(self.began.wait, 60)
        return self

    async def outcome(self):
        self.released.set()
        try:
            await asyncio.wait_for(self.task, 60)
        except Cancelled:
            return "cancelled"
        return "done"


async def has_turn(queue, priority):
    waiting = asyncio.ensure_future(queue.wait_for_turn(queue.open(priority)))
    await asyncio.sleep(0)
    return not waiting.cancel()


async def test_the_most_urgent_goes_first(queue):
    request, order = await Step(queue, Priority.REQUEST).running(), []
    others = [
        asyncio.ensure_future(queue.run(queue.open(one), lambda _, one=one: order.append(one)))
        for one in reversed(list(Priority)[1:])
    ]
    await asyncio.sleep(0)
    assert await request.outcome() == "done"
    await asyncio.gather(*others)
    assert order == list(Priority)[1:]


@pytest.mark.parametrize("priority", Priority)
async def test_a_key_stops_all_but_a_request_and_the_model_check(queue, priority):
    step = await Step(queue, priority).running()
    queue.note_key()
    assert await step.outcome() == ("cancelled" if priority in BACKGROUND else "done")


@pytest.mark.parametrize("priority", BACKGROUND)
async def test_a_key_drops_background_work_that_has_not_begun(queue, priority):
    request = await Step(queue, Priority.REQUEST).running()
    step = Step(queue, priority)
    await asyncio.sleep(0)
    queue.note_key()
    assert await step.outcome() == "cancelled" and not step.began.is_set()
    assert await request.outcome() == "done"


@pytest.mark.parametrize("priority", Priority)
async def test_a_pause_stops_everything(queue, priority):
    step = await Step(queue, priority).running()
    queue.set_paused(True)
    assert await step.outcome() == "cancelled"


async def test_during_a_pause_requests_are_refused_and_idle_work_waits(queue):
    queue.set_paused(True)
    assert await Step(queue, Priority.REQUEST).outcome() == "cancelled"
    assert await Step(queue, Priority.WARM_UP).outcome() == "cancelled"
    assert not await has_turn(queue, Priority.PREFILL)
    step = Step(queue, Priority.SHADOW_SCORE)
    await asyncio.sleep(0)
    queue.set_paused(False)
    assert await step.outcome() == "done"


async def test_a_newer_request_replaces_the_older(queue):
    older = await Step(queue, Priority.REQUEST).running()
    newer = Step(queue, Priority.REQUEST)
    assert [await older.outcome(), await newer.outcome()] == ["cancelled", "done"]


@pytest.mark.parametrize(
    ("priority", "seconds"),
    [(Priority.PREFILL, 1), (Priority.SHADOW_SCORE, 2), (Priority.MODEL_CHECK, 20)],
)
async def test_idle_work_waits_after_a_key(queue, clock, priority, seconds):
    queue.note_key()
    assert await has_turn(queue, Priority.REQUEST) and await has_turn(queue, Priority.WARM_UP)
    clock.now += seconds - 0.25
    assert not await has_turn(queue, priority)
    clock.now += 0.25
    assert await has_turn(queue, priority)


@pytest.mark.parametrize(("priority", "rest"), [(Priority.PREFILL, 1), (Priority.SHADOW_SCORE, 9)])
async def test_idle_work_rests_after_a_step(queue, clock, priority, rest):
    step = await Step(queue, priority).running()
    clock.now += 1
    await step.outcome()
    clock.now += rest - 0.25
    assert not await has_turn(queue, priority)
    clock.now += 0.25
    assert await has_turn(queue, priority)


async def test_work_begins_by_itself_once_its_delay_is_over(monkeypatch):
    policy = replace(POLICIES[Priority.PREFILL], idle_seconds=0.05)
    monkeypatch.setitem(POLICIES, Priority.PREFILL, policy)
    assert await Step(WorkQueue(), Priority.PREFILL).outcome() == "done"


@pytest.mark.parametrize("other", [Priority.REQUEST, Priority.SHADOW_SCORE])
async def test_nothing_waits_for_a_step_that_does_not_use_the_model(queue, other):
    slow = await Step(queue, Priority.PREFILL, uses_model=False).running()
    assert await Step(queue, other).outcome() == "done"
    assert await slow.outcome() == "done"
