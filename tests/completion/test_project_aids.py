"""The context, the cache, the search, the gate and imports, through the Completer."""

import re

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.filters.indentation import reindent
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.import_lines import import_edits
from jdrift.java.sites import find_site
from jdrift.models.manifest import Tuning
from jdrift.scoring.calibration import CalibrationCase, calibrate
from support import java
from support.odds import OddsModel
from support.scripted import (
    CURSOR,
    VOCABULARY,
    in_a_method,
    scripted_model,
    write_files,
)


def ask(model, source, root=None, automatic=False, without=(Ablation.CACHE,), java=17):
    project = root and ProjectIndex(root)
    if project:
        project.refresh()
    path = root and root / "app/A.java"
    request = Request(
        source.replace(CURSOR, ""), source.index(CURSOR), automatic, Target(java), path, project
    )
    return Completer.local(model, without).complete(request).choices


def texts(odds, statement, **options):
    return [choice.text for choice in ask(OddsModel(odds), in_a_method(statement), **options)]


def test_the_search_finds_a_likelier_whole_and_offers_three_at_most():
    odds = {"int a = 11;": 0.21, "int a = 12;": 0.2, "int a = 13;": 0.19, "int a = 2;": 0.4}
    assert texts(odds, "int a = ▮", without=list(Ablation)) == ["11;"]
    assert texts(odds, "int a = ▮") == ["2;", "11;", "12;"]
    assert texts({"int a = 1;": 0.99, "int a = 2;": 0.01}, "int a = ▮") == ["1;"]


@pytest.mark.parametrize(
    ("endings", "shown"),
    [
        (["name.trim();"], ["name.trim();"]),
        (
            [f"name.trim().{call}();" for call in ("chars", "length", "isEmpty", "hashCode")],
            ["name.trim().hashCode();"],
        ),
        ([f"name.charAt({n});" for n in range(4)], ["name.charAt"]),
        (
            [f"name.to{rest}();" for rest in ("String", "CharArray", "UpperCase", "LowerCase")],
            ["name.toLowerCase();"],
        ),
        ([f"name + {n};" for n in range(4)], ["name + 0;"]),
        ([f"name + {a}{b}{c};" for a in "1234" for b in "1234" for c in "1234"], ["name"]),
        ([f"{n}000;" for n in range(1, 5)], []),
    ],
)
def test_a_likely_beginning_brings_its_line_unless_the_rest_is_hopeless(endings, shown):
    odds = {f"Object o = {ending}": 1 / len(endings) for ending in endings}
    assert texts(odds, 'String name = "";\nObject o = ▮', automatic=True) == shown


def test_what_the_user_typed_does_not_count_against_a_suggestion():
    odds = {"Object o = null;": 0.001, "Object other = 1;": 0.999}
    assert texts(odds, "Object o = nu▮", automatic=True) == ["ll;"]


def test_code_that_breaks_the_syntax_is_never_shown():
    assert texts({"int a = 1 + * 2;": 0.99, "int a = 3;": 0.01}, "int a = ▮") == ["3;"]
    assert texts({"int a = 1 2;": 1}, "int a = ▮") == []


def test_the_cache_tips_the_model(tmp_path):
    write_files(tmp_path, {"app/B.java": in_a_method("long timeout = 7;")})
    odds = {"long timeout = 5;": 0.55, "long timeout = 7;": 0.45}
    assert texts(odds, "long timeout = ▮", root=tmp_path)[0] == "5;"
    assert texts(odds, "long timeout = ▮", root=tmp_path, without=())[0] == "7;"


def test_the_prompt_holds_the_context_within_its_budget_and_the_other_pieces_stay(tmp_path):
    java.write_project(tmp_path, 17)
    till = "package app; class Till { void ring(long cents) {} private void jam() {} }"
    write_files(tmp_path, {"app/Till.java": till, "app/B.java": in_a_method("till.ring(42);")})
    filler = "".join(f"    int f{n}() {{ return {n}; }}\n" for n in range(200))
    source = (
        f"package app;\nclass A {{\n{filler}    void g() {{\n        ▮\n    }}\n    Till till;\n}}"
    )
    prompts = []
    for typed in ("till.", "till.r", "till.ring(", "other.call(1, ", "ti"):
        model = OddsModel({})
        model.manifest = model.manifest.model_copy(update={"context_tokens": 768})
        ask(model, source.replace(CURSOR, typed + CURSOR), tmp_path)
        prompts.append(model.prompts[0])
    text, *_, unsearched = (VOCABULARY.spell(one.decoder_ids).decode() for one in prompts)
    assert all(line in text for line in ("Till till;", "void ring(long cents);", "till.ring(42);"))
    assert "jam" not in text and max(len(one.decoder_ids) for one in prompts) <= 768
    assert "ring" not in unsearched
    pieces = [set(one.split()[0]) for one in prompts]
    assert len(pieces[0] - set.intersection(*pieces)) == 1


def test_t5s_512_positions_hold_the_context_too(tmp_path, tiny_codet5, monkeypatch):
    write_files(tmp_path, {"app/B.java": in_a_method("till.ring(42);")})
    prompts, read = [], tiny_codet5.step
    monkeypatch.setattr(tiny_codet5, "step", lambda p, c: prompts.append(p) or read(p, c))
    filler = "".join(f"int v{n} = {n};\n" for n in range(300))
    ask(tiny_codet5, in_a_method(f"{filler}till.▮\n{filler}"), tmp_path, without=())
    source = prompts[0].encoder_ids
    assert 350 < len(source) <= 512  # a share that the context does not need stays empty
    assert b"till.ring(42);" in b"".join(tiny_codet5.vocabulary.spellings[t] for t in source)


@pytest.mark.parametrize(
    ("header", "statement", "imports"),
    [
        (
            "",
            "List<Path> a = new ArrayList<>();",
            ["java.nio.file.Path", "java.util.ArrayList", "java.util.List"],
        ),
        ("", "Object a = Files.readString(null);", ["java.nio.file.Files"]),
        ("", "Till<Neighbour, String> a;", ["shop.Till"]),
        ("", "Object a = new Date();", ["java.util.Date"]),
        ("", "Timer<Fixture, Foreign> a;", []),
        ("", "Object a = new Twin(new Hidden(), new Unknown());", []),
        ("", "Object a = Logger.getGlobal();", []),
        ("", "Object a = Array.get(null, 0);", ["java.lang.reflect.Array"]),
        ("", "java.util.List<Map.Entry<?, ?>> a;", ["java.util.Map"]),
        ("import java.util.*;", "Object a = new ArrayList<>();", []),
        ("import org.library.*;", "Object a = new ArrayList<>();", []),
        ("import org.library.ArrayList;", "Object a = new ArrayList<>();", []),
        ("class ArrayList<T> {}", "Object a = new ArrayList<>();", []),
    ],
)
def test_imports(tmp_path, header, statement, imports):
    files = {
        "shop/Till.java": "package shop;\nimport org.slf4j.Logger;\nimport java.lang.reflect.Array;\npublic class Till<A, B> {}",
        "shop/Hidden.java": "package shop; class Hidden {}",
        "shop/Twin.java": "package shop; public class Twin {}",
        "bank/Twin.java": "package bank; public class Twin {}",
        "app/Neighbour.java": "package app; public class Neighbour {} class Timer<A, B> {}",
        ".jdrift.toml": "java = 17",
        "test/Fixture.java": "package t; public class Fixture {}",
        "other/.jdrift.toml": "java = 17",
        "other/Foreign.java": "package other; public class Foreign {}",
    }
    source = f"package app; {header}\n{in_a_method(statement[:2] + CURSOR)}"
    [choice] = ask(OddsModel({statement: 1}), source, write_files(tmp_path, files))
    assert (choice.text, list(choice.imports)) == (statement[2:], imports)


@pytest.mark.parametrize(
    ("source", "says", "imports"),
    [
        ("try (Scanner in = new ▮)", "Scanner(System.in)", ["java.util.Scanner"]),
        ("try (Scanner in = new ▮) {\n}", "Scanner(System.in)", ["java.util.Scanner"]),
        (
            "List<Path> a =\n    new ▮",
            "ArrayList<>();",
            ["java.nio.file.Path", "java.util.ArrayList", "java.util.List"],
        ),
        ("Instant start = ▮", "null;", ["java.time.Instant"]),
        ("for (Map.Entry<?, ?> e : ▮) {}", "List.of()", ["java.util.List", "java.util.Map"]),
    ],
)
def test_what_the_user_typed_of_the_statement_is_imported_too(source, says, imports):
    source = in_a_method(source)
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR))
    choice, *_ = (
        Completer.local(scripted_model(source, says), [Ablation.CONTEXT, Ablation.CACHE])
        .complete(request)
        .choices
    )
    assert (choice.text, list(choice.imports)) == (says, imports)


def test_half_a_statement_leaves_the_cursor_at_its_end():
    site = find_site(*in_a_method("names.forEach(name -> {▮});").split(CURSOR))
    assert reindent("\nSystem.out.println", site) == "\n            System.out.println"
    assert reindent("\nshow(name);", site) == "\n            show(name);\n        "


@pytest.mark.parametrize(
    "result",
    [
        "package a;⟦\n\nimport b.B;\nimport d.D;⟧\n\nclass A {}",
        "\ufeff⟦import b.B;\nimport d.D;\n⟧class A {}",
        "package a;\r\n\r\n⟦import b.B;\r\n⟧import c.C; // why⟦\r\nimport d.D;⟧\r\nimport e.E;\r\n",
        "/* import b.B; */\nimport static z.Z.z;⟦\n\nimport b.B;\nimport d.D;⟧\n",
        "/* Licence */\n⟦import b.B;\nimport d.D;\n⟧/** Javadoc */ class A {}",
        "import b.B;⟦\nimport d.D;⟧\n",
    ],
)
def test_where_an_import_goes(result):
    pieces = result.replace("⟧", "⟦").split("⟦")
    text = "".join(pieces[::2])
    for at, lines in sorted(import_edits(text, ["d.D", "b.B"]).items(), reverse=True):
        text = text[:at] + lines + text[at:]
    assert text == "".join(pieces)


def test_calibration_distrusts_a_model_that_is_confidently_wrong():
    def tuning(odds):
        source = in_a_method("long timeout = 7000;\n" * 3 + "long timeout = ▮")
        trial = CalibrationCase(Request(source.replace(CURSOR, ""), source.index(CURSOR)), "7000;")
        return calibrate(OddsModel(odds), [trial] * 12, "here", lambda step: None).tuning

    right, wrong = "long timeout = 7000;", "long timeout = 5000;"
    assert tuning({right: 1}) == Tuning(calibrated_on="here")
    assert tuning({wrong: 0.9, right: 0.1}).cache_weight > Tuning().cache_weight
    assert tuning({wrong: 1}).least_confidence > Tuning().least_confidence


@pytest.mark.parametrize(
    "result",
    [
        "package a;⟦\n\nimport b.B;\n\nimport static c.C.d;⟧\n",
        "import static a.A.a;⟦\nimport static c.C.d;⟧\n\nimport b.B;\n",
        "⟦import static c.C.d;\n⟧import static z.Z.*;\nimport b.B;\n",
    ],
)
def test_static_imports_are_a_group_of_their_own(result):
    text = re.sub("⟦.*?⟧", "", result, flags=re.DOTALL)
    for at, lines in sorted(import_edits(text, ["static c.C.d", "b.B"]).items(), reverse=True):
        text = f"{text[:at]}⟦{lines}⟧{text[at:]}"
    assert text == result
