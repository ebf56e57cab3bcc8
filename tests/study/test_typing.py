import json
import random

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.errors import JdriftError
from jdrift.java.lexer import words
from jdrift_eval.bench.results import Keys
from jdrift_eval.typing import fit
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.typist import accepted_until, type_again
from support import java
from support.process import in_process
from support.scripted import CURSOR, in_a_method, scripted_model, write_files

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


def test_a_file_may_end_with_its_imports():
    code = "package p;\nimport a.Box;\n// class A {}\n"
    assert total(type_again("", code, "", lambda *asked: "")).characters == len("packagep;")


def test_a_wrong_suggestion_that_is_typed_along_is_one_suggestion():
    def ask(head, tail, truth):
        return "int abc;".removeprefix(typed) if "int abc;".startswith(typed := head[9:]) else ""

    keys = total(type_again("class A {", "int abd;", "}", ask))
    assert (keys.shown, keys.repeated, keys.right) == (7, 6, 0)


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


def test_each_of_the_models_options_is_labelled_and_can_be_stored():
    source = in_a_method("to▮")
    before = source.partition(CURSOR)[0]
    completer = Completer.local(scripted_model(source, "tal.clear();"), [Ablation.CONTEXT])
    suggestion = completer.complete(Request(source.replace(CURSOR, ""), len(before), True))
    rows = json.loads(json.dumps([*fit.rows_of(suggestion, before, "tal.clear().next();")]))
    right = {one.choice.text for one, row in zip(suggestion.options, rows, strict=True) if row[1]}
    assert right == {"tal", "tal.clear", "tal.clear()"} and suggestion.text == "tal.clear();"
    assert [features for features, *_ in rows] == [one.features for one in suggestion.options]


def test_one_command_fits_the_ranker_again(own_home, tmp_path, monkeypatch):
    getter = "class A {\n  int price;\n  int getPrice() {\n    return price;\n  }\n}\n"
    files = {"A.java": getter, ".jdrift.toml": "java = 17"}
    commit = java.commit_all(write_files(tmp_path / "mirrors/public+shop", files))
    manifest, weights, odds = (tmp_path / name for name in ("a.tsv", "ranker.json", "odds.json"))
    manifest.write_text(f"repo\tcommit\npublic/shop\t{commit}\npublic/gone\t{commit}\n")
    odds.write_text("{}")
    monkeypatch.setenv("JDRIFT_HOME", str(own_home))
    changes = {"DEFAULT_MANIFEST": manifest, "WEIGHTS_FILE": weights, "ODDS_FILE": odds}
    for name, value in (changes | {"REPOSITORIES": ["public/shop"], "_SHARE_MANUAL": 0.3}).items():
        monkeypatch.setattr(fit, name, value)

    def fitted():
        """The weights, and how many times the code has been typed."""
        weights.write_text("{}")
        fit.main(tmp_path / "mirrors")
        return json.loads(weights.read_text()), len([*own_home.glob("results/ranker-*")])

    first, _ = fitted()
    assert first["bias"] and first["derived, alone"]
    assert fitted() == (first, 1)
    odds.write_text("{ }")
    assert fitted()[1] == 2

    (tmp_path / "mirrors/public+gone").mkdir()
    monkeypatch.setattr(fit, "REPOSITORIES", ["public/shop", "public/gone"])
    with pytest.raises(JdriftError, match="public/gone cannot be used"):
        fitted()
    assert weights.read_text() == "{}"
