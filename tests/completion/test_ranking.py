"""Candidates in, choices out."""

import pytest

from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.ranking import rank_automatic, rank_manual

PREFIXES = (
    Prefix("name", 0.1),
    Prefix("name.trim()", 0.7, ("a.B",)),
    Prefix("name.trim().length()", 2),
)


@pytest.mark.parametrize(
    ("candidates", "shown"),
    [
        ([], []),
        ([("b;", 2), ("a;", 1)], ["a;", "b;"]),
        ([("a;", 1), ("b;", 1.1), ("c;", 1.2), ("d;", 1.3)], ["a;", "b;", "c;"]),
        ([("a;", 1), ("far;", 4.1)], ["a;"]),
        ([("f(a, b);", 1), ("f(a,b);", 1.5)], ["f(a, b);"]),
        ([("doubted;", 1, True, (), 1), ("sound;", 3)], ["sound;", "doubted;"]),
        ([("", 1), ("a;", 2)], ["a;"]),
        ([("", 1), ("a;", 3)], []),
    ],
)
def test_a_manual_trigger(candidates, shown):
    assert [one.text for one in rank_manual([Candidate(*facts) for facts in candidates])] == shown


@pytest.mark.parametrize(
    ("candidate", "threshold", "shown"),
    [
        (Candidate("all;", 1), 0.35, [("all;", ())]),
        (Candidate("all;", 1), 0.4, []),
        (Candidate("all;", 3, prefixes=PREFIXES), 0.35, [("name.trim()", ("a.B",))]),
        (Candidate("all;", 3, prefixes=PREFIXES), 0.8, [("name", ())]),
        (Candidate("all;", 0, doubts=1, prefixes=PREFIXES[:1]), 0.35, [("name", ())]),
        (Candidate("all", 0, is_finished=False, prefixes=PREFIXES[:1]), 0.35, [("name", ())]),
        (Candidate("", 0), 0.35, []),
    ],
)
def test_an_automatic_request(candidate, threshold, shown):
    assert [(one.text, one.imports) for one in rank_automatic([candidate], threshold)] == shown
