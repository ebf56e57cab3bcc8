"""The rule for the default model. Real stored models are given the figures that a test names."""

import os
import shutil
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from jdrift.errors import JdriftError
from jdrift.models import measurements
from jdrift.models.acquire import acquire
from jdrift.models.adapters.registry import Registry
from jdrift.models.advice import take_advice
from jdrift.models.consent import allow_downloads, claim_question
from jdrift.models.measurements import (
    CASES_NEEDED,
    Measurement,
    measurement_path,
    read_measurement,
    stamp_of,
)
from jdrift.models.review import CANDIDATES, Review, is_due, worth_offering
from jdrift.models.selection import (
    FALLBACK_MODEL,
    FIRST_CHOICE,
    SECOND_CHOICE,
    Selection,
    read_selection,
    select,
    selection_path,
    selection_stamp,
)
from jdrift.models.store import ModelStore

GOOD = CASES_NEEDED, 300, False
POOR = CASES_NEEDED - 1, 10, False
SLOW = 60, 301, False
UNTIMED = 60, 900, True
OWN, LARGER = "my/model", "HuggingFaceTB/SmolLM2-360M"


class Machine:
    def __init__(self, home, export):
        self.store, self._export = ModelStore(home), export
        self.figures, self.measured, self.asked_of_hub = {}, [], []
        self.hub = {}

    def has(self, figures, serving=FALLBACK_MODEL):
        self.figures |= {FALLBACK_MODEL: GOOD} | figures
        for name in self.figures:
            self._add(name)
        select(self.store, Selection(name=serving, named_by_user=serving == OWN))
        return self

    def _add(self, name):
        with self.store.writing(print) as scratch:
            self._copy(name, scratch)
            self.store.add(scratch)

    def _copy(self, name, target):
        shutil.copytree(self._export.folder, target, dirs_exist_ok=True)
        self._export.manifest.model_copy(update={"name": name}).write(target / "manifest.json")

    def export(self, name, target, *_):
        self.asked_of_hub.append(name)
        if name not in self.hub:
            raise JdriftError(f"{name} could not be downloaded (no): check the name")
        self.figures[name] = self.hub[name]
        self._copy(name, target)

    def measure(self, model):
        self.measured.append(name := model.manifest.name)
        passed, ms, was_busy = self.figures[name]
        found = Measurement(
            stamp=stamp_of(model.manifest),
            at=time.time(),
            device="cpu",
            by_kind={"statement": (passed, 60)},
            key_p50_ms=1,
            key_p95_ms=ms,
            was_busy=was_busy,
        )
        found.write(measurement_path(self.store, name))
        return found

    def review(self, background=True, **options):
        chosen = Review(self.store, self.measure, print, print, background).run(**options)
        assert chosen == read_selection(self.store)
        return chosen


@pytest.fixture
def unasked(tmp_path, served_home, monkeypatch):
    made = Machine(tmp_path, ModelStore(served_home).scan()[0][0])
    monkeypatch.setattr("jdrift.models.acquire.export_in_child", made.export)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e12))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1e12))
    return made


@pytest.fixture
def machine(unasked):
    allow_downloads(unasked.store, CANDIDATES)
    return unasked


@pytest.mark.parametrize(
    ("hub", "serves", "because"),
    [
        ({FIRST_CHOICE: GOOD, SECOND_CHOICE: GOOD}, FIRST_CHOICE, "answers a key in 300 ms"),
        ({FIRST_CHOICE: POOR, SECOND_CHOICE: GOOD}, SECOND_CHOICE, f"and needs {CASES_NEEDED}"),
        ({FIRST_CHOICE: SLOW, SECOND_CHOICE: GOOD}, SECOND_CHOICE, "took 301 ms"),
        ({SECOND_CHOICE: GOOD}, SECOND_CHOICE, f"{FIRST_CHOICE} could not be downloaded (no)"),
        ({FIRST_CHOICE: POOR, SECOND_CHOICE: SLOW}, FALLBACK_MODEL, f"; {SECOND_CHOICE} took 301"),
        ({FIRST_CHOICE: (60, 200, True)}, FIRST_CHOICE, "it passed 60 of 60"),
        ({}, FALLBACK_MODEL, f"{SECOND_CHOICE} could not be downloaded"),
    ],
)
def test_the_first_that_passes_serves_and_nothing_is_measured_twice(machine, hub, serves, because):
    machine.has({}).hub = hub
    assert is_due(machine.store)
    chosen = machine.review()
    assert chosen.name == serves and because in chosen.why
    assert bool(chosen.fallback_reason) == (serves == FALLBACK_MODEL)
    assert (SECOND_CHOICE in machine.asked_of_hub) == (serves != FIRST_CHOICE)
    assert not is_due(machine.store)
    stamp = selection_stamp(machine.store)
    assert machine.review(background=False).why == chosen.why
    assert selection_stamp(machine.store) == stamp  # so no server loads its model again
    assert len(machine.measured) == len(set(machine.measured))


def test_a_named_model_is_measured_and_only_the_user_replaces_it(machine):
    machine.has({OWN: POOR}, serving=OWN).hub = {FIRST_CHOICE: GOOD}
    assert machine.review().why == "you chose it"
    assert (machine.measured, machine.asked_of_hub) == ([FALLBACK_MODEL, OWN], [])
    assert not is_due(machine.store)
    assert machine.review(background=False).name == OWN
    assert machine.review(background=False, replace_named=True).name == FIRST_CHOICE


def test_nor_one_that_is_named_while_the_check_runs(machine):
    measure = machine.has({FIRST_CHOICE: GOOD, OWN: POOR}).measure

    def interrupted(model):
        select(machine.store, Selection(name=OWN, named_by_user=True))
        return measure(model)

    machine.measure = interrupted
    assert machine.review().name == OWN


@pytest.mark.parametrize("serving", [FALLBACK_MODEL, FIRST_CHOICE])
def test_a_busy_machine_changes_nothing_until_it_is_timed_again(machine, serving):
    machine.has({FIRST_CHOICE: UNTIMED}, serving)
    chosen = machine.review()
    assert chosen.name == serving and "the machine was busy" in chosen.why
    assert (machine.measured.count(FIRST_CHOICE), machine.asked_of_hub) == (1, [])
    assert is_due(machine.store)
    machine.figures[FIRST_CHOICE] = GOOD
    assert machine.review().name == FIRST_CHOICE


def test_a_later_check_by_hand_is_heeded(machine):
    assert machine.has({FIRST_CHOICE: GOOD}).review().name == FIRST_CHOICE
    machine.figures[FIRST_CHOICE] = SLOW
    machine.measure(machine.store.find(FIRST_CHOICE))
    assert is_due(machine.store)
    assert machine.review().name == FALLBACK_MODEL


def test_a_download_that_failed_is_tried_again_the_next_day(machine):
    chosen = machine.has({}).review()
    select(machine.store, chosen.model_copy(update={"decided_at": time.time() - 25 * 3600}))
    machine.hub = {FIRST_CHOICE: GOOD}
    assert is_due(machine.store)
    assert machine.review().name == FIRST_CHOICE


def test_only_the_user_brings_back_a_removed_model(machine):
    machine.has({FIRST_CHOICE: POOR}).review()
    machine.store.remove(FIRST_CHOICE, print)
    assert f"{FIRST_CHOICE} was removed" in machine.review().why
    assert FIRST_CHOICE not in machine.asked_of_hub
    machine.review(background=False)
    assert FIRST_CHOICE in machine.asked_of_hub


def test_a_model_with_the_users_adapters_is_not_replaced_in_the_background(machine, tmp_path):
    machine.has({FIRST_CHOICE: GOOD})
    registry = Registry(machine.store.find(FALLBACK_MODEL).manifest, tmp_path)
    registry.of_workspace(tmp_path / "shop").install("mine", {"a": np.ones(1)}, [None])
    chosen = machine.review()
    assert chosen.name == FALLBACK_MODEL and "you installed adapters" in chosen.why
    assert not is_due(machine.store)
    assert machine.review(background=False).name == FIRST_CHOICE


def test_nor_one_that_gets_an_adapter_during_the_download(machine, tmp_path):
    measure = machine.has({}).measure
    machine.hub = {FIRST_CHOICE: GOOD}
    registry = Registry(machine.store.find(FALLBACK_MODEL).manifest, tmp_path)

    def interrupted(model):
        if model.manifest.name == FIRST_CHOICE:
            registry.install("mine", {"a": np.ones(1)}, [17])
        return measure(model)

    machine.measure = interrupted
    assert machine.review().name == FALLBACK_MODEL
    assert FIRST_CHOICE in machine.measured


def test_nothing_is_downloaded_that_the_machine_cannot_run(machine, monkeypatch):
    machine.has({FALLBACK_MODEL: SLOW})
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e9))
    why = machine.review().why
    assert f"too little memory for {FIRST_CHOICE}" in why and "would be too slow here" in why
    assert machine.asked_of_hub == []


@pytest.mark.parametrize("name", [OWN, FIRST_CHOICE])
def test_a_model_serves_on_while_its_check_waits_for_memory(machine, monkeypatch, name):
    machine.has({name: GOOD}, serving=name)
    with monkeypatch.context() as short:
        short.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
        assert (machine.review().name, machine.measured, is_due(machine.store)) == (name, [], True)
    machine.review()
    assert name in machine.measured


def test_codet5_can_serve_where_the_fallback_cannot_be_had(machine):
    with pytest.raises(JdriftError, match=f"{FALLBACK_MODEL} could not be downloaded"):
        machine.review(background=False)
    machine.hub = {FIRST_CHOICE: GOOD}
    assert machine.review(background=False).name == FIRST_CHOICE


def test_the_last_releases_default_keeps_its_reason_and_is_reviewed(machine):
    machine.has({})
    old = f'{{"format_version": 1, "name": "{FALLBACK_MODEL}", "stand_in": "no download"}}'
    selection_path(machine.store).write_text(old)
    assert read_selection(machine.store).fallback_reason == "no download"
    machine.measure(machine.store.find(FALLBACK_MODEL))
    assert is_due(machine.store)


def test_figures_hold_only_for_their_weights_and_machine(machine, monkeypatch):
    store, manifest = machine.store, machine.has({}).store.find(FALLBACK_MODEL).manifest
    machine.review()
    assert read_measurement(store, manifest).passed == CASES_NEEDED
    assert read_measurement(store, manifest.model_copy(update={"files": {}})) is None
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(measurements, "_machine", lambda: ("another",))
        assert read_measurement(store, manifest) is None
    os.truncate(measurement_path(store, FALLBACK_MODEL), 10)
    assert is_due(store)
    machine.review()
    assert read_measurement(store, manifest)


@pytest.mark.parametrize(
    ("figures", "says"),
    [
        ({FALLBACK_MODEL: (30, 100, False)}, f"jdrift model check {LARGER}"),
        ({FALLBACK_MODEL: (30, 150, False)}, None),
        ({FALLBACK_MODEL: (30, 150, False), LARGER: (31, 290, False)}, f"model use {LARGER}"),
        ({FALLBACK_MODEL: (30, 100, False), LARGER: (30, 200, False)}, None),
        ({FALLBACK_MODEL: (30, 100, False), LARGER: SLOW}, None),
    ],
)
def test_a_larger_model_is_advised_once_where_it_would_keep_up(machine, figures, says):
    assert machine.has(figures).review().name == FALLBACK_MODEL
    advice = take_advice(machine.store)
    assert says in advice if says else advice is None
    assert take_advice(machine.store) is None


def stored_names(machine):
    return {model.manifest.name for model in machine.store.scan()[0]}


def test_without_consent_stored_models_are_measured_and_nothing_is_downloaded(unasked):
    unasked.has({}).hub = {FIRST_CHOICE: GOOD}
    chosen = unasked.review()
    assert (unasked.measured, unasked.asked_of_hub) == ([FALLBACK_MODEL], [])
    assert "jdrift model pull" in chosen.why
    assert worth_offering(unasked.store) == [FIRST_CHOICE, SECOND_CHOICE]
    assert [claim_question(unasked.store), claim_question(unasked.store)] == [True, False]
    select(unasked.store, chosen.model_copy(update={"decided_at": 1}))
    assert not is_due(unasked.store)
    assert unasked.review(background=False).name == FIRST_CHOICE


def test_a_damaged_candidate_is_not_downloaded_again_unasked(unasked):
    (unasked.has({FIRST_CHOICE: GOOD}).store.find(FIRST_CHOICE).folder / "tokenizer.json").unlink()
    unasked.review()
    assert unasked.asked_of_hub == []


@pytest.mark.parametrize(
    ("figures", "serving", "offered"),
    [
        ({OWN: GOOD}, OWN, []),
        ({FIRST_CHOICE: GOOD}, FIRST_CHOICE, []),
        ({FALLBACK_MODEL: SLOW}, FALLBACK_MODEL, [FIRST_CHOICE]),
        ({FIRST_CHOICE: POOR}, FALLBACK_MODEL, [SECOND_CHOICE]),
    ],
)
def test_only_a_model_that_might_serve_is_offered(unasked, figures, serving, offered):
    unasked.has(figures, serving).review()
    assert worth_offering(unasked.store) == offered


def test_candidates_that_fail_are_removed_and_never_fetched_again(machine):
    machine.has({}).hub = {FIRST_CHOICE: POOR, SECOND_CHOICE: SLOW}
    chosen = machine.review()
    assert stored_names(machine) == {FALLBACK_MODEL}
    select(machine.store, chosen.model_copy(update={"decided_at": 1}))
    assert not is_due(machine.store)
    assert machine.review().why == machine.review(background=False).why == chosen.why
    assert machine.asked_of_hub == [FIRST_CHOICE, SECOND_CHOICE]


def test_a_candidate_stays_until_its_timing_is_conclusive(machine):
    machine.has({}).hub = {FIRST_CHOICE: UNTIMED}
    machine.review()
    assert FIRST_CHOICE in stored_names(machine)
    machine.figures[FIRST_CHOICE] = SLOW
    machine.review()
    assert FIRST_CHOICE not in stored_names(machine)


@pytest.mark.parametrize("when", ["before", "during the check", "after its removal"])
def test_a_model_that_the_user_named_is_never_removed(machine, when):
    measure = machine.has({}).measure
    machine.hub = {FIRST_CHOICE: POOR}

    def named_meanwhile(model):
        if model.manifest.name == FIRST_CHOICE:
            acquire(machine.store, FIRST_CHOICE, print)
        return measure(model)

    if when == "during the check":
        machine.measure = named_meanwhile
    else:
        if when == "after its removal":
            machine.review()
        acquire(machine.store, FIRST_CHOICE, print)
    assert machine.review().name == FALLBACK_MODEL
    assert FIRST_CHOICE in stored_names(machine)


def test_going_back_to_the_default_heeds_a_no(machine):
    machine.has({}).hub = {FIRST_CHOICE: GOOD}
    allow_downloads(machine.store, [])
    assert machine.review(background=False, replace_named=True).name == FALLBACK_MODEL
    assert FIRST_CHOICE not in machine.asked_of_hub
