"""kill -9 at random moments: the next start works, and nothing that was stored is lost."""

import multiprocessing
import random
import subprocess
import time
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.models.acquire import acquire
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import ModelStore
from jdrift.monitor.store import EventStore
from support import java
from support.process import JDRIFT, environment, in_process, jdrift, publish
from support.scores import scores

KILLS = 12
pytestmark = [
    pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="it forks"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def kill_while(work):
    """After each kill, yields how often `work(number)` has finished in all."""
    context, chance = multiprocessing.get_context("fork"), random.Random(0)
    done = context.RawValue("i", 0)

    def for_ever():
        for number in count(done.value):
            work(number)
            done.value += 1

    for _ in range(KILLS):
        before, child = done.value, context.Process(target=for_ever)
        child.start()
        while done.value == before:
            assert child.is_alive()
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.05))
        child.kill()
        child.join()
        yield done.value


def test_while_events_are_written(tmp_path):
    path = tmp_path / "events.sqlite"
    for done in kill_while(
        lambda number: EventStore(path).add(scores=scores(5, 0.5, module=str(number)))
    ):
        kept = EventStore(path).scores()
        assert {one.module for one in kept} >= {*map(str, range(done))}
        assert len(kept) % 5 == 0


def test_while_adapters_are_installed(tmp_path, tiny_codet5):
    widths, registry = tiny_codet5.lora_widths, Registry(tiny_codet5.manifest, tmp_path)

    def install(number):
        shapes = {
            name: (width, 2) if name.endswith("A") else (2, width) for name, width in widths.items()
        }
        registry.install(
            str(number),
            {name: np.full(shape, number + 1, np.float32) for name, shape in shapes.items()},
            [17],
        )

    for done in kill_while(install):
        route = Router(tiny_codet5, registry).route(17)
        assert route.problem is None
        assert int(route.adapter.name) >= done - 1
        assert {one.name for one in registry.routes().histories[17]} >= {*map(str, range(done))}


def test_while_a_model_replaces_another(tmp_path, own_home):
    [exported], _ = ModelStore(own_home).scan()
    store = ModelStore(tmp_path / "other")

    def replace(number):
        exported.manifest.model_copy(update={"easy_cases_passed": number}).write(
            exported.folder / "manifest.json"
        )
        acquire(store, str(exported.folder), lambda step: None)

    for done in kill_while(replace):
        [stored], problems = store.scan()
        assert not problems
        assert stored.manifest.easy_cases_passed >= done - 1
        load_model(stored, Device.CPU)


def test_while_a_model_is_pulled(own_home, llama):
    publish(own_home, "some/llama", llama)
    store, chance = ModelStore(own_home), random.Random(0)
    [first], _ = store.scan()
    for _ in range(3):
        with subprocess.Popen(
            [*JDRIFT, "model", "pull", "some/llama"],
            env=environment(own_home),
            stderr=subprocess.PIPE,
        ) as pull:
            next((line for line in pull.stderr if b"Exporting" in line), None)
            time.sleep(chance.uniform(0, 1))
            pull.kill()
        models, problems = store.scan()
        assert first in models and not problems
    jdrift(own_home, "model", "pull", "some/llama")
    assert len([load_model(one, Device.CPU) for one in store.scan()[0]]) == 2


def test_while_a_model_is_trained(tmp_path):
    project, out = java.write_project(tmp_path / "shop", 17, files=12), tmp_path / "gru"
    command = ["train", "nlm", str(project), "--features=16", "--size=100", "--epochs=15", "--out"]
    eager = "from jdrift_training.finetune import checkpoints as c; from jdrift.cli import main;"
    eager += "c.SECONDS_BETWEEN_CHECKPOINTS = c.SAVING_ONE_IN = 0; main()"
    checkpoint, chance = tmp_path / "gru.checkpoint", random.Random(0)

    def stamp():
        with suppress(FileNotFoundError):
            return checkpoint.stat().st_mtime_ns

    for _ in range(2):
        before = stamp()
        with subprocess.Popen(
            [JDRIFT[0], "-c", eager, *command, out], env=environment(tmp_path)
        ) as child:
            while stamp() == before:
                assert child.poll() is None
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.2))
            child.kill()
        assert not out.exists()
    for folder in (out, tmp_path / "whole"):
        in_process(*command, folder)
    assert (out / "model.safetensors").read_bytes() == (
        tmp_path / "whole/model.safetensors"
    ).read_bytes()
