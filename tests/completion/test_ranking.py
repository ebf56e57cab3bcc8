"""Candidates in, choices out."""

import math

import pytest

from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.derived import Rule
from jdrift.completion.features import options_in
from jdrift.completion.hypothesis import Evidence
from jdrift.completion.key_costs import ide_keys
from jdrift.completion.prefixes import prefix_ends
from jdrift.completion.ranking import Ranker, shipped_ranker
from jdrift.completion.request import Choice, Option
from jdrift.java.lexer import words
from jdrift.java.sites import find_site

SITE = find_site("class A { int f() { g(); return ", "\n} }")
BY_LOGIT = Ranker({"logit": 1})


def option(text, chance, is_whole=True, has_warnings=False):
    features = {"logit": math.log(chance / (1 - chance))}
    facts = float(is_whole), has_warnings, features, tuple(ide_keys(text))
    return Option(Choice(text), tuple(words(text)), *facts)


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
        ([("everything;", 0.9, True, True)], []),
        # A lone name saves three keys over the IDE's list, however long it is.
        ([("everything", 0.4, False)], ["everything"]),
        ([("everythingThatThereIs", 0.3, False)], []),
        ([("ab", 0.95, False)], []),
        # A line is worth a lower chance.
        ([("orders.stream().count();", 0.2)], ["orders.stream().count();"]),
        ([("orders.stream().count();", 0.02)], []),
        # A likely beginning brings its line, unless the rest is hopeless.
        ([("customer", 0.9, False), ("customer.getName();", 0.2)], ["customer.getName();"]),
        ([("customer", 0.9, False), ("customer.f(a, b, c);", 0.01)], ["customer"]),
        # A sure, long beginning is taken with one key, where its line would take one for each word.
        ([("a.b().c().d()", 0.95, False), ("a.b().c().d().e();", 0.1)], ["a.b().c().d()"]),
    ],
)
def test_an_automatic_request_shows_what_saves_the_most(options, shown):
    chosen = BY_LOGIT.automatic([option(*facts) for facts in options], 0.5)
    assert [one.text for one in chosen] == shown


def test_a_higher_cut_off_shows_less():
    options = [option("orders.size();", 0.6)]
    shown = [bool(BY_LOGIT.automatic(options, cut_off)) for cut_off in (0.5, 0.7, 0.95, 1)]
    assert shown == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "prefixes"),
    [
        ("<String, Long> byName", ["<String, Long> byName"]),
        ("Map<String, List<Long>> all", ["Map", "Map<String, List<Long>> all"]),
        (".<String>of()", [".<String>of", ".<String>of()"]),
        ("size < limit && ok", ["size", "size < limit", "size < limit && ok"]),
        ("put(name, size);", ["put", "put(name, size)", "put(name, size);"]),
    ],
)
def test_no_prefix_leaves_a_bracket_open(text, prefixes):
    assert [text[:end] for end in prefix_ends(text)] == prefixes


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
