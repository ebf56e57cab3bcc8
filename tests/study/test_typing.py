"""The simulated user: the keys that an IDE leaves, and what a suggestion saves of them."""

import json
import random

import pytest

from jdrift.completion.key_costs import ide_keys
from jdrift_eval.bench.results import Prediction
from jdrift_eval.report.tables import typing_table
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.draft import TypedText
from jdrift_eval.typing.summary import summarise_typing, total_of
from jdrift_eval.typing.typist import agreement, type_again
from support import java
from support.process import in_process
from support.scripted import write_files

BEFORE, AFTER = "import a.Box;\nimport a.Lid;\nclass A {\n    Lid lid;\n    ", "\n}\n"
CODE = 'void f(Box b) {\n        // why\n        if (b.is("x y")) {\n            go();\n        }\n    }'


def typed(code, ask, part=None):
    return total_of(type_again(TypedText(BEFORE, code, AFTER), ask, part).values())


def screens(code=CODE, before=BEFORE, after=AFTER):
    seen, draft = [], TypedText(before, code, after)
    type_again(draft, lambda cursor: seen.append("▮".join(draft.around(cursor))) or "")
    return seen


@pytest.mark.parametrize(
    ("text", "pressed"),
    [
        ("customer.getName();", "cust.getN(;"),
        ("String customerName = a[0];", "Stri customerName = a[0;"),
        ("List<Item> allItems;", "List<Item> allItems;"),
        ("@Autowired\nCustomers customers;", "@Auto\nCust customers;"),
        ("@javax.Nullable String street;", "@java.Null Stri street;"),
        ("yield customer;", "yiel cust;"),
        ("return size > maximum;", "retu size > maxi;"),
        ('log("unknown customer");', 'log("unknown customer;'),
        ('log("unknown cust', 'log("unknown cust'),
        ("if (ready) {\n    start();\n}\n\nstop();", "if (read {\nstar(;\n\nstop(;"),
        ("// starts the engine", "// starts the engine"),
        ("/**\n * Starts it.\n *\n */", "/**\nStarts it.\n"),
    ],
)
def test_the_keys_that_an_ide_leaves(text, pressed):
    assert "".join(one * key for one, key in zip(text, ide_keys(text), strict=True)) == pressed


LINE = "customer.getAddress(kind).validate();"
IDE = len("cust.getA(kind.vali(;")


@pytest.mark.parametrize(
    ("first", "keys", "right", "wrong", "long", "whole"),
    [
        ("", IDE, 0, 0, 0, 0),
        (LINE, 2, 1, 0, 1, 1),
        ("customer.getAddress( kind ).validate();", 2, 1, 0, 1, 1),
        ("customer", IDE - 4 + 2, 1, 0, 0, 0),
        ("customer.getAddress(kind)", 2 + len(".vali(;"), 1, 0, 1, 0),
        # Word by word: `customer`, `.` and `getAddress`. The rest is typed.
        ("customer.getAddress(other);", 1 + 3 + len("(kind.vali(;"), 0, 0, 1, 0),
        ("custom", IDE + 1, 0, 1, 0, 0),
        ("order.cancel();", IDE + 1, 0, 1, 0, 0),
    ],
)
def test_what_the_first_suggestion_saves(first, keys, right, wrong, long, whole):
    total = typed(LINE, lambda cursor: "" if cursor else first)
    assert (total.ide_keys, total.lines, total.keys) == (IDE, 1, keys)
    assert (total.right, total.wrong, total.long_acceptances) == (right, wrong, long)
    assert total.whole_lines == whole


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("/**\n * Starts it.\n * @param b\n */", 2),
        ("if (a) {\n    go();\n} else {\n    b();\n}", 4),
    ],
)
def test_a_line_comes_whole_after_what_enter_wrote_of_it(code, lines):
    total = typed(code, lambda cursor: code[cursor:].partition("\n")[0])
    assert (total.lines, total.whole_lines) == (lines, lines)


def test_a_word_that_the_list_would_finish_next_only_costs_its_reading():
    total = typed(LINE, lambda cursor: "tomer" * (cursor == 3))
    assert (total.keys, total.acceptances) == (IDE + 1, 0)


def test_a_suggestion_that_is_typed_along_is_read_once():
    total = typed("int abd;", lambda cursor: "int abc;"[cursor:] * (cursor < 7))
    assert (total.keys, total.shown - total.repeated) == (len("int abd;") + 1 - 2, 1)


def test_a_suggestion_may_go_on_past_the_typed_lines_and_saves_nothing_there():
    code = "first();\n    second();\n    third();"
    total = typed(code, lambda cursor: code[cursor:], range(13, 22))
    assert (total.ide_keys, total.keys, total.right, total.lines) == (len("seco(;"), 2, 1, 1)


def test_keys_are_counted_by_the_kind_of_site():
    tallies = type_again(TypedText(BEFORE, CODE, AFTER), lambda cursor: "")
    assert all(keys.keys == keys.ide_keys for keys in tallies.values())
    assert (tallies["comment"].keys, tallies["string"].keys) == (len("// why"), len('"x y'))
    assert tallies["declaration"].keys == len("void f(Box b {")


def test_the_editor_closes_brackets_and_quotes_and_adds_imports():
    seen = screens()
    assert seen[0] == "import a.Lid;\nclass A {\n    Lid lid;\n    ▮\n}\n"
    assert "import a.Lid;\nclass A {\n    Lid lid;\n    void f(Bo▮)\n}\n" in seen
    assert f"{BEFORE}void f(Box b) {{▮}}{AFTER}" in seen
    assert (
        f'{BEFORE}void f(Box b) {{\n        // why\n        if (b.is("x▮"))\n    }}{AFTER}' in seen
    )


def test_the_editor_closes_javadoc():
    seen = screens("/**\n     * @param b\n     */", "class A {\n    ", "\n}")
    assert "class A {\n    /**▮ */\n}" in seen
    assert "class A {\n    /**\n     * ▮\n     */\n}" in seen


def test_imports_are_not_typed():
    seen = screens("package p;\n\nimport a.Box;\n\nclass A {\n    Box b;\n}\n", "", "")
    assert seen[0] == "▮" and "package p;\n\n\nclass A {\n    ▮\n}" in seen
    assert "package p;\n\nimport a.Box;\n\nclass A {\n    Box b▮\n}" in seen
    assert typed("package p;\nimport a.Box;\n", lambda cursor: "").keys == len("pack p;\n")


@pytest.mark.parametrize(
    ("code", "offered", "end", "is_whole"),
    [
        ("a.getName();", "Name()", 11, True),
        ("a.getName();", "Name( ) ;", 12, True),
        ("a.getName();", "Na", 5, False),
        ("a.getName();", "Name(1)", 10, False),
        ("a.getName();", "", 5, False),
        ('f("a, b");', ' b"', 8, True),
        ('f("a, b");', 'b"', 5, False),
    ],
)
def test_only_whole_words_are_right(code, offered, end, is_whole):
    assert agreement(code, 5, offered) == (end, is_whole)


def test_whatever_is_suggested_the_baseline_is_the_same_and_only_reading_costs_more():
    chance = random.Random(0)
    for _ in range(30):
        code = java.method(chance).strip()
        total = typed(code, lambda at, code=code: code[at : at + chance.randrange(12)])
        assert total.ide_keys == sum(ide_keys(code))
        assert total.keys <= total.ide_keys + total.shown - total.repeated


def test_the_kinds_of_member(tmp_path):
    source = """class A { int n; A(int n) { this.n = n; } int n() { return this.n; }
        @Override public String toString() { return "a" + n; }
        enum E { X; int f(int a) { return a + a; } } abstract void g(int a, int b); }"""
    cases = list(typing_cases(("shop", ""), write_files(tmp_path, {"A.java": source})))
    assert [one.feature for one in cases] == [
        "file",
        "constructor",
        "accessor",
        "override",
        "method",
    ]
    assert [one.feature for one in draw(cases, 4, 0)] == [one.feature for one in cases[1:]]


def test_the_command_and_its_report(own_home, tmp_path, monkeypatch):
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    getter = "class A {\n  int price;\n  int get() {\n    return price;\n  }\n}\n"
    shop = write_files(tmp_path / "shop", {"A.java": getter, ".jdrift.toml": "java = 17"})
    command = ["bench", shop, "--metric", "typing", "--out", tmp_path / "run.jsonl", "--json"]
    whole, by_version, *_ = json.loads(in_process(*command))
    assert whole["ide_keys"] == len("int get( {\nretu pric;") and whole["lines"] == 2
    assert (by_version["by"], by_version["group"]) == ("java", "17")
    in_process("compare", tmp_path / "run.jsonl", "--html", tmp_path / "report.html")
    assert (
        f"{whole['saved_beyond_ide']:.1%}"
        in (tmp_path / "report.html").read_text().partition("Typing new")[2]
    )


def test_a_run_from_before_the_ide_was_the_baseline_keeps_its_figures(tmp_path):
    source = "class A { int f(int a) { return a + a; } }"
    [case] = typing_cases(("shop", ""), write_files(tmp_path, {"A.java": source}))
    old = {"case": case, "text": "", "ms": 1, "too_new": None, "new_apis": []}
    rows = summarise_typing([Prediction(**old, typing={"block": [20, 5, 5, 4, 2, 1]})])
    assert (rows[0].saved, rows[0].shown_right, rows[0].saved_beyond_ide) == (0.75, 0.5, None)
    assert typing_table(rows).records[0]["saved"] == "75.0%"
