"""The graphs against transformers and PEFT."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from jdrift.convert.pipeline import export
from jdrift.inference.interface import generate
from jdrift.inference.onnx_model import open_model
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import read_peft_folder
from jdrift.models.manifest import MANIFEST, Manifest
from jdrift.models.prompt import Prompt
from jdrift.scoring import checks
from jdrift_training.parity import greedy_tokens, matches_transformers
from jdrift_training.pretrained import load_checkpoint
from support import checkpoints
from support.graphs import in_precision, prompt_for, reference, silent, torch_logits
from support.scripted import suggest


def scores_after(model, prompt, tokens, keep=1):
    """The tokens go in one step, on top of the prompt's KV cache."""
    model.step(prompt)
    return model.scores(prompt.followed_by(tokens), keep)


def exported(name, folder, base=None):
    export(str(name), folder, base and str(base), silent)
    return Manifest.read(folder / MANIFEST)


WRITERS = {
    "t5": checkpoints.write_t5,
    "gated t5": lambda folder: checkpoints.write_t5(folder, feed_forward_proj="gated-gelu"),
    "llama": lambda folder: checkpoints.write_decoder(folder, "llama"),
    "qwen2": lambda folder: checkpoints.write_decoder(folder, "qwen2"),
}


@pytest.fixture(scope="module", params=WRITERS)
def pair(request, tmp_path_factory):
    """Its checkpoint's folder, and its fp32 export."""
    source, folder = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("export")
    WRITERS[request.param](source)
    return source, open_model(folder, exported(source, folder), "fp32")


@pytest.fixture(scope="module", params=["fp16", "int8-rotated", "int8-blocks"])
def served(request, pair, tmp_path_factory):
    return in_precision(pair[0], tmp_path_factory.mktemp("served"), request.param)


def test_greedy_output_equals_transformers(pair):
    source, model = pair
    prompt = prompt_for(model)
    ids = torch.tensor([prompt.encoder_ids or prompt.decoder_ids])
    expected = reference(source).generate(
        ids, max_new_tokens=24, do_sample=False, eos_token_id=None
    )

    output = list(islice(generate(model, prompt), 24))
    assert output == expected[0, -24:].tolist()


def test_one_step_scores_several_tokens(pair):
    source, model = pair
    prompt, more = prompt_for(model), [7, 80, 9, 100, 11]
    expected = torch_logits(reference(source), prompt.encoder_ids, [*prompt.decoder_ids, *more])[
        -4:
    ]
    np.testing.assert_allclose(scores_after(model, prompt, more, keep=4), expected, atol=1e-3)


def test_a_cache_can_be_rewound(served):
    prompt = prompt_for(served)
    expected = scores_after(served, prompt, [7])
    served.scores(prompt.followed_by([8, 9]), 1)
    np.testing.assert_array_equal(served.scores(prompt.followed_by([7]), 1), expected)


def test_a_draft_saves_steps_and_changes_no_score(pair):
    _, model = pair
    prompt, draft = prompt_for(model), (7, 80, 9)
    model.forget()
    expected = [model.step(prompt.followed_by(draft[:count])) for count in range(4)]
    wrong = model.step(prompt.followed_by([7, 11]))
    model.forget()
    model.step(replace(prompt, draft=draft))
    runs = model.weights.runs
    actual = [model.step(prompt.followed_by(draft[:count])) for count in range(4)]
    assert model.weights.runs == runs
    np.testing.assert_allclose(actual, expected, atol=1e-4)
    np.testing.assert_allclose(model.step(prompt.followed_by([7, 11])), wrong, atol=1e-4)


def test_smaller_weights_score_nearly_as_fp32_does(pair, served, tmp_path):
    """With an adapter, and past the cache's first capacity."""
    source, exact = pair
    checkpoints.write_adapter(tmp_path, reference(source), r=2, target_modules="all-linear")
    matrices = read_peft_folder(tmp_path, str(source), served.lora_widths)
    gentle = Adapter("", str(tmp_path))
    for model in (exact, served):
        model.adapters.pin(gentle, {name: matrix / 4 for name, matrix in matrices.items()})
    plain = prompt_for(exact, 200 if exact.manifest.family == "t5" else 1000)
    for prompt in (plain, replace(plain, adapter=gentle)):
        expected, actual = (scores_after(one, prompt, [7, 8, 9], 3) for one in (exact, served))
        error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
        assert error < (0.01 if served.precision == "fp16" else 0.15)


def test_half_precision_survives_a_feed_forward_layer_that_would_overflow(codet5, tmp_path):
    checkpoint = load_checkpoint(str(codet5), None, silent)
    checkpoint.model.encoder.block[0].layer[1].DenseReluDense.wo.weight.data *= 1e6
    checkpoint.save(tmp_path / "source")
    model = in_precision(tmp_path / "source", tmp_path, "fp16")
    prompt = prompt_for(model)
    expected = torch_logits(checkpoint.model, prompt.encoder_ids, [0])
    np.testing.assert_allclose(model.step(prompt), expected, atol=0.05)


def test_a_batch_writes_what_each_prompt_would_alone(pair):
    _, model = pair
    assert model.weights.takes_batches == (model.manifest.family == "t5")
    if model.weights.takes_batches:
        prompts = [prompt_for(model, length) for length in (9, 150, 40)]
        alone = [greedy_tokens(reference(pair[0]), one) for one in prompts]
        assert model.weights.write_all(prompts, end=-1, most=8) == alone
        assert model.weights.write_all(prompts, end=alone[1][0], most=8)[1] == []


def test_a_reused_prompt_reads_as_a_cold_one(served):
    model = served
    first = prompt_for(model)
    second = Prompt(first.encoder_ids, (*first.decoder_ids[:100], 7, 8))
    model.step(first)
    warm = model.step(second)
    model.forget()
    np.testing.assert_allclose(warm, model.step(second), atol=0.05)


@pytest.mark.parametrize(
    "settings",
    [
        {"r": 1},
        {"r": 4, "target_modules": "all-linear"},
        {"r": 2, "target_modules": r".*(block|layers)\.1\..*\.(k|o|wi|wi_1|k_proj|up_proj)"},
        {"r": 16, "use_rslora": True},
        {"r": 4, "rank_pattern": {r"1\..*\.v.*": 2}, "alpha_pattern": {"q|q_proj": 1}},
    ],
)
def test_an_adapter_gives_pefts_logits_and_greedy_output(pair, tmp_path, settings):
    source, model = pair
    adapted = checkpoints.write_adapter(tmp_path, reference(source), **settings)
    matrices = read_peft_folder(tmp_path, str(source), model.lora_widths)
    plain = prompt_for(model, 40)
    prompt = replace(plain, adapter=model.adapters.pin(Adapter.of("", matrices), matrices))

    base = model.step(plain)
    expected = torch_logits(adapted, prompt.encoder_ids, list(prompt.decoder_ids))[-1:]
    np.testing.assert_allclose(model.step(prompt), expected, atol=1e-3)
    assert not np.allclose(base, expected, atol=1e-2)
    for token in greedy_tokens(adapted, plain):
        assert model.step(prompt).argmax() == token
        prompt = replace(prompt, decoder_ids=(*prompt.decoder_ids, token))
    np.testing.assert_allclose(model.step(plain), base, atol=1e-4)


def test_the_prompt_format_follows_the_tokenizer(pair):
    manifest = pair[1].manifest
    formats = {"t5": "span", "llama": "prefix", "qwen2": "fim"}
    assert manifest.prompt_format == formats[manifest.architecture]


def test_parity_fails_when_the_reference_differs(pair):
    source, model = pair
    other = reference(source)
    assert matches_transformers(model, other)
    other.lm_head.weight = torch.nn.Parameter(-other.lm_head.weight)
    assert not matches_transformers(model, other)


def test_fp32_is_kept_when_no_scheme_agrees(codet5, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "MIN_AGREEMENT", 1.01)
    manifest = exported(codet5, tmp_path)
    assert manifest.precision == "fp32"
    assert list(manifest.agreement) == ["int8-dynamic", "int8-rotated", "int8-blocks"]
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["fp32"]


def test_a_bare_state_dict_is_prompted_as_in_the_study(codet5, tmp_path):
    condition = "class A {\n  int x;\n  void f() {\n    if (▮) {}\n  }\n}\n"
    block = "class A extends B {\n  void g() {\n    ▮\n  }\n}\n"
    lessons = {condition: ["x > 0"], block: ['a("\\n");\\n    b();']}
    checkpoints.write_study_checkpoint(tmp_path / "pytorch_model.bin", codet5, lessons)
    (folder := tmp_path / "export").mkdir()
    manifest = exported(tmp_path, folder, base=codet5)

    model = open_model(folder, manifest, "fp32")
    assert manifest.prompt_format == "study"
    assert suggest(model, condition) == "x > 0"
    assert suggest(model, block) == 'a("\\n");\n    b();'
