from pathlib import Path

import pytest
from tokenizers import Tokenizer, models

from jdrift.convert.tokenizer import load_tokenizer
from jdrift.java.sites import find_site
from jdrift.models.formats import format_of
from jdrift.models.formats.fim import FIM_TOKENS
from jdrift.models.manifest import Manifest
from jdrift.models.vocabulary import Vocabulary
from support.checkpoints import write_decoder
from support.scripted import CURSOR, java_tokenizer

CODET5_TOKENIZER = Path(__file__).parents[3] / "shared/data/codet5-tokenizer"
VOCABULARY = Vocabulary(java_tokenizer(["<pad>", "<s>", "</s>", "<extra_id_0>", *FIM_TOKENS]))
SOURCE = "/* Licence */\npackage a;\nclass A {\n  void f() {\n    if (new StringBui▮) {}\n  }\n}"


def query(prompt_format, source, budget=512, vocabulary=VOCABULARY):
    manifest = Manifest(
        name="", family="t5", architecture="", prompt_format=prompt_format, context_tokens=budget
    )
    return format_of(manifest, vocabulary).query(find_site(*source.split(CURSOR)))


def spelled(prompt):
    names = {index: name.encode() for name, index in VOCABULARY.controls.items()}
    tokens = prompt.encoder_ids or prompt.decoder_ids
    return b"".join(names.get(token, VOCABULARY.spellings[token]) for token in tokens).decode()


@pytest.mark.parametrize(
    ("prompt_format", "expected"),
    [
        ("prefix", "package a;\nclass A {\n  void f() {\n    if (new"),
        (
            "fim",
            "<|fim_prefix|>package a;\nclass A {\n  void f() {\n    if (new"
            "<|fim_suffix|>) {}\n  }\n}<|fim_middle|>",
        ),
        ("span", "<s>package a;\nclass A {\n  void f() {\n    if (new<extra_id_0>) {}\n  }\n}</s>"),
        ("study", "<s>CONSTRUCT: void f() {\\n    if (new<extra_id_0>) {}\\n  }</s>"),
    ],
)
def test_format(prompt_format, expected):
    asked = query(prompt_format, SOURCE)
    assert spelled(asked.prompt) == expected
    assert b" StringBui" in asked.healing_prefixes


@pytest.mark.parametrize("prompt_format", ["span", "study"])
def test_a_long_file_fits_and_keeps_its_mask(prompt_format):
    lines = "    total += fee;\n" * 2000
    prompt = query(
        prompt_format, "class A { void f() {\n" + lines + "x = ▮\n" + lines + "}}"
    ).prompt
    assert 400 < len(prompt.encoder_ids) <= 512
    assert "x =<extra_id_0>" in spelled(prompt)


def test_the_window_mostly_stays_put_while_typing():
    text = "".join(f"    int value{number} = {number};\n" for number in range(600))
    starts = {
        query("prefix", text[:end] + CURSOR, 768).prompt.decoder_ids[:20]
        for end in range(9000, 9200)
    }
    assert len(starts) <= 2


def test_control_tokens_in_source_are_plain_text(tmp_path):
    vocabulary = Vocabulary(load_tokenizer(write_decoder(tmp_path, "qwen2")))
    text = 'f("<|endoftext|>", "<|fim_middle|>", "🚀 größe")'
    ids = vocabulary.encode(text)
    assert set(FIM_TOKENS) < vocabulary.controls.keys()
    assert b"".join(vocabulary.spellings[token] for token in ids).decode() == text


def test_control_tokens_that_are_also_sentencepiece_pieces():
    chunks = [("<unk>", 0.0), ("</s>", 0.0), *((character, -5.0) for character in "</s>a")]
    tokenizer = Tokenizer(models.Unigram(chunks, unk_id=0))
    tokenizer.add_special_tokens(["<unk>", "</s>"])
    vocabulary = Vocabulary(tokenizer)
    assert b"".join(vocabulary.spellings[t] for t in vocabulary.encode("a</s>a")) == b"a</s>a"


def built_like_codet5s(folder):
    built = java_tokenizer(["<pad>", "<s>", "</s>", "<unk>", "<mask>"])
    built.model.save(str(folder))
    call, before, after = (built.encode(one).ids for one in ("a . b ( x , y ) ;", "int x =", " ;"))
    return call, (1, *before, built.get_vocab_size() + 99, *after, 2)


def codet5s_own(folder):
    for name in ("vocab.json", "merges.txt"):
        (folder / name).write_bytes((CODET5_TOKENIZER / f"codet5-{name}").read_bytes())
    return [69, 263, 324, 261, 619, 269, 677, 262, 274], (1, 474, 619, 273, 32099, 274, 2)


@pytest.mark.parametrize("write", [built_like_codet5s, *[codet5s_own] * CODET5_TOKENIZER.is_dir()])
def test_the_ids_of_a_tokenizer_laid_out_as_codet5s(tmp_path, write):
    """It has only vocab.json and merges.txt. Its 100 sentinels count down from the last id."""
    call_ids, masked_ids = write(tmp_path)
    vocabulary = Vocabulary(load_tokenizer(tmp_path))
    assert vocabulary.encode("a . b ( x , y ) ;") == call_ids
    masked = query("span", "int x =\n    ▮ ;", vocabulary=vocabulary)
    assert masked.prompt.encoder_ids == masked_ids
    assert len(vocabulary.controls) == 105


@pytest.mark.parametrize(("prompt_format", "newline"), [("span", b"\n"), ("study", b"\\n")])
def test_t5_may_repeat_the_whitespace_that_its_mask_swallowed(prompt_format, newline):
    asked = query(prompt_format, "class A { int f() {\n    ▮\n} }")
    assert asked.read_answer(newline + b"    return x;") == "return x;"


def test_the_mask_stays_out_of_the_comment_above():
    assert "// add\n<extra_id_0>" in spelled(query("span", "{\n  // add\n  ▮\n}").prompt)
