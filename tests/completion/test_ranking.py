"""Candidates in, choices out."""

import math

import pytest

from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.derived import Rule
from jdrift.completion.features import options_in
from jdrift.completion.hypothesis import Evidence
from jdrift.completion.ranking import Ranker, shipped_ranker
from jdrift.completion.request import Choice, Option
from jdrift.java.lexer import words
from jdrift.java.sites import find_site

SITE = find_site("class A { int f() { g(); return ", "\n} }")
BY_LOGIT = Ranker({"logit": 1})


def option(text, chance, is_whole=True, has_warnings=False):
    features = {"logit": math.log(chance / (1 - chance))}
    return Option(Choice(text), tuple(words(text)), float(is_whole), has_warnings, features)


def candidate(text, nll, *prefixes, **more):
    parts = tuple(Prefix(one, Evidence(cost, tokens=2)) for one, cost in prefixes)
    return Candidate(text, Evidence(nll, tokens=4), prefixes=parts, **more)


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ([], []),
        ([("b;", 0.2), ("a;", 0.4)], ["a;", "b;"]),
        ([("a;", 0.3), ("b;", 0.2), ("c;", 0.15), ("d;", 0.1)], ["a;", "b;", "c;"]),
        ([("a;", 0.5), ("far;", 0.02)], ["a;"]),
        ([("a", 0.9, False), ("a.b();", 0.1)], ["a.b();"]),
    ],
)
def test_a_manual_trigger(options, shown):
    assert [one.text for one in BY_LOGIT.manual([option(*facts) for facts in options])] == shown


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ([], []),
        ([("everything;", 0.51)], ["everything;"]),
        ([("everything;", 0.49)], []),
        ([("everything;", 0.9, True, True)], []),
        ([("customerName", 0.95, False), ("customerName.trim();", 0.9)], ["customerName.trim();"]),
        ([("customerName", 0.95, False), ("customerName.trim();", 0.55)], ["customerName"]),
        ([("a", 0.95, False), ("a.trim();", 0.6)], ["a.trim();"]),
        ([("a", 0.95, False)], []),
    ],
)
def test_an_automatic_request_shows_what_saves_the_most(options, shown):
    chosen = BY_LOGIT.automatic([option(*facts) for facts in options], 0.5)
    assert [one.text for one in chosen] == shown


def test_texts_that_differ_only_in_layout_are_one_option():
    [only] = options_in([candidate("f(a, b);", 1), candidate("f(a,b);", 2)], SITE)
    assert (only.choice.text, only.features["nll"]) == ("f(a, b);", 1)


def test_an_unfinished_text_is_an_option_only_as_far_as_its_prefixes():
    options = options_in([candidate("name.tr", 1, ("name", 0.1), is_finished=False)], SITE)
    assert [(one.choice.text, one.is_whole) for one in options] == [("name", False)]


def chance_of(text, *candidates):
    options = options_in(candidates, SITE)
    chances = dict(
        zip((one.choice.text for one in options), shipped_ranker().chances(options), strict=True)
    )
    return chances[text]


def test_what_the_shipped_weights_make_of_the_evidence():
    plain = chance_of("total;", candidate("total;", 0.7))
    agreeing, rival = (candidate(text, 0.2, rule=Rule.ACCESSOR) for text in ("total;", "count;"))
    assert chance_of("total;", candidate("total;", 0.05)) > plain
    assert chance_of("total;", candidate("total;", 0.7), agreeing) > plain
    assert chance_of("total;", candidate("total;", 0.7), rival) < plain


def test_a_text_with_doubts_comes_after_a_less_likely_one_without():
    both = [candidate("total;", 0.5, warnings=1), candidate("count;", 1.0)]
    chosen = shipped_ranker().manual(options_in(both, SITE))
    assert [one.text for one in chosen] == ["count;", "total;"]


def test_an_unlikely_text_that_stops_short_gains_nothing_from_the_one_that_goes_on():
    both = [candidate("size();", 0.3, ("size()", 0.1)), candidate("size()", 2.5)]
    assert shipped_ranker().manual(options_in(both, SITE))[0].text == "size();"
