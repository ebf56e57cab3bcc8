"""A left-to-right model's candidates, reordered by the code after the cursor."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.cancellation import Cancelled, never_cancelled
from jdrift.completion.completer import Completer
from jdrift.completion.config import DECODING
from jdrift.completion.request import Ablation, Request
from jdrift.completion.rescoring import posterior_nlls
from jdrift.inference.suffix_scores import suffix_nlls
from jdrift.java.sites import find_site
from jdrift.models.formats.base import Infill
from support.graphs import in_precision, prompt_for
from support.odds import OddsModel
from support.scripted import CURSOR, VOCABULARY, in_a_method

SOURCE = in_a_method("start();\nUnknown it = ▮\nit.close();")


class Reader(OddsModel):
    """What follows is as many nats less likely as `misfits` gives for the text before it."""

    def __init__(self, odds, misfits):
        super().__init__({f"Unknown it = {text}\n": one for text, one in odds.items()})
        self.misfits, self.read = misfits, []

    def scores(self, prompt, keep, check_cancelled=None):
        self.read.append(text := VOCABULARY.spell(prompt.decoder_ids).decode())
        logits = super().scores(prompt, keep)
        # The first token's logit is 100, so a rival above that costs it about the difference.
        logits[0, 0] = 100 + sum(nll for one, nll in self.misfits.items() if one in text)
        return logits


def choices(model, source=SOURCE, automatic=False):
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR), automatic)
    completer = Completer.local(model, [Ablation.CONTEXT, Ablation.CACHE])
    return [one.text for one in completer.complete(request).choices]


@pytest.mark.parametrize(
    ("misfits", "expected"),
    [
        ({}, ["a();", "b();"]),
        ({"a();": 5}, ["b();", "a();"]),
        ({"b();": 2}, ["a();", "b();"]),
        # Other lines are still to be written, so the code below fits both badly.
        ({"a();": 40, "b();": 40}, ["a();", "b();"]),
    ],
)
def test_the_code_below_reorders_a_manual_triggers_choices(misfits, expected):
    model = Reader({"a();": 0.6, "b();": 0.4}, misfits)
    assert choices(model) == expected
    assert len(model.read) == 2
    assert all("();\n        it.close();" in one for one in model.read)


def test_nothing_is_rescored_where_it_cannot_pay():
    model = Reader({"a();": 0.6, "b();": 0.4}, {})
    choices(model, automatic=True)
    assert choices(model, SOURCE.partition(CURSOR)[0] + CURSOR + "\n") == ["a();", "b();"]
    assert choices(alone := Reader({"a();": 1}, {})) == ["a();"]
    assert model.read == alone.read == []


def test_a_model_that_sees_the_code_below_is_given_no_suffix(tiny_codet5):
    assert tiny_codet5.format.suffix(find_site(*SOURCE.split(CURSOR)), 24) == ""


NLLS = st.floats(0, 200)


@given(st.lists(st.tuples(NLLS, NLLS), min_size=2, max_size=8))
def test_the_total_probability_is_kept_and_a_bad_fit_has_a_bounded_cost(pairs):
    nlls, fits = map(np.array, zip(*pairs, strict=True))
    new = np.array(posterior_nlls(nlls, fits))
    assert np.logaddexp.reduce(-new) == pytest.approx(np.logaddexp.reduce(-nlls), abs=1e-9)
    assert np.ptp(new - nlls) <= math.log1p(math.exp(DECODING.distant_suffix_nll)) + 1e-9


@pytest.mark.parametrize(
    ("before", "text", "after", "suffix"),
    [
        ("x = si", "ze();", "\n  f();\n", "\n  f();"),
        ("f(", "g()", ");\n", ");"),
        ("", "f();", "\n  /** Big. */\n  g();", "\n  g();"),
        ("s = ", '"é"', ' + "ü";', ' + "ü";'),
    ],
)
def test_an_infill_spells_the_file(before, text, after, suffix):
    format_, site = Reader({}, {}).format, find_site(f"{{\n  {before}", after)
    query = format_.query(site)
    assert format_.suffix(site, 24) == suffix
    infill = format_.infill(query, text, suffix)
    spelt = VOCABULARY.spell([*query.prompt.decoder_ids, *infill.text, *infill.suffix])
    assert spelt.decode() == site.before + text + suffix
    lengths = [len(VOCABULARY.spell(infill.suffix[start:])) for start in (0, 1)]
    assert lengths[0] >= len(suffix.encode()) > lengths[1]


@pytest.fixture(scope="module")
def model(llama, tmp_path_factory):
    return in_precision(llama, tmp_path_factory.mktemp("suffix"), "fp32")


INFILLS = [Infill((9, 8), (5, 6, 7)), Infill((), (5, 6, 7)), Infill((9, 8, 4), (5,))]


def test_one_pass_gives_what_single_steps_do(model):
    prompt, size = prompt_for(model, 40), len(model.vocabulary.spellings)

    def nll(before, token):
        logits = model.step(prompt.followed_by(before))[0, :size]
        return np.logaddexp.reduce(logits) - logits[token]

    expected = [
        sum(nll(text + suffix[:at], token) for at, token in enumerate(suffix))
        for text, suffix in INFILLS
    ]
    assert suffix_nlls(model, prompt, INFILLS, never_cancelled) == pytest.approx(expected, abs=1e-3)


def test_the_prompt_is_not_prefilled_again_even_after_a_cancellation(model):
    prompt = replace(prompt_for(model, 400), chunks=(30, 50))
    model.forget()
    expected = model.scores(prompt.followed_by([3]), 1)
    start = model.weights.runs

    def cancel_the_third():
        if model.weights.runs == start + 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        suffix_nlls(model, prompt, INFILLS, cancel_the_third)
    np.testing.assert_allclose(model.scores(prompt.followed_by([3]), 1), expected, atol=1e-4)
    assert model.weights.runs == start + 3
