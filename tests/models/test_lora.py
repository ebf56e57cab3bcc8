"""Which layers get LoRA nodes, and when a session is opened again."""

import shutil
import weakref
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch

from jdrift.errors import JdriftError
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import PICKLED_WEIGHTS, WEIGHTS, read_peft_folder
from support.checkpoints import write_adapter
from support.graphs import in_precision, prompt_for, reference
from support.process import jdrift, jdrift_json, publish


@pytest.fixture
def model(llama, tmp_path):
    return in_precision(llama, tmp_path, "int8-rotated")


def loaded(model, part, rank=2):
    """An adapter on each module whose name has that part."""
    chance = np.random.default_rng(rank)
    matrices = {
        name: chance.normal(0, 0.2, (width, rank)[:: 1 if name.endswith("A") else -1]).astype("f4")
        for name, width in model.lora_widths.items()
        if part in name
    }
    model.adapters.load(adapter := Adapter.of(part, matrices), lambda: matrices)
    return adapter


def scores(model, adapter=None):
    return model.scores(replace(prompt_for(model, 30), adapter=adapter), 1)


def adapted_inputs(model):
    return list(model.weights.decoder.loaded.optional_inputs)


def test_only_adapted_layers_get_nodes(model):
    plain = scores(model)
    assert adapted_inputs(model) == []
    assert not np.allclose(scores(model, loaded(model, "layers.1.mlp.down")), plain)
    assert adapted_inputs(model) == [f"model.layers.1.mlp.down_proj.lora_{m}" for m in "AB"]
    np.testing.assert_array_equal(scores(model), plain)


def test_a_swap_opens_nothing_and_a_wider_adapter_leaves_one_session(model):
    first, second = loaded(model, "layers.1"), loaded(model, "layers.0.self_attn.k")
    expected = scores(model, first)
    scores(model, second)
    session = weakref.ref(model.weights.decoder.loaded)
    for adapter in (second, None, loaded(model, "layers.1.mlp", rank=5), first):
        scores(model, adapter)
    assert model.weights.decoder.loaded is session()

    scores(model, loaded(model, "layers"))
    assert session() is None
    np.testing.assert_array_equal(scores(model, first), expected)


def test_a_wider_adapter_in_a_scratch_cache_leaves_the_prompt_that_was_kept(model):
    prompt = replace(prompt_for(model, 30), adapter=loaded(model, "layers.1"))
    expected = model.scores(prompt, 1)
    scores(model.scratch(), loaded(model, "layers"))
    np.testing.assert_allclose(model.scores(prompt, 1), expected, atol=0.05)


def test_a_model_whose_files_are_gone_serves_what_it_did(model, tmp_path):
    expected = scores(model, adapter := loaded(model, "layers.1"))
    shutil.rmtree(tmp_path / model.precision)
    with pytest.raises(JdriftError, match="removed or replaced"):
        scores(model, loaded(model, "layers"))
    np.testing.assert_array_equal(scores(model, adapter), expected)


def test_a_pickled_adapter_is_read_as_its_safetensors_are(own_home, codet5, tiny_codet5, tmp_path):
    write_adapter(folder := tmp_path / "lora", reference(codet5), target_modules="all-linear")
    expected = read_peft_folder(folder, str(codet5), tiny_codet5.lora_widths)
    torch.save(safetensors.torch.load((folder / WEIGHTS).read_bytes()), folder / PICKLED_WEIGHTS)
    (folder / WEIGHTS).unlink()
    publish(own_home, "team/lora", folder)
    jdrift(own_home, "adapter", "install", "team/lora", "--java", 17)
    [row] = jdrift_json(own_home, "adapter", "list")
    assert row["sha256"] == Adapter.of("", expected).sha256
