"""Which passages of the project a left-to-right prompt is given."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.lexicon import Lexicon
from jdrift.index.project_index import ProjectIndex
from jdrift.index.windows import Windows
from jdrift.java.lexer import spaced_words, words
from jdrift.workspace.documents import Document
from support.scripted import CURSOR, VOCABULARY, ScriptedModel, write_files

# The tests' tokenizer needs about twice as many tokens as a real one.
BUDGET = 1500


def method(name, *lines):
    return f"    void {name}() {{\n" + "".join(f"        {line}\n" for line in lines) + "    }\n\n"


def filler(stem, count=12):
    return "".join(method(f"{stem}{n}", *[f"{stem}{n}.run({n});"] * 5) for n in range(count))


def java(name, *methods):
    return f"package app;\n\nimport a.Imported;\n\nclass {name} {{\n{''.join(methods)}}}\n"


PAYING = method("pay", "ledger.open(account);", "ledger.post(amount);")
ASKING = java("Asking", filler("own", 30), method("refund", "ledger.open(account);", CURSOR))
PROJECT = {
    "Pay.java": java("Pay", filler("a"), PAYING, filler("b")),
    "Other.java": java("Other", filler("c")),
}


def indexed(root, files):
    index = ProjectIndex(write_files(root, files))
    index.refresh()
    return index


def query_at(index, source, name="Asking.java"):
    model = ScriptedModel([])
    model.manifest = model.manifest.model_copy(update={"context_tokens": BUDGET})
    text, cursor = source.replace(CURSOR, ""), source.index(CURSOR)
    query = Completer.local(model).query(
        Request(text, cursor, path=index.root / name, project=index)
    )
    assert len(query.prompt.decoder_ids) <= BUDGET
    chunks = query.prompt.split()[0]
    assert set(query.windows) <= set(chunks) and len(chunks) == len(set(chunks))
    return query


def windows_at(index, source, name="Asking.java"):
    return [VOCABULARY.spell(one).decode() for one in query_at(index, source, name).windows]


def cut(text):
    spaced, lexicon = spaced_words(text), Lexicon()
    windows, code = Windows.of(*spaced), lexicon.encode_words(*spaced)
    return [windows.text(number, code, lexicon) for number in range(len(windows))]


def test_windows_keep_the_layout_and_end_between_methods():
    text = java("A", filler("a"))
    windows = cut(text.replace("void a3", "void /* A comment. */ a3"))
    assert "".join(windows).strip() == text[text.index("class") :].strip()
    assert len(windows) > 3 and all(one.startswith("\n\n    void") for one in windows[1:])


@given(st.lists(st.sampled_from(["\n", "\n\n\t", "a = b;", "} ", "f(x, " * 70, '"s" ', "// c\n"])))
def test_windows_of_any_text_hold_each_word_once(parts):
    windows = cut(text := "".join(parts))
    assert words("".join(windows)) == words(text)
    assert all(len(words(one)) <= 110 for one in windows)


def test_the_start_of_a_line_gets_the_window_like_the_lines_above(tmp_path):
    best, *_ = windows_at(indexed(tmp_path, PROJECT), ASKING)
    assert PAYING.rstrip() in best


@pytest.mark.parametrize("is_below", [False, True])
def test_a_far_part_of_this_file_is_found_too(tmp_path, is_below):
    methods = [PAYING, filler("own", 30), method("refund", "ledger.open(account);", CURSOR)]
    source = java("Asking", *methods[:: -1 if is_below else 1])
    assert "ledger.post(amount);" in windows_at(indexed(tmp_path, {}), source)[0]


def test_windows_are_known_when_a_line_is_finished_and_stay_while_the_next_is_typed(tmp_path):
    index = indexed(tmp_path, PROJECT)
    expected = windows_at(index, ASKING)
    assert windows_at(index, ASKING.replace(f"\n        {CURSOR}", CURSOR)) == expected
    for typed in ("c", "c3.", "c3.run("):
        assert windows_at(index, ASKING.replace(CURSOR, typed + CURSOR)) == expected


def test_a_new_file_gets_the_start_of_the_most_similar_one(tmp_path):
    files = {
        f"{name}.java": java(name, filler(name, 50)) for name in ("Al", "TaxController", "Zed")
    }
    source = f"package app;\n\n{CURSOR}"
    text = "".join(windows_at(indexed(tmp_path, files), source, "OrderController.java"))
    assert "class TaxController {" in text and "Zed" not in text and "Imported" not in text


@pytest.mark.parametrize("is_saved", [False, True])
def test_the_last_edit_in_another_file_comes_first(tmp_path, is_saved):
    index, path = indexed(tmp_path, PROJECT), tmp_path / "Other.java"
    edited = PROJECT["Other.java"].replace("c7.run(7);", "justTyped();", 1)
    # An import far from the statement must not hide the edit.
    index.edit(path, edited := edited.replace("import", "import b.More;\nimport"))
    if is_saved:
        path.write_text(edited)
        index.refresh(path)
        index.edit(path, None)
    first, second, *_ = windows_at(index, ASKING)
    assert "justTyped();" in first and "ledger.post(amount);" in second

    index.edit(path, PROJECT["Other.java"])
    assert "c7" not in str(windows_at(index, ASKING))


def test_a_change_on_disk_or_of_layout_is_no_edit(tmp_path):
    index = indexed(tmp_path, PROJECT)
    write_files(tmp_path, {"Other.java": java("Other", filler("pulled"))})
    index.refresh()
    index.edit(tmp_path / "Pay.java", PROJECT["Pay.java"].replace("b9.run", "// why\n b9\n.run"))
    assert not index.around(tmp_path / "Asking.java")[0].edited


def test_opening_a_file_before_its_change_on_disk_is_seen_is_no_edit(tmp_path):
    index = indexed(tmp_path, PROJECT)
    index.edit(tmp_path / "Other.java", Document(java("Other", filler("pulled"))))
    assert not index.around(tmp_path / "Asking.java")[0].edited


def test_no_credential_and_no_ignored_file_is_in_a_window(tmp_path):
    secret = PAYING.replace("ledger.post(amount);", 'String password = "swordfish";')
    index = indexed(tmp_path, PROJECT | {"Pay.java": java("Pay", secret)})
    index.edit(tmp_path / "Pay.java", java("Pay", secret, method("justTyped")))
    text = str(windows_at(index, ASKING))
    assert 'String password = "";' in text and "swordfish" not in text

    (tmp_path / ".ignore").write_text("Pay.java")
    index.refresh()
    text = str(windows_at(index, ASKING))
    assert "password" not in text and "justTyped" not in text
