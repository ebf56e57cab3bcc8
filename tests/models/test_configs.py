"""Each setting that export accepts gives transformers' scores. Any other is refused."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

from jdrift.errors import JdriftError
from support.checkpoints import write_decoder, write_t5
from support.graphs import in_precision, prompt_for, reference, torch_logits

LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64}  # fmt: skip


def with_config(source, **changes):
    """None takes a setting out."""
    settings = json.loads((source / "config.json").read_text()) | changes
    kept = {key: value for key, value in settings.items() if value is not None}
    (source / "config.json").write_text(json.dumps(kept))
    return source


def with_tensors(source, change):
    path = source / "model.safetensors"
    safetensors.torch.save_file(change(safetensors.torch.load(path.read_bytes())), path)
    return source


def assert_as_transformers(source, folder):
    model = in_precision(source, folder, "fp32")
    is_t5 = model.manifest.family == "t5"
    prompt = prompt_for(model, 512).followed_by(range(5, 305) if is_t5 else ())
    expected = torch_logits(reference(source), prompt.encoder_ids, list(prompt.decoder_ids))
    np.testing.assert_allclose(model.scores(prompt, 300), expected[-300:], atol=2e-3)


@pytest.mark.parametrize(
    ("architecture", "variant"),
    [
        ("llama", {"tie_word_embeddings": True, "rms_norm_eps": 0.01}),
        ("llama", {"attention_bias": True, "mlp_bias": True, "head_dim": 32}),
        ("llama", {"rope_parameters": {"rope_type": "linear", "factor": 4.0, "rope_theta": 500.0}}),
        ("llama", {"rope_parameters": LLAMA3 | {"rope_theta": 10_000.0}}),
        ("qwen2", {"tie_word_embeddings": True}),
    ],
)
def test_a_decoder(tmp_path, architecture, variant):
    assert_as_transformers(write_decoder(tmp_path / "source", architecture, **variant), tmp_path)


@pytest.mark.parametrize("scaling", [None, {"type": "linear", "factor": 2.0}, LLAMA3])
def test_a_config_from_before_transformers_5(tmp_path, llama, scaling):
    source = shutil.copytree(llama, tmp_path / "source")
    with_config(source, rope_parameters=None, rope_theta=100_000, rope_scaling=scaling)
    assert_as_transformers(source, tmp_path)


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"num_decoder_layers": 1, "layer_norm_epsilon": 0.01, "tie_word_embeddings": False},
        {"relative_attention_num_buckets": 16, "relative_attention_max_distance": 64},
    ],
)
def test_a_t5(tmp_path, variant):
    assert_as_transformers(write_t5(tmp_path / "source", **variant), tmp_path)


def test_a_t5_with_an_output_layer_of_its_own(tmp_path):
    source = write_t5(tmp_path / "source", feed_forward_proj="gated-gelu")
    with_config(source, tie_word_embeddings=False, scale_decoder_outputs=None)
    with_tensors(source, lambda old: old | {"lm_head.weight": old["shared.weight"].flip(0)})
    assert_as_transformers(source, tmp_path)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_shards_in_half_precision(tmp_path, llama, dtype):
    source = shutil.copytree(llama, tmp_path / "source")
    stale = (source / "model.safetensors").rename(tmp_path / "stale")
    model = reference(llama).to(dtype)
    model.model.norm.weight.data *= 2
    model.save_pretrained(source, max_shard_size="100KB")
    stale.rename(source / "model-99999-of-99999.safetensors")
    assert_as_transformers(source, tmp_path)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"hidden_act": "gelu"}, "not been tested with .hidden_act"),
        ({"rope_parameters": {"rope_type": "yarn", "factor": 4}}, "rope_type"),
        ({"rope_scaling": "yarn"}, "rope_parameters"),
        ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ({"use_sliding_window": True}, "use_sliding_window"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"num_key_value_heads": 3}, "do not divide"),
        ({"intermediate_size": 96}, "do not fit its config"),
        ({"num_hidden_layers": 3}, "lack model.layers.2"),
    ],
)
def test_any_other_is_refused(tmp_path, llama, changes, says):
    source = with_config(shutil.copytree(llama, tmp_path / "source"), **changes)
    with pytest.raises(JdriftError, match=says):
        in_precision(source, tmp_path, "fp32")


def test_another_activation_or_integer_weights_are_refused(tmp_path):
    with pytest.raises(JdriftError, match="feed_forward_proj"):
        in_precision(write_t5(tmp_path / "a", feed_forward_proj="gated-silu"), tmp_path, "fp32")
    with pytest.raises(JdriftError, match="dense_act_fn"):
        in_precision(with_config(write_t5(tmp_path / "c"), dense_act_fn="silu"), tmp_path, "fp32")
    source = with_tensors(
        write_t5(tmp_path / "b"), lambda old: {k: t.char() for k, t in old.items()}
    )
    with pytest.raises(JdriftError, match="has int8 weights"):
        in_precision(source, tmp_path, "fp32")
