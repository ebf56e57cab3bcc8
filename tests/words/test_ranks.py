"""The baseline, and models of plain text."""

from pathlib import Path

from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore
from jdrift_eval.words.ngram import Background, NgramGuesser
from jdrift_eval.words.served import served_guesser
from jdrift_training.nlm.projects import ProjectFile


def file(text):
    return ProjectFile(Path("app/A.java"), text)


def ranks(guesser, text):
    return [guess.rank for [guess] in guesser.guess(file(text), 99)]


def test_the_baseline_knows_only_what_came_before():
    background = Background([file("int a = b ; int a = b ;")])
    text = "p q r p q r int a"
    assert ranks(NgramGuesser(background, learns=False), text)[:6] == [0] * 6
    assert ranks(NgramGuesser(background, learns=False), text)[-1] == 1
    assert ranks(learner := NgramGuesser(background), text)[:6] == [0, 0, 0, 0, 1, 1]
    assert ranks(learner, "p q")[1] == 1
    assert ranks(NgramGuesser(background, [file("p q")]), "p q")[1] == 1


def test_a_transformer_is_ranked_on_whole_tokens(real_home):
    guesser = served_guesser(load_model(ModelStore(real_home).find(FALLBACK_MODEL), Device.CPU))
    text = "import java.util.ArrayList;\nimport java.util.Zqxjkv;\n"
    guesses = [guess for [guess] in guesser.guess(file(text), 99)]
    assert [guess.rank for guess in guesses[7:13]] == [1, 1, 1, 1, 1, 0]
    assert guesses[12].bits > 20 > 2 > guesses[11].bits


def test_a_t5_has_ranks_and_no_entropy(tiny_codet5):
    [[guess]] = served_guesser(tiny_codet5).guess(file("class A {}"), 1)
    assert guess.bits is None
