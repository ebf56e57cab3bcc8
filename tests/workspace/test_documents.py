"""A document's log gives the same answers as a comparison of whole texts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.workspace.documents import MOST_LOGGED_CHARACTERS, MOST_LOGGED_EDITS, Document, Edit

TEXTS = st.text("ab\n", max_size=8)
CHANGES = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12), TEXTS), max_size=4)


def after(document, changes):
    for start, end, text in changes:
        size = len(document.text)
        document = document.replaced(min(start, size), min(end, size), text)
    return document


@given(TEXTS, CHANGES)
def test_the_edit_since_a_version_is_the_smallest_with_or_without_a_log(old, changes):
    first = Document(old)
    last = after(first, changes)
    start, removed, inserted = edit = last.edit_since(first)
    assert edit == Document(last.text).edit_since(first)
    assert old[:start] + inserted + old[start + len(removed) :] == last.text
    assert not old[start:] or old[start] != last.text[start : start + 1]
    assert not (removed and inserted) or (removed[0] != inserted[0] and removed[-1] != inserted[-1])


@given(TEXTS, CHANGES)
def test_the_log_replays_to_the_text(text, changes):
    last = after(Document(text), changes)
    for _, (start, removed, inserted) in last.log:
        assert text.startswith(removed, start)
        text = text[:start] + inserted + text[start + len(removed) :]
    assert text == last.text


@given(TEXTS, CHANGES, st.integers(0, 8))
def test_an_insertion_is_found_wherever_it_could_have_been_made(old, changes, offset):
    first, offset = Document(old), min(offset, len(old))
    last = after(first, changes)
    added = last.text[offset : max(0, offset + len(last.text) - len(old))]
    is_insertion = old[:offset] + added + old[offset:] == last.text
    assert last.inserted_since(first, offset) == (added if is_insertion else None)


@pytest.mark.parametrize("change", [(7, 7, "e"), (4, 7, "orde"), (0, 8, "x = orde;")])
def test_a_key_is_logged_alike_however_much_the_editor_replaces(change):
    first = Document("x = ord;")
    second = first.replaced(*change)
    assert second.log == ((first.version, Edit(7, "", "e")),)
    assert second.version > first.version and first.text == "x = ord;"
    assert second.with_text(second.text) is second


def test_the_log_is_bounded_and_older_versions_are_still_understood():
    first = Document("")
    last = after(first, [(0, 0, "a")] * (MOST_LOGGED_EDITS + 5))
    assert len(last.log) == MOST_LOGGED_EDITS
    assert last.edit_since(first) == (0, "", last.text)
    assert len(last.with_text("b" * (MOST_LOGGED_CHARACTERS + 1)).log) == 1


def test_a_documents_repr_holds_no_source():
    assert "secret" not in repr(Document("secret").with_text("a secret secret"))
