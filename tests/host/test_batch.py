"""Many users' steps in one run of the model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from jdrift.cancellation import Cancelled
from jdrift.inference.batch import Batch
from jdrift.inference.fork import Fork
from jdrift.inference.scheduler import Job, Scheduler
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


def fork_after(model, scheduler, prompt):
    fork = Fork(model)
    if prompt.adapter:
        fork.adapters.pin(prompt.adapter, model.adapters.weights(prompt.adapter))
    with scheduler.running(Job(scheduler, "")) as fork.job:
        fork.read(prompt)
    return fork


def test_a_batch_scores_each_row_as_it_would_be_alone(model):
    """Rows differ in length and adapter, sit steps out, back up, and take each other's lanes."""
    adapters = [
        None,
        random_adapter(model, 2, ".q"),
        random_adapter(model, 4),
        random_adapter(model, 3),
    ]
    model.prepare(*map(model.adapters.weights, adapters[1:]))
    prompts = [
        replace(prompt_for(model, n), adapter=one)
        for n, one in zip((5, 31, 17, 9), adapters, strict=True)
    ]
    if model.chunk_capacity:
        prompts[1] = replace(prompts[1], chunks=(8, 12))
    scheduler, batch = Scheduler(None, lambda jobs, seconds: None), Batch(model, 3)
    forks = [fork_after(model, scheduler, prompt) for prompt in prompts]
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
            rows = [forks[user]._row(prompt) for user, prompt in wanted.items()]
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
        fork_after(model, scheduler, replace(prompt_for(model, 5), adapter=adapter))
    assert all(model.has_room_for(model.adapters.weights(one)) for one in adapters)


def test_forks_share_weights_and_no_cache(model):
    first, second = Fork(model), Fork(model)
    shared = {name for name, value in vars(first).items() if value is vars(second)[name]}
    mutable = {
        name for name in shared if not isinstance(vars(first)[name], int | str | tuple | None)
    }
    assert mutable <= {
        "manifest",
        "vocabulary",
        "format",
        "lora_widths",
        "decoder",
        "_encoder",
        "_graphs",
    }
    scheduler = Scheduler(None, lambda jobs, seconds: None)
    assert fork_after(model, scheduler, prompt_for(model, 9)).size > first.size == 0


def queue_up(scheduler, count):
    while scheduler.waiting < count:
        threading.Event().wait(0.001)


def test_steps_that_wait_go_together(model):
    runs, prompt = [], prompt_for(model, 9)
    scheduler = Scheduler(Batch(model, 4), lambda jobs, seconds: runs.append(len(jobs)))
    forks = [fork_after(model, scheduler, prompt) for _ in range(3)]

    def step(user):
        with scheduler.running(Job(scheduler, str(user))) as forks[user].job:
            return forks[user].read(prompt.followed_by([7 + user])).logits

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
