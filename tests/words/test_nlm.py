"""A tiny GRU, from its training to the editor and the benchmarks."""

import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
import torch

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import open_model
from jdrift.models.prompt import Prompt
from jdrift.models.spaced import spaced
from jdrift.models.store import ModelStore
from jdrift.models.vocabulary import Vocabulary
from jdrift_eval.words.adapting import TorchReader, dynamic_guesser
from jdrift_eval.words.marked import MarkedGuesser
from jdrift_eval.words.served import served_guesser
from jdrift_training.finetune.job import Recipe
from jdrift_training.nlm.job import nlm_job
from jdrift_training.nlm.pieces import learn_tokenizer
from jdrift_training.nlm.projects import Project, ProjectFile
from jdrift_training.pretrained import load_checkpoint
from support import java
from support.editor import editor_on
from support.process import in_process, jdrift, refusal

HABIT = "    void stop() {\n        if (running) {\n            engine.shutDownNow(true);\n        }\n    }\n"
TRAINING = ["--features", 48, "--size", 300, "--epochs", 120, "--learning-rate", 0.02]


def quiet(message):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Its folder, the project that it learnt, and a home in which it serves."""
    root = tmp_path_factory.mktemp("nlm")
    project = java.write_project(root / "shop", 17, files=24, methods=2, also=[HABIT])
    in_process("train", "nlm", project, "--out", root / "gru", *TRAINING)
    assert "--share" in refusal(root / "home", "model", "use", root / "gru")
    jdrift(root / "home", "model", "use", root / "gru", "--share")
    return root / "gru", project, root / "home"


@pytest.fixture(scope="module")
def exact(trained):
    [stored], _ = ModelStore(trained[2]).scan()
    return open_model(stored.folder, stored.manifest, "fp32")


@pytest.fixture
def stranger(tmp_path):
    habit = HABIT.replace("engine.shutDownNow", "zebra.quaffQuickly")
    return java.write_project(tmp_path / "zoo", 17, files=8, methods=1, also=[habit] * 3)


def test_no_piece_spans_two_words_and_only_bpe_spells_anything():
    counts = Counter({"getName": 50, "setName": 50, "(": 90, '"a b"': 40, "HTTPClient": 9})
    for cut, pieces in (("tokens", 1), ("subtokens", 2), ("bpe", 1)):
        vocabulary = Vocabulary(learn_tokenizer(counts, cut, 300))
        spell = lambda text, own=vocabulary: [own.spellings[t] for t in own.encode(text)]  # noqa: E731
        assert len(spell("getName ")) == pieces
        assert spell('getName ( "a b" ') == [*spell("getName "), b"( ", *spell('"a b" ')]
        assert (b"".join(spell("größe ")) == "größe ".encode()) == (cut == "bpe")


def test_layout_comments_and_long_literals_are_not_read():
    assert spaced('f(/* x */"a b",\n"a secret that is long");') == 'f ( "a b" , "" ) ; '


def test_the_graph_scores_as_torch_does_and_rewinds(trained, exact):
    model, ids = load_checkpoint(str(trained[0]), None, quiet).model, [*range(20, 220)]
    expected = model(torch.tensor([ids])).logits[0].numpy()
    for length in (200, 1, 150, 151):
        logits = exact.scores(Prompt((), tuple(ids[:length])), 1)
        np.testing.assert_allclose(logits[0], expected[length - 1], atol=1e-3)


async def test_it_serves_with_javas_own_spacing(trained):
    source = "class A extends B {\n    void stop() {\n        if (running) {\n            ▮\n        }\n    }\n}\n"
    async with editor_on(trained[2]) as editor:
        for typed in ("eng", "engine", "engine.", "engine.shutD", "engine.shutDownNow("):
            text, *_ = await editor.texts(editor.open(source.replace("▮", typed + "▮")))
            assert (typed + text).removesuffix(";") == "engine.shutDownNow(true)"


def test_the_same_command_does_not_train_again(trained):
    folder, project, _ = trained
    before = (folder / "model.safetensors").stat().st_mtime_ns
    in_process("train", "nlm", project, "--out", folder, *TRAINING)
    assert (folder / "model.safetensors").stat().st_mtime_ns == before


def test_too_little_code_is_refused(tmp_path):
    small = java.write_project(tmp_path / "small", 8, files=1)
    with pytest.raises(JdriftError, match="too little Java"):
        nlm_job([small], "bpe", 300, 16, Recipe(learning_rate=1, batch_size=1), quiet)


def test_the_search_ranks_as_trying_every_word_would():
    tokenizer = learn_tokenizer(Counter({"a": 9, "b": 9, "ab": 9, "}": 9}), "bpe", 2)
    vocabulary = Vocabulary(tokenizer)
    pieces = [index for index, text in enumerate(vocabulary.spellings) if set(text) <= set(b"ab ")]
    probs = np.zeros(len(vocabulary.spellings), np.float32)
    [end] = vocabulary.encode(" ")
    letters = [one for one in pieces if len(vocabulary.spellings[one]) == 1 and one != end]
    ends = [
        one
        for one in pieces
        if len(vocabulary.spellings[one]) == 2 and vocabulary.spellings[one].endswith(b" ")
    ]
    weights = np.array([0.23, 0.17, 0.41, 0.19][: len(letters + ends)])
    probs[letters + ends] = weights / weights.sum()

    class Memoryless:
        def begin(self, pieces):
            pass

        def chunk(self, start, end):
            return np.tile(probs, (end - start, 1))

        def after(self, start, prefixes):
            return np.tile(probs, (len(prefixes), 1))

    every = {
        b"".join(vocabulary.spellings[one] for one in path).decode().strip(): math.prod(
            probs[list(path)]
        )
        for length in range(5)
        for begun in itertools.product(letters, repeat=length)
        for path in ((*begun, last) for last in ends)
    }
    ranked = sorted(every, key=every.get, reverse=True)
    untied = [word for word in ranked[:14] if sum(np.isclose(every[word], [*every.values()])) == 1]
    guesses = MarkedGuesser(Memoryless(), vocabulary).guess(ProjectFile(None, " ".join(untied)), 99)
    expected = [rank if (rank := ranked.index(word) + 1) <= 10 else 0 for word in untied]
    assert len(untied) > 4
    assert [guess[0].rank for guess in guesses] == expected


def test_torch_and_onnx_judge_alike_and_adapting_never_sees_ahead(trained, exact, stranger):
    file = Project("", stranger).files()[0]
    frozen = MarkedGuesser(
        TorchReader(load_checkpoint(str(trained[0]), None, quiet).model), exact.vocabulary
    )
    served, still, adapting = (
        [guess[0] for guess in one.guess(file, 150)]
        for one in (served_guesser(exact), frozen, dynamic_guesser(str(trained[0])))
    )
    assert [one.rank for one in served] == [one.rank for one in still]
    np.testing.assert_allclose([one.bits for one in served], [one.bits for one in still], atol=0.01)
    assert adapting[:3] == still[:3]
    assert adapting[-50:] != still[-50:]


def test_a_new_projects_habits_are_learnt_by_the_cache_and_by_adapting(
    trained, stranger, monkeypatch
):
    monkeypatch.setenv("JDRIFT_HOME", str(trained[2]))
    command = ["bench", stranger, "--model", trained[0], "--metric", "mrr"]
    rows = json.loads(in_process(*command, "--json"))
    own = {(r["scenario"], r["cache"]): r for r in rows if r["model"] == str(trained[0])}
    assert len({row["n"] for row in rows}) == 1
    assert all(0.1 < row["mrr"] < 1 for row in rows)
    assert own["static", True]["identifier_mrr"] > own["static", False]["identifier_mrr"]
    for scenario in ("dynamic", "maintenance"):
        assert own[scenario, False]["entropy"] < own["static", False]["entropy"]
    assert "nested-cache n-gram" in in_process(*command)
    assert "has no scenario token" in refusal(trained[2], *command, "--scenario", "token")


def test_a_fix_that_restores_a_habit_is_less_surprising(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(trained[2]))
    repository = java.write_project(tmp_path / "app", 17, files=2, also=[HABIT])
    file = repository / "src/main/java/app/C0.java"
    right = file.read_text("utf-8")
    wrong = right.replace("shutDownNow(true)", "shutDownNow(zq)")
    for text, message in (
        (right, "Begin"),
        (wrong, "Add a prefix"),
        (right, "Fix the shutdown"),
        (right.replace("Caf", "Tea"), "Fix a comment"),
        (wrong.replace("running", "idle"), "Fix two lines"),
    ):
        file.write_text(text, "utf-8")
        java.commit_all(repository, message)
    [own] = json.loads(in_process("bench", repository, "--metric", "bugs", "--json"))
    assert (own["n"], own["buggy_higher"]) == (1, 1)
