"""`0d49e85` holds the records of a host's and a laptop's data folders. Never rewrite them.

That commit wrote them, for a tiny model under the fallback model's name. The weights are left out,
the events are a dump of their database, and the workspace's path and one token were replaced.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from jdrift.host.laptop.choice import read_choice
from jdrift.host.tokens import Tokens
from jdrift.models.adapters.registry import Registry
from jdrift.models.measurements import Measurement
from jdrift.models.store import ModelStore
from jdrift.monitor.pool import Pool
from jdrift.monitor.signals import TEAM, Use
from jdrift.monitor.store import EventStore
from support import checkpoints
from support.process import jdrift, jdrift_json
from support.releases import environment_of
from support.scripted import CURSOR, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its paths are POSIX's")
RELEASE = "0d49e85a4e7c0b938c0bbd7aaa8737a6b9191d21"
RECORDS = Path(__file__).with_name("0d49e85")
MODEL, SHOP = "HuggingFaceTB/SmolLM2-135M", "/code/shop"


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = shutil.copytree(RECORDS / "home", tmp_path / "home")
    monkeypatch.setenv("JDRIFT_HOME", str(home))
    with closing(sqlite3.connect(home / "monitor/events.sqlite")) as db:
        db.executescript((home / "monitor/events.sql").read_text())
    return home


def test_the_model_keeps_its_selection_and_its_measurement(home):
    [row] = jdrift_json(home, "model", "list")
    assert (row["model"], row["active"], row["reason"]) == (MODEL, True, "you chose it")
    manifest = ModelStore(home).find(MODEL).manifest
    assert (manifest.identity, manifest.is_outdated) == ("76eefe55eb08082b", False)
    # Its file is named for the machine that took it, so the list leaves it out on any other.
    [found] = map(Measurement.read, home.glob("models/measurements/*.json"))
    assert (found.passed, found.cases, found.key_p95_ms) == (1, 60, 20.9)


def test_adapters_keep_their_history_and_the_built_in_ones_stay_off(home):
    rows = jdrift_json(home, "adapter", "list")
    assert [(r["java"], r["workspace"], r["adapter"]) for r in rows if not r["built_in"]] == [
        (8, None, "team/first"),
        (17, None, "team/second"),
        (17, None, "team/first"),
        (17, SHOP, "team/shop17"),
        (None, SHOP, "team/project"),
    ]
    shared = Registry(ModelStore(home).find(MODEL).manifest)
    assert [one.workspace for one in shared.serving(Path(SHOP, "A.java"))] == [Path(SHOP), None]
    assert shared.built_in() == {}
    jdrift(home, "adapter", "built-in", "on")
    assert list(shared.built_in()) == [8, 11, 17, 21, 25]


def test_events_keep_their_scores_and_an_upgrade_is_no_swap(home):
    jdrift(home, "adapter", "list")
    store = EventStore()
    swaps = {one.labels.java: one.times for one in store.counts() if one.signal == Use.SWAPS}
    assert (swaps, store.count_damaged()) == ({0: 1, 17: 2}, 0)
    statement, idiom = store.scores(SHOP)
    assert (idiom.kind, idiom.marks) == ("idiom", ("List.of",))
    assert statement.log_loss == pytest.approx(38.029528)
    assert statement.trial.adapter.workspace == SHOP
    assert statement.trial.replaced.log_loss == pytest.approx(43.744771)
    [row] = jdrift_json(home, "drift")
    assert (row["workspace"], row["adapter"]) == (SHOP, "team/shop17 + team/project")


def test_a_host_keeps_its_pooled_figures(home):
    pool = Pool.team_only()
    assert [(one.workspace, one.adapter, round(one.log_loss, 2)) for one in pool.scores()] == [
        (TEAM, "team/second", 38.53),
        (TEAM, "team/second", 62.48),
    ]
    [requests] = (one for one in pool.counts() if one.signal == Use.REQUESTS)
    assert (requests.labels.java, requests.times, len(pool.counts())) == (17, 1, 4)


def test_a_laptop_keeps_its_host_which_still_accepts_its_token(home, tmp_path, monkeypatch):
    assert [row["name"] for row in jdrift_json(home, "host", "token", "list")] == ["ada", "grace"]
    monkeypatch.setenv("JDRIFT_HOME", str(shutil.copytree(RECORDS / "laptop", tmp_path / "laptop")))
    choice = read_choice()
    assert (choice.url, Tokens(home).owner(choice.token)) == ("http://127.0.0.1:35941", "ada")


def test_the_weights_that_it_stores_serve_without_another_export(tmp_path, codet5):
    release, home = environment_of(RELEASE, tmp_path / "release"), tmp_path / "home"
    checkpoints.teach_adapter(lora := tmp_path / "lora", codet5, {checkpoints.ARGUMENT: [" price"]})
    files = {".jdrift.toml": "java = 17", "A.java": checkpoints.ARGUMENT.replace(CURSOR, "")}
    position = f"{write_files(tmp_path / 'shop', files)}/A.java:3:25"
    jdrift(home, "model", "import", codet5, **release)
    jdrift(home, "adapter", "install", lora, "--java", 17, **release)
    before = ModelStore(home).scan()

    answer = jdrift_json(home, "complete", position)
    assert (answer["text"], answer["adapter"]) == ("price", str(lora))
    assert [row["serving"] for row in jdrift_json(home, "adapter", "list")] == [True]
    jdrift(home, "adapter", "rollback", "--java", 17)
    assert jdrift_json(home, "complete", position)["text"] == "size"
    assert ModelStore(home).scan() == before
