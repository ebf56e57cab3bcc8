"""`home` holds the records of a data folder that 0.1.0 wrote, without weights. Never rewrite them.

tests/study/stored has its corpus, dataset and results, and tests/monitor/events-1.sql its events.
"""

import os
import shutil
from pathlib import Path

import pytest

from jdrift.models.adapters.registry import Registry
from jdrift.models.manifest import Tuning
from jdrift.models.provenance import is_private
from jdrift.models.store import ModelStore
from jdrift_eval.study.folder import Beginning
from jdrift_training.finetune.job import Training
from jdrift_training.finetune.run import _RateSearch
from support.process import jdrift, jdrift_json

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its paths are POSIX's")
MODEL = "/models/codet5"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(Path(__file__).with_name("home"), tmp_path / "home")


def test_the_model_is_found_with_its_calibration_and_can_be_removed(home):
    [row] = jdrift_json(home, "model", "list")
    assert (row["model"], row["active"], row["precision"]) == (MODEL, True, "int8-dynamic")
    manifest = ModelStore(home).find(MODEL).manifest
    assert (manifest.prompt_format, manifest.tuning.calibrated_on) == ("span", "built-in cases")
    assert manifest.is_outdated
    jdrift(home, "model", "remove", MODEL)
    assert jdrift_json(home, "model", "list") == []


def test_a_model_that_was_never_calibrated_follows_todays_defaults(home):
    store, former = ModelStore(home), Tuning(cache_weight=0.01, least_confidence=0.01)
    store.retune(store.find(MODEL), former, print)
    assert store.find(MODEL).manifest.tuning == Tuning()


def test_adapters_keep_their_levels_order_and_workspace(home):
    rows = jdrift_json(home, "adapter", "list")
    assert [(row["java"], row["workspace"], Path(row["adapter"]).name[:7]) for row in rows] == [
        (8, None, "lora4"),
        (8, None, "lora2"),
        (None, "/code/shop", "project"),
    ]
    registries = Registry(ModelStore(home).find(MODEL).manifest, home).serving(
        Path("/code/shop/A.java")
    )
    assert [registry.workspace for registry in registries] == [Path("/code/shop"), None]


def test_a_training_stays_private_and_a_search_keeps_its_trials(home):
    assert is_private(str(home / "trained/project"))
    training = Training.read(home / "trained/project/training.json")
    assert (training.steps, training.recipe.rank) == (88, 16)
    assert [one.step for one in _RateSearch.read(home / "trained/base.search").tried.values()] == [
        8,
        8,
    ]


def test_a_study_keeps_its_settings(home):
    study = Beginning.read(home / "studies/laptop/study.json")
    assert (study.model, study.test_methods, study.preset.second.rank) == (MODEL, 40, 16)
    assert list(study.datasets) == [study.preset.split_by]
