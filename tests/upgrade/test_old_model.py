"""Release 0.1.0, out of git's history, stores a model. This one takes it over."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Route, Router
from jdrift.inference.runtime import Device
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.registry import Registry
from jdrift.models.manifest import Tuning
from jdrift.models.store import ModelStore
from jdrift.monitor.signals import Setup
from jdrift.storage import digest
from support import checkpoints
from support.editor import editor_on
from support.graphs import prompt_for, reference, torch_logits
from support.process import jdrift, publish
from support.releases import environment_of

RELEASE = "04bcc6f02597aeeed3722c7a4cef1b997bdd38cb"
NAME = "some/model"
TUNING = Tuning(cache_weight=0.5, least_confidence=0.6, calibrated_on="shop")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return environment_of(RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def old_homes(tmp_path_factory, release, codet5, llama):
    """By family: a calibrated model from the hub, with an adapter for Java 17."""
    homes = {}
    for family, source in {"t5": codet5, "decoder": llama}.items():
        homes[family] = home = tmp_path_factory.mktemp("old")
        publish(home, NAME, source)
        checkpoints.write_adapter(home / "lora", reference(source), r=2)
        jdrift(home, "model", "use", NAME, **release)
        jdrift(home, "adapter", "install", home / "lora", "--java", 17, "--same-base", **release)
        [path] = home.glob("models/*/manifest.json")
        old = json.loads(path.read_text())
        assert old["format_version"] == 1
        path.write_text(json.dumps(old | {"tuning": TUNING.model_dump()}))
    return homes


@pytest.fixture
def home(tmp_path, old_homes):
    return shutil.copytree(old_homes["t5"], tmp_path / "home")


def stored(home):
    return ModelStore(home).find(NAME)


def scores_at_java_17(home):
    model = load_model(stored(home), Device.CPU, exact=True)
    route = Router(model, Registry(model.manifest, home)).route(17)
    assert route.adapter and not route.problem
    return model.scores(replace(prompt_for(model, 40), adapter=route.adapter), 1)


@pytest.mark.parametrize("family", ["t5", "decoder"])
def test_it_serves_as_it_is_and_keeps_everything_when_an_adapter_needs_more(
    tmp_path, old_homes, family, codet5, llama
):
    home = shutil.copytree(old_homes[family], tmp_path / "home")
    source, old = codet5 if family == "t5" else llama, stored(home)
    model = load_model(old, Device.CPU)
    prompt = prompt_for(model, 40)
    adapted = checkpoints.write_adapter(tmp_path / "same", reference(source), r=2)
    expected = torch_logits(adapted, prompt.encoder_ids, list(prompt.decoder_ids))[-1:]
    np.testing.assert_allclose(scores_at_java_17(home), expected, atol=1e-3)
    assert "older format" in jdrift(home, "doctor").stdout

    checkpoints.write_adapter(tmp_path / "all", reference(source), target_modules="all-linear")
    jdrift(home, "adapter", "install", tmp_path / "all", "--java", 8, "--same-base")
    new = stored(home)
    assert not new.manifest.is_outdated and not old.folder.exists()
    assert new.manifest.tuning == TUNING
    assert Setup.of(17, new.manifest, Route()).model_hash == digest(old.manifest.files)
    np.testing.assert_allclose(scores_at_java_17(home), expected, atol=1e-3)

    matrices = Registry(new.manifest, home).matrices(
        Registry(new.manifest, home).routes().levels[8][0]
    )
    with pytest.raises(JdriftError, match="has no input"):  # and not just its q and v
        model.step(replace(prompt, adapter=model.adapters.pin(Adapter.of("", matrices), matrices)))


def test_what_the_old_export_calibrated_by_itself_is_found_again(home, tiny_codet5):
    stale = Tuning(cache_weight=0.5, least_confidence=0.6, calibrated_on="built-in cases")
    ModelStore(home).retune(stored(home), stale, print)
    jdrift(home, "model", "pull", NAME)
    assert stored(home).manifest.tuning == tiny_codet5.manifest.tuning != stale


async def test_a_server_answers_while_it_exports_again(home):
    store = ModelStore(home)
    async with editor_on(home, wait=False) as editor:

        async def answer():
            return await editor.texts(editor.open(checkpoints.ARGUMENT))

        await editor.wait_for(lambda status: status.state == "ready")
        assert await answer() == ["size"]
        assert store.find(NAME).manifest.is_outdated
        loads = len(editor.client.progress_reports)
        while len(editor.client.progress_reports) == loads:
            assert await answer() == ["size"]
        await editor.wait_for(lambda status: status.state == "ready")
        assert await answer() == ["size"]
    assert not store.find(NAME).manifest.is_outdated


def test_without_its_checkpoint_it_serves_on_and_says_why(home):
    shutil.rmtree(home / "hub")
    before = stored(home)
    result = jdrift(home, "model", "check", "--json")
    assert "keeps its old graphs" in result.stderr and "could not be downloaded" in result.stderr
    assert json.loads(result.stdout)["parity"] is None
    assert stored(home) == before


def test_other_weights_under_its_name_do_not_take_its_place(home, codet5):
    shutil.rmtree(home / "hub")
    other = shutil.copytree(codet5, home / "other")
    (model := reference(codet5)).decoder.final_layer_norm.weight.data *= 1.01
    model.save_pretrained(other)
    publish(home, NAME, other)
    before = stored(home)
    assert "now has other weights" in jdrift(home, "model", "pull", NAME).stderr
    assert stored(home) == before


def test_importing_the_old_export_again_does_not_undo_it(home, old_homes, release):
    jdrift(home, "model", "pull", NAME)
    new = stored(home)
    jdrift(home, "model", "import", stored(old_homes["t5"]).folder)
    assert stored(home) == new
    assert "needs a newer jdrift" in jdrift(home, "model", "list", **release).stderr
