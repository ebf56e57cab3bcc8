"""Prompts in pieces: how a file is cut, and what a model keeps of them."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from jdrift.cancellation import Cancelled
from jdrift.inference.kv_chunks import ChunkCache, KVChunk
from jdrift.java.sites import find_site
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats.chunks import file_chunks
from jdrift.models.formats.window import Context
from jdrift.models.prompt import Prompt
from support.graphs import in_precision, prompt_for, reference
from support.scripted import VOCABULARY, ScriptedModel

METHODS = [
    f"    /** Number {n}. */\n    int f{n}() {{\n"
    + f"        total += {n};\n" * (1 + n % 7)
    + "    }\n\n"
    for n in range(60)
]
FILE = f"package a;\n\nclass A {{\n{''.join(METHODS)}}}\n"
CONTEXT = Context(outline=("int total",), similar=("total += fee;",))


@pytest.fixture(scope="module", params=["fp32", "int8-rotated"])
def built(request, llama, tmp_path_factory):
    return in_precision(llama, tmp_path_factory.mktemp("pieces"), request.param)


@pytest.fixture
def model(built):
    built.forget()
    return built


@pytest.fixture
def parts(model):
    ids = prompt_for(model, 300).decoder_ids
    return ids[:30], ids[30:170], ids[170:200], ids[200:210]


def joined(*parts):
    return Prompt((), tuple(chain(*parts)), chunks=tuple(map(len, parts[:-1])))


def assert_alike(logits, expected, share=0.04):
    """Up to the rounding of keys and values to 8 bits."""
    assert np.linalg.norm(logits - expected) < share * np.linalg.norm(expected)


def test_a_piece_sees_only_itself_and_the_rest_sees_all(model, llama, parts):
    reader, sink, start = reference(llama), model.vocabulary.encode("\n"), 1
    cache = reader(torch.tensor([sink]), use_cache=True).past_key_values
    for part in parts[:-1]:
        positions = torch.arange(start - 1, start + len(part))[None]
        apart = reader(torch.tensor([(*sink, *part)]), position_ids=positions, use_cache=True)
        for at, layer in enumerate(apart.past_key_values.layers):
            cache.update(layer.keys[:, :, 1:], layer.values[:, :, 1:], at)
        start += len(part)
    expected = reader(torch.tensor([parts[-1]]), cache=cache).logits[0].detach().numpy()
    logits = model.scores(joined(*parts), len(parts[-1]))
    assert_alike(logits, expected, 0.04 if model.precision == "fp32" else 0.1)
    whole = model.scores(replace(joined(*parts), chunks=()), len(parts[-1]))
    assert np.linalg.norm(whole - expected) > 2 * np.linalg.norm(logits - expected)


def test_pieces_are_reused_in_any_order_and_score_as_if_new(model, parts):
    first, second, third, rest = parts
    expected = model.scores(wanted := joined(third, first, second[:90], rest), 1)
    model.forget()
    model.scores(joined(*parts), 1)
    runs = model.weights.runs
    assert_alike(model.scores(wanted, 1), expected)
    assert model.weights.runs == runs + 1


def test_a_piece_that_grows_is_read_from_where_it_ended(model, parts):
    expected = model.scores(joined(*parts), 1)
    model.forget()
    model.prefill_chunk(parts[1][:100], None)
    model.prefill_chunk(parts[0], None)
    assert model.unread(parts[1], None) == 40
    assert_alike(model.scores(joined(*parts), 1), expected)


def test_prompts_with_and_without_pieces_take_turns(model, parts):
    prompts = [joined(*parts), replace(joined(*parts), chunks=()), joined(parts[0], parts[3])]
    expected = [model.forget() or model.scores(prompt, 1) for prompt in prompts]
    for at in (0, 1, 2, 0, 2, 1, 0):
        np.testing.assert_allclose(model.scores(prompts[at], 1), expected[at], atol=1e-4)


def test_a_cancelled_prompt_leaves_its_pieces_and_spoils_nothing(model, parts):
    expected = model.scores(joined(*parts), 1)
    model.forget()

    def cancel():
        if not model.unread(parts[0], None):
            raise Cancelled

    with pytest.raises(Cancelled):
        model.scores(joined(*parts), 1, cancel)
    assert model.unread(parts[1], None) == len(parts[1])
    np.testing.assert_allclose(model.scores(joined(*parts), 1), expected, atol=1e-4)


def test_an_adapter_has_pieces_of_its_own(model, parts):
    chance = np.random.default_rng(0)
    matrices = {
        name: chance.normal(0, 0.1, (width, 2) if name.endswith("A") else (2, width)).astype("f4")
        for name, width in model.lora_widths.items()
    }
    adapter = model.adapters.pin(Adapter.of("", matrices), matrices)
    expected = model.scores(adapted := replace(joined(*parts), adapter=adapter), 1)
    model.forget()
    model.scores(joined(*parts), 1)
    assert model.unread(parts[0], adapter) == len(parts[0])
    np.testing.assert_allclose(model.scores(adapted, 1), expected, atol=1e-4)


def test_the_least_recently_used_piece_is_dropped():
    cache, chunk = ChunkCache(capacity=7), KVChunk.of(np.ones((2, 1, 3, 4), np.float32))
    cache.add((1, 1, 1), None, chunk)
    cache.add((2, 2, 2), None, chunk)
    assert cache.beginning((1, 1, 9), None).length == 2
    cache.add((3, 3, 3), None, chunk)
    assert [bool(cache.beginning((n, n, n), None)) for n in (1, 2, 3)] == [True, False, True]


def test_a_piece_is_not_kept_for_a_short_beginning_that_others_share():
    cache, chunk = ChunkCache(capacity=12), KVChunk.of(np.ones((2, 1, 6, 4), np.float32))
    old, recent, new = ((0, 0, *[n] * 4) for n in (1, 2, 3))
    cache.add(old, None, chunk)
    cache.add(recent, None, chunk)
    assert cache.beginning(new, None).length == 2
    cache.add(new, None, chunk)
    assert [cache.beginning(one, None).length for one in (old, recent, new)] == [2, 6, 6]


def format_for(tokens):
    model = ScriptedModel([])
    model.manifest = model.manifest.model_copy(update={"context_tokens": tokens})
    return model.format


def test_what_is_read_ahead_begins_with_every_piece_of_every_prompt():
    format_ = format_for(768)
    ahead = list(format_.chunks_to_prefill(find_site("", FILE), CONTEXT))
    for cursor in (at for at in range(len(FILE)) if FILE.startswith("total +=", at)):
        prompt = format_.query(find_site(FILE[:cursor], FILE[cursor:]), "", CONTEXT).prompt
        chunks, rest = prompt.split()
        assert all(any(one[: len(chunk)] == chunk for one in ahead) for chunk in chunks)
        assert b"Number" not in VOCABULARY.spell(prompt.decoder_ids) and len(rest) < 200


def test_an_edit_changes_only_the_stretches_near_it():
    edited = FILE.replace("int f9() {", "int f9() {\n        prepare(first, second, third);")
    assert (
        1 <= len({*file_chunks(edited)} - {*file_chunks(FILE)}) <= 3 < len([*file_chunks(FILE)]) / 3
    )


@given(
    st.lists(st.sampled_from(["\n", "\n\n", "\t", "a = b;", "é€ " * 300, "x" * 900]), max_size=20),
    st.sampled_from([32, 768]),
    st.booleans(),
)
def test_any_text_fits_and_ends_at_the_cursor(parts, budget, is_brief):
    text = "".join(parts) + "call(fir"
    assert "".join(file_chunks(text)) == text
    query = format_for(budget).query(find_site(text, ""), "", replace(CONTEXT, is_brief=is_brief))
    chunks, rest = query.prompt.split()
    assert all(chunks) and rest and len(query.prompt.decoder_ids) <= budget
    assert (VOCABULARY.spell(rest) + query.healing_prefixes[0]).endswith(b"call(fir")
