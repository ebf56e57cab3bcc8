import json
import os
import pickle
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from jdrift.errors import EXTRA_OF
from jdrift.models.acquire import acquire
from jdrift.models.manifest import Tuning
from jdrift.models.measurements import CASES_NEEDED
from jdrift.models.selection import FALLBACK_MODEL, FIRST_CHOICE, SECOND_CHOICE
from jdrift.models.store import ModelStore
from jdrift.scoring.cases import easy_cases
from support.java import write_project
from support.process import JDRIFT, environment, jdrift, jdrift_json, publish, refusal

EXAMPLE = Path(__file__).parents[2] / "examples/shop/billing/src/main/java/shop/Invoice.java:16:21"
HIDE_THE_EXTRAS = f"""
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in {[*EXTRA_OF]} else find(name, *more)
"""


def active(home):
    [model] = [model for model in jdrift_json(home, "model", "list") if model["active"]]
    return model


def start_import(home, source):
    command = [*JDRIFT, "model", "import", str(source)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment(home), text=True, **pipes)


def test_check_reports_parity_quality_and_speed_which_list_then_shows(own_home, codet5):
    assert active(own_home)["check"] is None
    report = jdrift_json(own_home, "model", "check")
    assert (report["model"], report["parity"]) == (str(codet5), True)
    assert report["easy_cases_passed"] < report["easy_cases"] == len(easy_cases())
    assert 0.97 <= report["agreement"] <= 1
    assert report["ms"] > 0
    check = report["check"]
    assert check["passed"] < CASES_NEEDED < check["cases"] == 60
    assert check["key_p50_ms"] < check["key_p95_ms"]
    assert active(own_home)["check"] == check
    listed = jdrift(own_home, "model", "list")
    assert f"{check['passed']}/60" in listed.stdout and "you chose it" in listed.stderr


def test_the_fallback_serves_at_once_and_stays_if_codet5_fails_the_check(tmp_path, llama, codet5):
    publish(tmp_path, FALLBACK_MODEL, llama)
    publish(tmp_path, FIRST_CHOICE, codet5)
    first = jdrift(tmp_path, "complete", EXAMPLE)
    assert f"{FALLBACK_MODEL} (fallback)" in first.stderr
    assert FIRST_CHOICE not in first.stderr.partition("jdrift: ")[0]  # it is not waited for
    assert "yet to pass" in jdrift_json(tmp_path, "complete", EXAMPLE)["stand_in"]

    said = jdrift(tmp_path, "model", "pull").stdout
    assert said.startswith(f"Using {FALLBACK_MODEL} (fallback): {FIRST_CHOICE} passed ")
    assert f"of 60 cases, and needs {CASES_NEEDED}; {SECOND_CHOICE} " in said
    rows = jdrift_json(tmp_path, "model", "list")
    # CodeT5 is gone. The fallback is measured though the built-in adapters for its name do not fit.
    assert [(row["active"], row["check"]["cases"]) for row in rows] == [(True, 60)]
    assert rows[0]["reason"] == rows[0]["stand_in"] and rows[0]["reason"] in said


def test_a_named_model_is_never_replaced(tmp_path, llama):
    publish(tmp_path, FALLBACK_MODEL, llama)
    assert "could not be downloaded" in refusal(tmp_path, "model", "pull", FIRST_CHOICE)
    assert jdrift_json(tmp_path, "model", "list") == []


def test_all_but_training_works_without_torch(tmp_path, codet5):
    (tmp_path / "sitecustomize.py").write_text(HIDE_THE_EXTRAS)
    home, light = tmp_path / "home", {"PYTHONPATH": str(tmp_path)}
    project = write_project(tmp_path / "shop", 11, files=3)
    jdrift(home, "model", "import", codet5, **light)
    assert jdrift_json(home, "complete", EXAMPLE, **light)["model"] == str(codet5)
    report = jdrift_json(home, "model", "check", **light)
    assert report["parity"] is None and "jdrift[train]" in report["parity_detail"]
    jdrift(home, "bench", project, "--limit", 3, "--out", results := tmp_path / "a.jsonl", **light)
    jdrift(home, "compare", results, **light)
    jdrift(home, "drift", **light)
    states = {row["check"]: row["state"] for row in jdrift_json(home, "doctor", **light)}
    assert (states["model"], states["training"]) == ("ok", "note")
    assert '"jdrift[train]"' in refusal(home, "train", "adapter", "--java", 11, project, **light)
    dataset = Path(__file__).parents[1] / "study/stored/dataset"
    assert '"jdrift[dataset]"' in refusal(home, "bench", dataset, **light)


def test_an_imported_export_keeps_its_calibration(tmp_path, served_home):
    export, store = active(served_home)["folder"], ModelStore(tmp_path)
    acquire(store, export, print)
    [stored], _ = store.scan()
    store.retune(stored, tuning := Tuning(cache_weight=0.5, calibrated_on="shop"), print)
    assert acquire(store, export, print).manifest.tuning == tuning


def test_a_model_that_becomes_private_stops_serving_until_it_is_shared(tmp_path, served_home):
    export, home = shutil.copytree(active(served_home)["folder"], tmp_path / "a"), tmp_path / "home"
    jdrift(home, "model", "use", export)
    manifest = json.loads((export / "manifest.json").read_text())
    (export / "manifest.json").write_text(json.dumps(manifest | {"private": True}))
    assert "trained on private code" in refusal(home, "model", "import", export)
    assert "trained on private code" in refusal(home, "complete", EXAMPLE)
    assert "trained on private code" in jdrift(home, "doctor", expect=1).stdout
    assert "serves no more" not in jdrift(home, "model", "use", export, "--share").stderr
    assert jdrift_json(home, "complete", EXAMPLE)["source"] == "model"


def test_an_export_that_was_cut_short_or_points_outside_is_refused(tmp_path, served_home):
    copy = shutil.copytree(active(served_home)["folder"], tmp_path / "copy")
    os.truncate(copy / "fp32/decoder.weights", 100)
    assert "decoder.weights is missing or damaged" in refusal(tmp_path, "model", "import", copy)

    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"files": {"../a.txt": ""}}))
    assert "manifest.json is damaged" in refusal(tmp_path, "model", "import", copy)
    (copy / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    assert "needs a newer jdrift" in refusal(tmp_path, "model", "import", copy)
    assert jdrift_json(tmp_path, "model", "list") == []


def test_two_imports_at_once_export_once(tmp_path, llama):
    runs = [start_import(tmp_path, llama) for _ in range(2)]
    logs = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sum("Exporting to ONNX" in log for log in logs) == 1
    assert len(jdrift_json(tmp_path, "model", "list")) == 1


def test_a_killed_import_leaves_nothing_half_made(tmp_path, llama):
    with start_import(tmp_path, llama) as run:
        next(line for line in run.stderr if "Reading Java in fp32" in line)
        children = psutil.Process(run.pid).children()
        run.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert children
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert jdrift_json(tmp_path, "model", "list") == []

    jdrift(tmp_path, "model", "import", llama)
    folders = [path for path in (tmp_path / "models").iterdir() if path.is_dir()]
    assert folders == [Path(active(tmp_path)["folder"])]


def test_a_damaged_model_says_how_to_fix_it(own_home, codet5):
    os.truncate(Path(active(own_home)["folder"]) / "tokenizer.json", 10)
    assert f"jdrift model pull {codet5}" in refusal(own_home, "complete", EXAMPLE)
    jdrift(own_home, "model", "pull", codet5)
    assert jdrift_json(own_home, "complete", EXAMPLE)["model"] == str(codet5)


def test_remove_leaves_the_checkpoint_alone(own_home, codet5):
    jdrift(own_home, "model", "remove", codet5.name, cwd=codet5.parent)
    assert jdrift_json(own_home, "model", "list") == []
    assert (codet5 / "pytorch_model.bin").is_file()
    assert "is not stored" in refusal(own_home, "model", "remove", codet5)


def test_another_architecture_is_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    assert "has the architecture gpt2" in refusal(tmp_path / "home", "model", "import", tmp_path)


def test_a_pickle_cannot_run_code(tmp_path, codet5):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = shutil.copytree(codet5, tmp_path / "checkpoint")
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Payload(), protocol=2))
    assert "hold more than tensors" in refusal(tmp_path, "model", "import", folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("source", ["./nowhere", "/no/such/folder", "~nobody-by-this-name/x"])
def test_a_missing_folder_is_not_taken_for_a_hub_name(tmp_path, source):
    assert "does not exist" in refusal(tmp_path, "model", "import", source)


def test_calibration_on_a_project_is_kept(own_home, tmp_path):
    project = write_project(tmp_path / "shop", 11, files=3)
    assert ModelStore(own_home).scan()[0][0].manifest.tuning.calibrated_on == "built-in cases"
    answer = jdrift_json(own_home, "model", "check", "--calibrate", project, "--cases", 20)
    [stored], _ = ModelStore(own_home).scan()
    assert stored.manifest.tuning.calibrated_on == "shop"
    assert stored.manifest.tuning.model_dump().items() <= answer.items()
    assert "0 statements" in refusal(own_home, "model", "check", "--calibrate", own_home)
