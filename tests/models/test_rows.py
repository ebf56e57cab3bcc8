"""What the decoder's graph allows beyond one text at a time."""

from dataclasses import replace

import numpy as np
import pytest

from jdrift.inference.kv_cache import LENGTH
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.prompt import Prompt
from support.graphs import in_precision, prompt_for

SLOTS = 40


@pytest.fixture(params=["fp32", "int8-rotated"])
def model(request, llama, tmp_path):
    return in_precision(llama, tmp_path, request.param)


def cache_after(model, prompt):
    """[caches, heads, slots, head size]. Empty slots hold junk, which nothing may read."""
    model.forget()
    model.scores(prompt, 1)
    filled = np.stack(
        [one.numpy()[0, :, : len(prompt.decoder_ids)] for one in model.session.cache._cache]
    )
    return np.pad(filled, [(0, 0), (0, 0), (0, SLOTS - filled.shape[2]), (0, 0)], constant_values=9)


def test_each_row_of_a_step_has_its_own_length_and_adapter(model):
    chance, prompts, feeds = np.random.default_rng(0), [], []
    for length in (5, 31, 17):
        matrices = {
            name: chance.normal(0, 0.1, (width, 2) if name.endswith("A") else (2, width)).astype(
                "f4"
            )
            for name, width in model.lora_widths.items()
        }
        adapter = model.adapters.pin(Adapter.of("", matrices), matrices)
        prompts.append(replace(prompt_for(model, length), adapter=adapter))
        feeds.append(model.weights.decoder.feed(matrices))
    alone = [model.scores(prompt.followed_by([7]), 1) for prompt in prompts]

    caches = np.stack([cache_after(model, prompt) for prompt in prompts], axis=1)
    session = model.weights.decoder.loaded
    pasts = [name for name in session.inputs if name.startswith("past.")]
    inputs = {"ids": np.full((3, 1), 7), "keep": np.array([1]), LENGTH: np.array([5, 31, 17])}
    inputs |= dict(zip(pasts, caches, strict=True))
    inputs |= {name: np.stack([feed[name] for feed in feeds]) for name in feeds[0]}
    together = session.run({}, {name: session.place(one) for name, one in inputs.items()})[
        0
    ].numpy()
    np.testing.assert_allclose(together, alone, atol=1e-4 if model.precision == "fp32" else 0.05)


def test_the_manifests_frequencies_move_a_key_to_another_position(model):
    """In the first layer, a key depends only on its token and its position."""
    ids = prompt_for(model, 10).decoder_ids
    keys = cache_after(model, Prompt((), ids))[0, :, :10]
    expected = cache_after(model, Prompt((), (7,) * 25 + ids))[0, :, 25:35]
    first, second = np.split(keys, 2, axis=-1)
    turned = (first + 1j * second) * np.exp(25j * np.array(model.manifest.rope_frequencies))
    np.testing.assert_allclose(np.concatenate([turned.real, turned.imag], -1), expected, atol=1e-4)
