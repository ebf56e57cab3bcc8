import pytest

from jdrift.monitor.authorship import Authorship
from jdrift.monitor.offers import Accepted, Offer, Versions
from jdrift.monitor.signals import Labels, Use
from jdrift.scoring.places import places_in
from jdrift.workspace.documents import Document

HEAD, TAIL = (
    "class A {\n  void f() {\n    old.call(a, b);\n    more.call(c, d);\n    ",
    "\n  }\n}\n",
)
LINE = "orders.remove(id, 1);"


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
    offer, typed, seen = (
        Offer(Labels(), Document(HEAD + TAIL), len(HEAD), [LINE, "orders.clear();"]),
        "",
        [],
    )
    for step in steps:
        typed += step
        seen += filter(
            None,
            offer.follow(offer.document.with_text(HEAD + typed + TAIL))[:1]
            if offer.choices
            else (),
        )
    assert seen == uses


@pytest.mark.parametrize("text", [";", "()", "n"])
def test_a_suggestion_as_short_as_a_key_can_be_accepted(text):
    offer = Offer(Labels(), Document(HEAD + TAIL), len(HEAD), [text])
    assert offer.follow(offer.document.with_text(HEAD + text + TAIL))[0] == Use.ACCEPTED


@pytest.mark.parametrize(
    ("texts", "is_redo"),
    [
        pytest.param(["", "f();", "", "f();"], True, id="accepted, undone and redone"),
        pytest.param(["", "f", "f(", "f();", "", "f();"], True, id="typed, undone and redone"),
        pytest.param(["", "f();", "", "g();"], False, id="undone, and another accepted"),
        pytest.param(["f();", "", "f();"], False, id="deleted, and accepted anew"),
    ],
)
def test_a_redo_is_told_from_an_acceptance(texts, is_redo):
    assert list(map(Versions().is_redo, texts))[-1] == is_redo


def test_a_suggestion_is_kept_through_formatting_but_not_by_an_older_copy():
    text = HEAD + "old.call(a, b);" + TAIL
    accepted = Accepted.at(text, range(len(HEAD) + 4, len(text) - len(TAIL)))
    assert accepted.is_still_in(text.replace(", ", ",\n")) and not accepted.is_still_in(HEAD + TAIL)


def edit(old, new):
    return (document := Document(old)), document.with_text(new)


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
        authorship.note_edit(*edit(text, text := version))
    assert [code.endswith("1);") for code in written(authorship, text)] == [True] * is_scored


def written(authorship, text):
    places = places_in(text, [])
    return [text[start:end] for start, end, *_ in places if authorship.has_typed(text, start, end)]


@pytest.mark.parametrize("code", [LINE, f"if (a) {{\n      {LINE}\n      {LINE.upper()}\n    }}"])
@pytest.mark.parametrize("typed", [0, 3])
def test_the_same_is_scored_whether_it_was_typed_or_accepted(code, typed):
    by_hand, helped, text = Authorship(), Authorship(), HEAD + TAIL
    for number, version in enumerate(keys(code)):
        by_hand.note_edit(*edit(text, version))
        if number < typed:
            helped.note_edit(*edit(text, version))
        text = version
    helped.note_edit(*edit(HEAD + code[:typed] + TAIL, text), is_suggestion=True)
    assert written(helped, text) == written(by_hand, text) != []
