import json
import random

import pytest

from jdrift.java.lexer import words
from jdrift_eval.bench.results import Keys
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.typist import accepted_until, type_again
from support import java
from support.process import in_process
from support.scripted import write_files

BEFORE, AFTER = "import a.Box;\nimport a.Lid;\nclass A {\n    Lid lid;\n    ", "\n}\n"
CODE = 'void f(Box b) {\n        // why\n        if (b.is("x y")) {\n            go();\n        }\n    }'


def total(tallies):
    return Keys(*map(sum, zip(*tallies.values(), strict=True)))


def screens(code=CODE, before=BEFORE, after=AFTER):
    seen = []
    type_again(before, code, after, lambda head, tail, truth: seen.append(f"{head}▮{tail}") or "")
    return seen


def test_without_suggestions_each_character_is_a_key():
    tallies = type_again(BEFORE, CODE, AFTER, lambda *asked: "")
    assert total(tallies)[:2] == (len('voidf(Boxb){if(b.is("xy")){go();}}'),) * 2
    assert {site: keys.characters for site, keys in tallies.items()} == {
        "declaration": len("voidf(Boxb){}"),
        "condition": len('(b.is("xy"))'),
        "block": len("if{go();}"),
    }


def test_the_editor_closes_brackets_and_adds_imports():
    seen = screens()
    assert seen[0] == "import a.Lid;\nclass A {\n    Lid lid;\n    ▮\n}\n"
    assert "import a.Lid;\nclass A {\n    Lid lid;\n    void f(Bo▮)\n}\n" in seen
    assert f"{BEFORE}void f(Box b) {{▮}}{AFTER}" in seen
    assert f"{BEFORE}void f(Box b) {{\n        if (b.is(▮))\n    }}{AFTER}" in seen
    assert not any("why" in one or '"x▮' in one for one in seen)


def test_a_whole_file_begins_empty_and_its_imports_are_not_typed():
    code = "/* Licence */\npackage p;\n\nimport a.Box;\n\nclass A {\n    Box b;\n}\n"
    seen = screens(code, "", "")
    assert seen[0] == "▮" and "package p;\n\n\nclass A {\n    ▮\n}" in seen
    assert "package p;\n\nimport a.Box;\n\nclass A {\n    Box b▮\n}" in seen
    assert total(type_again("", code, "", lambda *asked: "")).characters == len(
        "packagep;classA{Boxb;}"
    )


def test_accepting_costs_one_key():
    keys = total(type_again(BEFORE, CODE, AFTER, lambda head, tail, truth: truth))
    assert (keys.keys, keys.requests, keys.right) == (1, 1, 1)


@pytest.mark.parametrize(
    ("offered", "end"),
    [("Name()", 11), ("Name( ) ;", 12), ("Name", 9), ("Na", None), ("Name(1)", None), ("", None)],
)
def test_only_whole_tokens_are_right(offered, end):
    assert accepted_until("a.getName();", 5, offered) == end


def test_whatever_is_accepted_the_same_characters_are_counted():
    chance = random.Random(0)
    for _ in range(30):
        code = java.method(chance)
        tallies = type_again(BEFORE, code, AFTER, lambda h, t, truth: truth[: chance.randrange(12)])
        assert total(tallies).characters == len("".join("".join(words(code)).split()))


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
    assert whole["characters"] == len("intget(){returnprice;}") and whole["requests"]
    assert (by_version["by"], by_version["group"]) == ("java", "17")
    in_process("compare", tmp_path / "run.jsonl", "--html", tmp_path / "report.html")
    assert (
        f"{whole['saved']:.1%}" in (tmp_path / "report.html").read_text().partition("Typing new")[2]
    )
