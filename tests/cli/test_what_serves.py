"""Which adapter serves beside the built-in ones, and that every list and notice says the same."""

import json
import shutil

import numpy as np
import pytest
from transformers import T5ForConditionalGeneration

from benchmarks.host.rig import start_host
from jdrift.errors import JdriftError
from jdrift.host.catalogue import Catalogue
from jdrift.host.laptop.choice import choice_path
from jdrift.inference import router
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.router import Pinned, Router
from jdrift.models.adapters import built_in
from jdrift.models.adapters.registry import Registry
from jdrift.monitor.compared_adapters import replaced_adapter
from support import java
from support.checkpoints import write_adapter
from support.process import in_process

BUILT_IN = {level: f"built-in Java {level}" for level in (11, 17, 21)}


def matrices(model, seed):
    (a, inputs), (b, outputs), *_ = model.lora_widths.items()
    chance = np.random.default_rng(list(str(seed).encode()))
    shapes = {a: (inputs, 2), b: (2, outputs)}
    return {name: chance.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}


@pytest.fixture
def shared(own_home, tiny_codet5, tmp_path, monkeypatch):
    """The registry of a model that has built-in adapters."""
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    monkeypatch.setattr(built_in, "WEIGHTS_FOLDER", tmp_path / "weights")
    for level in BUILT_IN:
        built_in.write_built_in(tiny_codet5.manifest.name, level, matrices(tiny_codet5, level))
    built_in.built_in_adapters.cache_clear()
    yield Registry(tiny_codet5.manifest)
    built_in.built_in_adapters.cache_clear()


@pytest.fixture
def shop(tmp_path):
    return java.write_project(tmp_path / "shop", 21, files=1)


@pytest.fixture
def install(shared, tiny_codet5):
    def install(name, level, workspace=None):
        registry = shared.of_workspace(workspace)
        registry.install(name, matrices(tiny_codet5, name), [level])
        return registry.folder / f"{registry.routes().histories[level][-1].sha256}.safetensors"

    return install


@pytest.fixture
def names(tiny_codet5):
    def names(*levels, path=None):
        routes = Router(tiny_codet5, cache=AdapterCache())
        adapters = (routes.route(level, path).adapter for level in levels)
        return [adapter and adapter.name for adapter in adapters]

    return names


def listed():
    return json.loads(in_process("adapter", "list", "--json"))


def serving():
    return [row["adapter"] for row in listed() if row["serving"]]


def doctor_on(project):
    checks = json.loads(in_process("doctor", project, "--json"))
    return next((row["state"], row["detail"]) for row in checks if row["check"] == "adapters")


def test_the_nearest_level_comes_first_whether_or_not_it_is_built_in(shared, install, names, shop):
    install("ours", 17)
    assert names(16, 17, 20, 21, 22) == [BUILT_IN[11], "ours", "ours", *[BUILT_IN[21]] * 2]
    assert serving() == ["ours", BUILT_IN[11], BUILT_IN[21]]
    install("the shop's", 17, shop)
    assert names(17, 21, path=shop / "A.java") == ["the shop's", BUILT_IN[21]]
    shared.serve_built_in(False)
    assert names(16, 21, 22, 23) == [None, "ours", "ours", None]
    assert serving() == ["ours", "the shop's"]


def test_a_level_that_loses_its_adapter_goes_back_to_its_built_in_one(install, names):
    install("ours", 17)
    install("newer", 21)
    assert in_process("adapter", "rollback", "--java", 21) == f"Java 21 now gets {BUILT_IN[21]}.\n"
    install("newer", 21)
    in_process("adapter", "remove", "newer")
    assert names(21) == [BUILT_IN[21]]
    install("newer", 21).write_bytes(b"cut short")
    assert names(21) == [BUILT_IN[21]]
    [row] = (row for row in listed() if row["adapter"] == "newer")
    assert not row["serving"] and "damaged" in row["problem"]


def test_the_monitor_and_the_gate_compare_with_the_levels_own_adapter(install, tiny_codet5):
    def replaced():
        return replaced_adapter(tiny_codet5, 21, None, Router(tiny_codet5).route(21))

    install("ours", 17)
    assert replaced() is None
    assert Pinned.of(Router(tiny_codet5)).route(21).adapter.name == BUILT_IN[21]
    install("newer", 21)
    assert (replaced().by.java, replaced().adapter.name) == (21, BUILT_IN[21])


def test_a_hosts_description_changes_when_the_same_weights_get_a_new_name(shared, tiny_codet5):
    """An editor refreshes its status only when the description differs."""
    catalogue = Catalogue(tiny_codet5, lambda weights: None)
    shared.install("removed", matrices(tiny_codet5, 0), [17])
    before = catalogue.describe()
    shared.install("kept", matrices(tiny_codet5, 0), [17])
    shared.remove("removed", None)
    assert catalogue.describe().route(17).adapter.name == "kept"
    assert catalogue.describe() != before


def test_doctor_names_what_serves(shared, install, shop):
    assert doctor_on(shop) == ("ok", ", ".join(BUILT_IN.values()))
    install("ours", 17)
    assert doctor_on(shop) == ("ok", f"ours, {BUILT_IN[11]}, {BUILT_IN[21]}")
    in_process("adapter", "remove", "ours")
    shared.serve_built_in(False)
    assert doctor_on(shop) == ("ok", "none serves")


def test_an_older_export_serves_no_built_in_adapter(shared, own_home, install, shop):
    install("ours", 17)
    [path] = own_home.glob("models/*/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 1}))
    assert serving() == ["ours"]
    assert all("jdrift model pull" in row["problem"] for row in listed() if row["built_in"])
    state, detail = doctor_on(shop)
    assert state == "note" and detail.startswith("ours; ") and "jdrift model pull" in detail
    assert "the base model" in in_process("adapter", "rollback", "--java", 17)


def test_a_built_in_adapter_that_does_not_fit_gives_way_to_the_next(shared, tiny_codet5, names):
    narrower = {name: one[:-1] for name, one in matrices(tiny_codet5, 0).items()}
    built_in.write_built_in(shared.model.name, 21, narrower)
    assert serving() == [BUILT_IN[11], BUILT_IN[17]]
    assert "does not fit" in listed()[-1]["problem"]
    assert names(21) == [BUILT_IN[17]]


def test_nothing_serves_on_a_broken_model_but_adapters_can_be_dropped(install, own_home):
    install("ours", 17)
    next(own_home.glob("models/*/tokenizer.json")).unlink()
    assert serving() == []
    assert all("the model does not load" in row["problem"] for row in listed())
    assert "the model does not load" in in_process("adapter", "rollback", "--java", 17)
    assert all(row["built_in"] for row in listed())


def test_a_workspace_has_an_adapter_only_where_one_would_serve(shared, install, shop):
    def at(*levels):
        return [router.has_workspace_adapter(shared, level, shop / "A.java") for level in levels]

    install("ours", 11)
    weights = install("the shop's", 17, shop)
    assert at(None, 11, 17, 20, 21) == [False, False, True, True, False]
    assert not router.has_workspace_adapter(shared, 17, shop.parent / "A.java")
    weights.write_bytes(b"cut short")
    assert at(17) == [False]
    install("project", None, shop)
    assert at(None, 21) == [True, True]
    for name in ("the shop's", "project"):
        in_process("adapter", "remove", name)
    assert at(None, 17) == [False, False]


def test_with_a_host_it_is_the_hosts_adapters_that_serve(
    shared, own_home, tiny_codet5, codet5, shop, tmp_path, monkeypatch
):
    write_adapter(mine := tmp_path / "mine", T5ForConditionalGeneration.from_pretrained(codet5))
    installing = "adapter", "install", mine, "--java", 17
    host_home = shutil.copytree(own_home, tmp_path / "host")
    Registry(shared.model, host_home).install("the team's", matrices(tiny_codet5, 0), [17])
    with start_host(host_home) as host:
        (choice := host.new_user()).write(choice_path())
        said = in_process(*installing)
        assert "now gets" not in said and f"still gets the team's from {host.url}" in said
        assert [(row["adapter"], row["host"]) for row in listed() if row["serving"]] == [
            ("the team's", host.url)
        ]
        assert doctor_on(shop) == ("ok", f"on {host.url}: the team's")
        assert "still gets the team's" in in_process("adapter", "rollback", "--java", 17)
        assert "still gets no project adapter" in in_process(*installing[:3], "--workspace", shop)
        assert "local model only" in in_process("adapter", "remove", mine)
        assert "local model only" in in_process("adapter", "built-in", "off")

        with monkeypatch.context() as elsewhere:
            elsewhere.setenv("JDRIFT_HOME", str(without_model := tmp_path / "laptop"))
            choice.write(choice_path())
            assert serving() == ["the team's"]
            with pytest.raises(JdriftError, match="run this on the host"):
                in_process(*installing)
            assert not (without_model / "models").exists()

            elsewhere.setenv("JDRIFT_HOME", str(host_home))  # The host's own machine uses it too.
            choice.write(choice_path())
            assert in_process(*installing) == f"Java 17 now gets {mine} from {host.url}.\n"

    assert f"gets {mine} only until your team's host is back" in in_process(*installing)
    assert serving() == [str(mine)]
