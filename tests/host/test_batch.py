"""Many users' steps in one run of the model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from jdrift.cancellation import Cancelled, never_cancelled
from jdrift.inference.batch import Batch
from jdrift.inference.scheduled_session import ScheduledSession
from jdrift.inference.scheduler import Job, Scheduler
from jdrift.inference.session import Session
from jdrift.models.adapters.adapter import Adapter
from support.graphs import in_precision, prompt_for


@pytest.fixture(
    scope="module", params=["llama fp32", "llama int8-rotated", "llama fp16", "codet5 fp32"]
)
def model(request, tmp_path_factory):
    checkpoint, precision = request.param.split()
    return in_precision(
        request.getfixturevalue(checkpoint), tmp_path_factory.mktemp("m"), precision
    )


def random_adapter(model, rank, part=""):
    chance = np.random.default_rng(rank)
    matrices = {
        name: chance.normal(0, 0.1, (width, rank) if name.endswith("A") else (rank, width)).astype(
            "f4"
        )
        for name, width in model.lora_widths.items()
        if part in name
    }
    return model.adapters.pin(Adapter.of("", matrices), matrices)


def session_after(model, scheduler, prompt):
    scheduled = ScheduledSession(Session(model.weights), Job(scheduler, ""))
    if prompt.adapter:
        scheduled.session.adapters.pin(prompt.adapter, model.adapters.weights(prompt.adapter))
    with scheduler.running(scheduled.job):
        scheduled.next_logits(prompt, never_cancelled)
    return scheduled


def test_a_batch_scores_each_row_as_it_would_be_alone(model):
    """Rows differ in length and adapter, sit steps out, back up, and take each other's slots."""
    adapters = [
        None,
        random_adapter(model, 2, ".q"),
        random_adapter(model, 4),
        random_adapter(model, 3),
    ]
    model.session.prepare(*map(model.adapters.weights, adapters[1:]))
    prompts = [
        replace(prompt_for(model, n), adapter=one)
        for n, one in zip((5, 31, 17, 9), adapters, strict=True)
    ]
    if model.chunk_capacity:
        prompts[1] = replace(prompts[1], chunks=(8, 12))
    scheduler, batch = Scheduler(None, lambda jobs, seconds: None), Batch(model.weights, 3)
    sessions = [session_after(model, scheduler, prompt) for prompt in prompts]
    steps = [
        {0: [7], 1: [8]},
        {0: [7, 9], 1: [8, 9], 2: [5, 6]},
        {2: [5, 6, 7]},
        {0: [7, 9, 4], 2: [11], 3: [12]},
        {1: [8, 9, 10], 3: [12, 13]},
    ]
    for step in steps:
        wanted = {user: prompts[user].followed_by(tokens) for user, tokens in step.items()}
        while wanted:
            rows = [sessions[user].row(prompt) for user, prompt in wanted.items()]
            assert all(map(batch.takes, rows))
            for user, logits in zip(list(wanted), batch.step(rows), strict=True):
                if logits is not None:
                    alone = model.scores(wanted.pop(user), 1)
                    np.testing.assert_allclose(
                        logits, alone, atol=2e-4 if model.precision == "fp32" else 0.05
                    )


def test_making_room_for_one_users_adapter_leaves_room_for_anothers(llama, tmp_path):
    model, scheduler = in_precision(llama, tmp_path, "fp32"), Scheduler(None, lambda *run: None)
    adapters = random_adapter(model, 2, ".q"), random_adapter(model, 3, "down")
    for adapter in adapters:
        session_after(model, scheduler, replace(prompt_for(model, 5), adapter=adapter))
    assert all(model.weights.has_room_for(model.adapters.weights(one)) for one in adapters)


def test_sessions_share_weights_and_no_cache(model):
    first, second = Session(model.weights), Session(model.weights)
    shared = {name for name, value in vars(first).items() if value is vars(second)[name]}
    assert {name for name in shared if not isinstance(vars(first)[name], tuple | None)} == {
        "weights"
    }
    scheduler = Scheduler(None, lambda jobs, seconds: None)
    assert session_after(model, scheduler, prompt_for(model, 9)).session.size > first.size == 0


def test_scores_are_reused_only_in_their_session_for_the_same_tokens_and_adapter(model):
    plain = prompt_for(model, 9)
    adapted = replace(plain, adapter=random_adapter(model, 2))

    def runs_for(reader, prompt):
        before = model.weights.runs
        reader.step(prompt)
        return model.weights.runs - before

    model.forget()
    assert runs_for(model, plain) and not runs_for(model, plain)
    assert runs_for(model, adapted) and runs_for(model, plain.followed_by([7]))
    assert runs_for(model.with_session(Session(model.weights)), plain)
    assert runs_for(model.scratch(), plain)
    model.forget()
    assert runs_for(model, plain)


def queue_up(scheduler, count):
    while scheduler.waiting < count:
        threading.Event().wait(0.001)


def test_steps_that_wait_go_together(model):
    runs, prompt = [], prompt_for(model, 9)
    scheduler = Scheduler(Batch(model.weights, 4), lambda jobs, seconds: runs.append(len(jobs)))
    sessions = [session_after(model, scheduler, prompt) for _ in range(3)]

    def step(user):
        with scheduler.running(Job(scheduler, str(user))) as sessions[user].job:
            return sessions[user].next_logits(prompt.followed_by([7 + user]), never_cancelled)

    with ThreadPoolExecutor(3) as pool:
        with scheduler.running(Job(scheduler, "")) as job, job.turn():
            answers = pool.map(step, range(3))
            queue_up(scheduler, 3)
        for user, logits in enumerate(answers):
            np.testing.assert_allclose(
                logits, model.scores(prompt.followed_by([7 + user]), 1), atol=0.05
            )
    assert 3 in runs


def test_the_least_served_goes_first_and_cancelled_work_not_at_all():
    scheduler, order = Scheduler(None, lambda jobs, seconds: None), []
    names = "background", "heavy", "cancelled", "light"
    jobs = {name: Job(scheduler, name, name == "background") for name in names}

    def work(name):
        with scheduler.running(jobs[name]) as job, job.turn():
            order.append(name)

    holder, futures = Job(scheduler, "heavy"), {}
    with ThreadPoolExecutor(4) as pool, scheduler.running(holder), holder.turn():
        for count, name in enumerate(names, 1):
            futures[name] = pool.submit(work, name)
            queue_up(scheduler, count)
        jobs["cancelled"].cancel()
        assert isinstance(futures["cancelled"].exception(), Cancelled)
    assert order == ["light", "heavy", "background"]
