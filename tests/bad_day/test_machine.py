"""A full disk, a read-only home, no network, broken installs, and five windows."""

import asyncio
import os
import shutil
import subprocess
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from jdrift import storage
from jdrift.models.store import ModelStore
from jdrift.monitor.signals import Use
from jdrift.monitor.store import EventStore
from support.checkpoints import ARGUMENT
from support.editor import editor_on
from support.process import JDRIFT, jdrift, jdrift_json, refusal
from support.scripted import write_files

SHOP = Path(__file__).parents[2] / "examples/shop"
# No write to a file succeeds, as on a full disk.
FULL = ["prlimit", "--fsize=0"]
# Permissions bind root too, once it has given up these.
MERE_USER = ["setpriv", "--bounding-set=-dac_override"] if getattr(os, "getuid", int)() == 0 else []
linux = pytest.mark.skipif(not shutil.which("prlimit"), reason="it needs util-linux")


def states(home, *arguments, **options):
    return {
        row["check"]: row["state"] for row in jdrift_json(home, "doctor", *arguments, **options)
    }


async def serves_and_says_why_it_records_nothing(home, program):
    async with editor_on(home, program=[*program, *JDRIFT]) as editor:
        assert (await editor.texts(editor.open(ARGUMENT)))[0] == "size"
        status = await editor.wait_for(lambda status: status.monitoring_problem)
        assert status.state == "ready"


@linux
async def test_a_full_disk(own_home, served_home):
    await serves_and_says_why_it_records_nothing(own_home, FULL)
    [stored], _ = ModelStore(served_home).scan()
    assert "File too large" in refusal(
        empty := own_home / "new", "model", "import", stored.folder, under=FULL
    )
    assert ModelStore(empty).scan() == ([], [])
    refusal(own_home, "model", "use", stored.manifest.name, under=FULL)
    assert states(own_home)["model"] == "ok"


@linux
async def test_a_read_only_home(own_home, llama):
    subprocess.run(["chmod", "-R", "a-w", own_home], check=True)
    await serves_and_says_why_it_records_nothing(own_home, MERE_USER)
    assert "Permission denied" in refusal(own_home, "model", "import", llama, under=MERE_USER)
    assert states(own_home, under=MERE_USER, expect=1)["disk"] == "wrong"


async def test_no_network_and_no_model(tmp_path):
    async with editor_on(tmp_path) as editor:
        status = await editor.status()
        assert status.state == "degraded" and "could not be downloaded" in status.reason
        source = "class A extends B {\n  void f() {\n    items.add(name);\n    items.ad▮\n  }\n}\n"
        assert (await editor.texts(editor.open(source)))[0] == "d(name);"


async def test_five_windows_at_once(own_home):
    async with AsyncExitStack() as stack:
        editors = await asyncio.gather(
            *(stack.enter_async_context(editor_on(own_home)) for _ in range(5))
        )
        for _ in range(4):
            answers = await asyncio.gather(*(one.texts(one.open(ARGUMENT)) for one in editors))
            assert [texts[0] for texts in answers] == ["size"] * 5
    counts = EventStore(own_home / "monitor/events.sqlite").counts()
    assert sum(one.times for one in counts if one.signal == Use.REQUESTS) == 20


def test_the_doctor_passes_a_sound_install_and_finds_a_damaged_model_and_build(own_home, tmp_path):
    found = states(own_home, SHOP)
    assert found.pop("libraries") != "wrong"  # this machine need not have downloaded them
    assert {**found, "disk": "ok"} == dict.fromkeys(
        [
            "runtime",
            "training",
            "model",
            "device",
            "adapters",
            "events",
            "disk",
            "privacy",
            "level",
        ],
        "ok",
    )
    next(own_home.glob("models/*/tokenizer.json")).write_text("{")
    broken = write_files(
        tmp_path / "app", {"pom.xml": "<project><", "src/main/java/A.java": "class A {}"}
    )
    report = jdrift(own_home, "doctor", broken, expect=1).stdout
    assert "run `jdrift model pull" in report
    assert "pom.xml" in report


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"onnxruntime.py": "raise ModuleNotFoundError"}, "ONNX Runtime is not installed"),
        ({"onnxruntime_gpu-1.dist-info/METADATA": "Name: onnxruntime-gpu\n"}, "both builds"),
    ],
)
def test_no_runtime_or_two_get_one_line(served_home, tmp_path, files, says):
    site = str(write_files(tmp_path, files))
    message = refusal(served_home, "model", "check", PYTHONPATH=site)
    assert says in message and 'pip install "jdrift[cpu]"' in message
    assert states(served_home, PYTHONPATH=site, expect=1)["runtime"] == "wrong"


def test_a_file_that_windows_holds_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def reluctant(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", reluctant)
    storage.write_atomically(tmp_path / "a", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
