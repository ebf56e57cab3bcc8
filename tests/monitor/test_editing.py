import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.monitor.authorship import Authorship
from jdrift.monitor.edits import edit_between
from jdrift.monitor.offers import Accepted, Offer
from jdrift.monitor.shadow import new_gaps
from jdrift.monitor.signals import Labels, Use

HEAD, TAIL = (
    "class A {\n  void f() {\n    old.call(a, b);\n    more.call(c, d);\n    ",
    "\n  }\n}\n",
)
LINE = "orders.remove(id, 1);"


@given(st.text("ab\n", max_size=8), st.text("ab\n", max_size=8))
def test_an_edit_turns_one_text_into_the_other(old, new):
    start, removed, inserted = edit_between(old, new)
    assert old[:start] + inserted + old[start + len(removed) :] == new
    assert not (removed and inserted) or (removed[0] != inserted[0] and removed[-1] != inserted[-1])


@pytest.mark.parametrize(
    ("steps", "uses"),
    [
        ([LINE], [Use.ACCEPTED]),
        (["o", "r", LINE[2:]], [Use.ACCEPTED]),
        (["orders", ".remove"], [Use.PARTLY_ACCEPTED] * 2),
        (["orders.clear();"], [Use.ACCEPTED]),
        (list(LINE), []),
        (["x", LINE], []),
        (["other();"], []),
        ([*"orders.clear", "();"], [Use.ACCEPTED]),
        ([*"orders.clear", "()", ";"], []),
    ],
)
def test_what_became_of_a_suggestion(steps, uses):
    offer, typed, seen = Offer(Labels(), HEAD + TAIL, len(HEAD), [LINE, "orders.clear();"]), "", []
    for step in steps:
        typed += step
        seen += filter(None, offer.follow(HEAD + typed + TAIL)[:1] if offer.choices else ())
    assert seen == uses


def test_a_suggestion_is_kept_through_formatting_but_not_by_an_older_copy():
    text = HEAD + "old.call(a, b);" + TAIL
    accepted = Accepted.at(text, range(len(HEAD) + 4, len(text) - len(TAIL)))
    assert accepted.is_still_in(text.replace(", ", ",\n")) and not accepted.is_still_in(HEAD + TAIL)


def keys(text, head=HEAD):
    return [head + text[:end] + TAIL for end in range(1, len(text) + 1)]


@pytest.mark.parametrize(
    ("versions", "is_scored"),
    [
        pytest.param(keys(LINE), True, id="typed"),
        pytest.param(keys(LINE + "\n    "), True, id="typed, and then Enter"),
        pytest.param([*keys(LINE), (HEAD + LINE + TAIL).replace("  ", "\t").replace(", ", ",")], True, id="then formatted"),
        pytest.param([HEAD + LINE + TAIL], False, id="pasted"),
        pytest.param([(HEAD + TAIL).replace("call(a, b)", "call(a, bb)")], False, id="one key in old code"),
        pytest.param([(HEAD + LINE + TAIL).replace("class A", "class Other").replace("old", "renamed")], False, id="another branch"),
    ],
)  # fmt: skip
def test_only_what_the_user_typed_is_scored(versions, is_scored):
    authorship, text = Authorship(), HEAD + TAIL
    for version in versions:
        authorship.note_edit(text, text := version)
    gaps = new_gaps(None, text, lambda start, end: authorship.has_typed(text, start, end))
    assert [text[: gap.end].endswith("1);") for gap in gaps] == [True] * is_scored


def test_a_line_that_we_helped_with_is_never_scored():
    authorship, text = Authorship(), HEAD + "orders" + TAIL
    authorship.note_suggestion(text, range(len(HEAD), len(HEAD) + 6))
    for version in keys(LINE[6:], HEAD + "orders"):
        authorship.note_edit(text, text := version)
    assert not authorship.has_typed(text, len(HEAD) + 6, len(HEAD + LINE))
