import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore
from support import checkpoints
from support.process import jdrift

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Each worker keeps to its own cores, since thread pools that share one spin on each other.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores, workers = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
    os.sched_setaffinity(0, own := cores[int(worker.removeprefix("gw")) :: workers] or cores)
    torch.set_num_threads(len(own))


@pytest.fixture(scope="session")
def codet5(tmp_path_factory):
    """A tiny checkpoint that knows checkpoints.LESSONS and nothing else."""
    return checkpoints.write_codet5(tmp_path_factory.mktemp("checkpoints") / "codet5")


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    return checkpoints.write_decoder(tmp_path_factory.mktemp("llama"), "llama")


@pytest.fixture(scope="session")
def served_home(tmp_path_factory, codet5):
    """A data folder that serves the tiny CodeT5. Only events and measurements may change."""
    home = tmp_path_factory.mktemp("home")
    jdrift(home, "model", "import", codet5)
    return home


@pytest.fixture
def own_home(tmp_path, served_home):
    changing = shutil.ignore_patterns("monitor", "measurements")
    return shutil.copytree(served_home, tmp_path / "home", ignore=changing)


@pytest.fixture(scope="session")
def tiny_codet5(served_home):
    [stored], _ = ModelStore(served_home).scan()
    return load_model(stored, Device.CPU)


@pytest.fixture(scope="session")
def pull(tmp_path_factory):
    """Gives a data folder that serves a real model, or skips where the hub does not have it."""
    root = Path(os.environ.get("JDRIFT_TEST_MODELS") or tmp_path_factory.mktemp("real"))

    def pull(name):
        home = root / name.replace("/", "-")
        result = jdrift(home, "model", "pull", name, expect=None, online=True)
        if "could not be downloaded" in result.stderr:
            pytest.skip(f"{name} cannot be downloaded here")
        assert result.returncode == 0, result.stderr
        return home

    return pull


@pytest.fixture(scope="session")
def real_home(pull):
    return pull(FALLBACK_MODEL)
