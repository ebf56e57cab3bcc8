"""What frees space works with none left. Any other command says what to do."""

import errno
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from jdrift import storage
from jdrift.convert import hub
from jdrift.errors import JdriftError
from jdrift.inference.router import Router
from jdrift.models.adapters.registry import Registry, Routes
from jdrift.models.store import ModelStore
from jdrift.monitor.store import EventStore
from support import java
from support.process import jdrift, jdrift_json, refusal
from support.scores import scores

pytestmark = pytest.mark.skipif(not shutil.which("prlimit"), reason="it needs util-linux")
REMEDY = "free some space"


@dataclass
class Disk:
    home: Path
    is_real: bool

    def fill(self):
        """Returns what to run a command under."""
        if not self.is_real:
            return ["prlimit", "--fsize=0"]  # not even freed space can be written to
        with pytest.raises(OSError, match="No space"), (self.home / "filler").open("ab") as file:
            while True:
                file.write(bytes(4096))
        return []


@pytest.fixture(params=["tmpfs", "RLIMIT_FSIZE"])
def disk(request, own_home, tmp_path):
    if request.param != "tmpfs":
        yield Disk(own_home, is_real=False)
        return
    (point := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", point]).returncode:
        pytest.skip("a tmpfs cannot be mounted here")
    try:
        yield Disk(shutil.copytree(own_home, point / "home"), is_real=True)
    finally:
        subprocess.run(["umount", "--lazy", point], check=True)


def matrices(model, value):
    return {
        name: np.full((width, 2) if name.endswith("A") else (2, width), value, np.float32)
        for name, width in model.lora_widths.items()
    }


def test_adapters_are_removed_and_rolled_back(disk, tiny_codet5):
    registry = Registry(tiny_codet5.manifest, disk.home)
    for value, name in enumerate(["first", "second", "third"], 1):
        registry.install(name, matrices(tiny_codet5, value), [8, 17])
    router = Router(tiny_codet5, registry)

    def after(*command):
        jdrift(disk.home, "adapter", *command, under=disk.fill())
        routes = [router.route(8), router.route(17)]
        assert not any(route.problem for route in routes)
        names = [route.adapter and route.adapter.name for route in routes]
        return *names, len(list(registry.folder.glob("*.safetensors")))

    assert after("rollback", "--java", 17) == ("third", "second", 3)  # which frees nothing
    assert after("remove", "third") == ("second", "second", 2)
    assert after("remove", "--java", 8) == (None, "second", 2)
    assert "no such adapter" in refusal(disk.home, "adapter", "remove", "third", under=disk.fill())

    (disk.home / "filler").unlink(missing_ok=True)
    registry.install("third", matrices(tiny_codet5, 3), [17])
    listed = jdrift_json(disk.home, "adapter", "list")
    assert [(row["java"], row["adapter"]) for row in listed] == [
        (17, "third"),
        (17, "second"),
        (17, "first"),
    ]
    assert registry.routes() == Routes.read(registry.routes_path)


def test_an_install_that_fails_takes_no_space(tmp_path, tiny_codet5, monkeypatch):
    def full(routes, path):
        with storage.replacing(path):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Routes, "write", full)
    registry = Registry(tiny_codet5.manifest, tmp_path)
    with pytest.raises(JdriftError, match=REMEDY):
        registry.install("new", matrices(tiny_codet5, 1), [17])
    assert not list(registry.folder.glob("*.safetensors"))


def test_a_model_is_removed_and_events_are_erased(disk, codet5):
    EventStore(disk.home / "monitor/events.sqlite").add(scores=scores(5, 0.5))
    jdrift(disk.home, "monitor", "--erase", under=disk.fill())
    jdrift(disk.home, "model", "remove", codet5, under=disk.fill())
    assert not (disk.home / "monitor").exists()
    assert {path.name for path in (disk.home / "models").iterdir()} <= {".lock", ".selection.lock"}


def test_removing_a_model_makes_no_folder(own_home, codet5, monkeypatch):
    """On ext4, unlike on a tmpfs, an empty folder takes a block."""

    def full(path, *mode):
        code = errno.EEXIST if Path(path).exists() else errno.ENOSPC
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "mkdir", full)
    ModelStore(own_home).remove(str(codet5), print)
    assert ModelStore(own_home).scan() == ([], [])


def test_other_commands_name_the_cause_and_the_remedy(disk, codet5, llama, tmp_path):
    shop, under = java.write_project(tmp_path / "shop", 17), disk.fill()
    for command in (
        ["model", "use", codet5],
        ["model", "import", llama],
        ["corpus", shop],
        ["bench", shop],
    ):
        message = refusal(disk.home, *command, under=under)
        assert "there is no room for" in message and REMEDY in message, command


def test_a_download_does_not_blame_the_network(monkeypatch):
    def full(*arguments, **options):
        raise RuntimeError(f"IO Error: {os.strerror(errno.ENOSPC)} (os error 28)")  # as hf_xet's

    monkeypatch.setattr(hub, "snapshot_download", full)
    with pytest.raises(JdriftError, match=f"Hugging Face cache.*{REMEDY}"):
        hub.download("some/model", [], print)


@pytest.mark.parametrize("disk", ["tmpfs"], indirect=True)
def test_the_event_store_says_so_and_can_still_be_read(disk):
    (store := EventStore(disk.home / "events.sqlite")).add(scores=scores(5, 0.5))
    disk.fill()
    with pytest.raises(JdriftError, match=REMEDY):
        store.add(scores=scores(5, 0.5))
    assert len(store.scores()) == 5
