"""Under the usual umask, no other user can read what holds source, or was trained on it."""

import os
import stat
from pathlib import Path

import pytest

from jdrift_training.finetune import checkpoints
from jdrift_training.finetune.loop import TrainingState
from support import java
from support.process import in_process, jdrift, jdrift_json
from support.scripted import write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    assert os.umask(before) == 0o022, "a shared Hugging Face cache depends on it"


@pytest.fixture
def shop(tmp_path):
    return java.write_project(tmp_path / "shop", 17, files=12)


@pytest.fixture
def old_home(tmp_path):
    return write_files(tmp_path / "old", {"results/run.jsonl": "source", "other/file": ""})


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def readable_by_others(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert files
    return [path.name for path in files if mode(path) & 0o077 and path.name != ".gitignore"]


def privacy(home, **options):
    rows = jdrift_json(home, "doctor", expect=None, **options)
    return next(row["state"] for row in rows if row["check"] == "privacy")


def test_a_new_data_folder(tmp_path, shop):
    jdrift(home := tmp_path / "share/jdrift", "corpus", shop)
    assert mode(home) == 0o700
    assert readable_by_others(home) == []


def test_all_that_is_written_outside_it(own_home, tmp_path, shop, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    (out := tmp_path / "out").mkdir()
    in_process("corpus", shop, "--out", out / "corpus")
    options = ["--workers", 1, "--split-by", "method", "--test-methods", 5, "--text", out / "text"]
    in_process("dataset", out / "corpus", "--out", out / "dataset", *options)
    in_process("bench", shop, "--limit", 3, "--out", out / "run.jsonl")
    in_process("compare", out / "run.jsonl", "--html", out / "report.html")
    in_process(
        "train", "nlm", shop, "--features=16", "--size=100", "--epochs=1", "--out", out / "gru"
    )
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    checkpoints.Checkpoints(out / "gru.checkpoint", "").keep(TrainingState())

    assert readable_by_others(out) == []
    made = {path.name: mode(path) for path in out.iterdir() if path.suffix != ".lock"}
    assert made == {
        **dict.fromkeys(["corpus", "dataset", "text", "gru"], 0o700),
        **dict.fromkeys(["run.jsonl", "report.html", "gru.checkpoint"], 0o600),
    }
    assert mode(out) == 0o755


def test_an_existing_one_is_closed_by_any_command_but_the_doctor(old_home):
    assert (privacy(old_home), mode(old_home)) == ("note", 0o755)
    jdrift(old_home, "model", "list")
    assert (privacy(old_home), mode(old_home)) == ("ok", 0o700)


def test_a_read_only_one_stays_read_only(old_home):
    old_home.chmod(0o555)
    jdrift(old_home, "model", "list")
    assert mode(old_home) == 0o500


def test_a_part_that_was_moved_to_another_disk(old_home, tmp_path):
    (old_home / "corpus").symlink_to(moved := write_files(tmp_path / "big", {"A.java": "source"}))
    jdrift(old_home, "model", "list")
    assert mode(moved) == 0o700


@pytest.mark.parametrize("kind", ["like /tmp", "the home folder", "another user's"])
def test_of_a_folder_with_other_uses_only_our_parts_are_closed(old_home, kind):
    options = {"HOME": str(old_home)} if kind == "the home folder" else {}
    if kind == "like /tmp":
        old_home.chmod(0o1777)
    elif kind == "another user's":
        give_away(old_home)
    before = mode(old_home)
    jdrift(old_home, "model", "list", **options)
    assert [mode(old_home / name) for name in (".", "other", "results")] == [before, 0o755, 0o700]
    assert privacy(old_home, **options) == "ok"


def test_the_doctor_tells_what_cannot_be_closed(old_home):
    give_away(old_home, old_home / "results")
    jdrift(old_home, "model", "list")
    assert (privacy(old_home), mode(old_home / "results")) == ("wrong", 0o755)


def test_a_disk_without_modes_fails_no_command(old_home, shop, monkeypatch):
    def refuse(path, mode):
        raise PermissionError

    monkeypatch.setattr(Path, "chmod", refuse)
    monkeypatch.setenv("JDRIFT_HOME", str(old_home))
    assert "17: 12" in in_process("corpus", shop)


def give_away(*folders):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    for folder in folders:
        os.chown(folder, 12345, 12345)
