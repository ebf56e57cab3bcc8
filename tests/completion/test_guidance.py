"""Whole requests, in which the model would rather write what cannot compile."""

import pytest

from jdrift.completion import derived
from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from support.odds import OddsModel
from support.scripted import CURSOR, write_files

DEPOT = {
    "Crate.java": "class Crate { private int grams; int mass() { return 0; } String sticker() { return null; } }",
    "Load.java": "enum Load { EMPTY, HALF_FULL, BRIMMING }",
    "Parcel.java": "import lombok.Data; @Data class Parcel { private String owner; }",
    "Summary.java": "record Summary(String topic, long lag) {}",
}
YARD = """import java.util.*;
class Yard {
    int f(Crate crate, Load load, Parcel parcel, Summary summary, String[] names, List<String> list) {
        ▮
    }
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    (index := ProjectIndex(write_files(tmp_path_factory.mktemp("depot"), DEPOT))).refresh()
    return index


def suggest(project, code, says, java=17, automatic=False, source=YARD):
    """Without odds, each of `says` is half as likely as the one before."""
    source = source.replace(CURSOR, code)
    typed = source.partition(CURSOR)[0].rpartition("\n")[2].lstrip()
    odds = says if isinstance(says, dict) else {text: 0.5**at for at, text in enumerate(says)}
    model = OddsModel({typed + text: prob for text, prob in odds.items()})
    place = Target(java), project.root / "Yard.java", project
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR), automatic, *place)
    return Completer.local(model, [Ablation.CACHE, Ablation.CONTEXT]).complete(request)


@pytest.mark.parametrize(
    ("code", "says", "expected"),
    [
        ("int n = crate.▮", ["grams;", "getMass();", "sticker();", "mass();"], "mass();"),
        ("String s = crate.getN▮", ["ame();"], ""),
        ("int n = Crate.▮", ["grams;", "mass();"], ""),
        ("return names.si▮", ["ze();"], ""),
        ("boolean b = load == Load.FU▮", ["LL;"], ""),
        ("String s = parcel.▮", ["getName();", "owner;", "getOwner();"], "getOwner();"),
        ("boolean b = summary.▮", ["getLag() > 0;", "lag > 0;", "lag() > 0;"], "lag() > 0;"),
        ("list.stream().map(String::▮);", ["size", "length"], "length"),
        ("Object o = new ▮", ["Nowhere();", "List<>();", "Crate(1);", "Crate();"], "Crate();"),
        ("int n = ▮", ["weight;", "crate;", "names.length;"], "names.length;"),
        ("String s = list.get(▮);", ["crate);", "0, 1);", "0);"], "0"),
        ("switch (load) { case EMPTY: case ▮ }", ["FULL: break;", "1: break;", "EMPTY: break;", "BRIMMING: break;"], "BRIMMING: break;"),
        ("return switch (load) { case EMPTY -> 0; case HALF_FULL, ▮ -> 1; };", ["FULL -> 1;", "BRIMMING -> 2;"], "BRIMMING"),
        # A closed bracket behind the cursor does not settle a call that may go on.
        ("if (list.▮) {}", ["size() > 1)"], "size() > 1"),
        ("list.get(crate.▮);", ["sticker().length());"], "sticker().length()"),
        ("Object o = new Summary(▮);", ["crate.sticker(), 1);"], "crate.sticker(), 1"),
        ("switch (▮) {}", ["crate.sticker().length())"], "crate.sticker().length()"),
        ("switch (▮) {}", ["list.stream().toString())"], "list.stream().toString()"),
        # Nor does the call around that bracket have to be finished.
        ("new Summary(list.get(▮))", ["0), 1);"], "0"),
        ("if (1 > list.get(▮))", ["0).length())"], "0"),
        ("list.sort((▮))", ["a, b) -> 0);"], "a, b"),
        ("String s = (▮)", ["String) null;"], "String"),
        ("list.add(switch (▮))", ["load) {"], "load"),
        ("list.get(▮);", [");", *[""] * 3, "0);"], "0"),
        ("return switch (load) { default -> { ▮ } };", ["return 1;", "yield 1;"], "yield 1;"),
        ("return switch (load) { default -> crate.▮ };", ["sticker();", "mass();"], "mass();"),
        ("return switch (load) { default -> { ▮ } };", ["return 1;", "yield;", "yield 1;"], "yield 1;"),
        ("return switch (load) { case ▮ { yield 1; } };", ["EMPTY -> 0;"], "EMPTY ->"),
        # A beginning is better than nothing.
        ("int n = crate.▮", ["sticker();"], "sticker()"),
        # It would compile, and throw.
        ('Object o = Optional.▮', ['of(System.getenv("A"));', 'ofNullable(System.getenv("A"));'], 'ofNullable(System.getenv("A"));'),
        ('Object o = Optional.of(▮);', ['System.getenv("A"));'], 'System.getenv("A")'),
        ('Object o = Optional.o▮', ['f(System.getenv("A"));', 'fNullable(System.getenv("A"));'], 'fNullable(System.getenv("A"));'),
        ("Object o = Optional.▮", ["of(System.getenv());"], "of(System.getenv());"),
        ("Object o = Optional.▮", ["of(list.get(0));"], "of(list.get(0));"),
        # The expected type tips the balance between two that compile.
        ("String s = crate.▮", ['mass() + "";', "sticker();"], "sticker();"),
        ("Object o = ▮", ["Missing.of();", "crate;"], "crate;"),
        ("Object o = ▮", ['"AKIA' + 'QWERTYUIOPASDFGH";', '"a";'], '"a";'),
    ],
)  # fmt: skip
def test_only_what_compiles_is_suggested(project, code, says, expected):
    assert suggest(project, code, says).text == expected


def unsure_after(text):
    """Twenty ways on, of which none is likely."""
    return {f"{text}{letter}": 0.05 for letter in "abcdefghijklmnopqrst"}


@pytest.mark.parametrize(
    ("code", "odds", "java", "expected"),
    [
        ("if (list.con▮) {}", unsure_after('tains("'), 17, "tains"),
        ("list.get(crate.st▮);", unsure_after('icker().indexOf("'), 17, "icker().indexOf"),
        ("list.forEach(s -> s.con▮);", unsure_after('cat("'), 17, "cat"),
        ("Object o = new Su▮", unsure_after('mmary("'), 17, "mmary"),
        ("Map<String, List<Cr▮", unsure_after("ate>> "), 17, "ate"),
        (
            "list.add(list.isEmpty() ? cr▮);",
            unsure_after('ate.sticker().concat("'),
            17,
            "ate.sticker().concat",
        ),
        ("list.add(n▮);", unsure_after("ew "), 17, "ew"),
        ("try (Sca▮) {}", unsure_after("nner "), 8, "nner"),
        ("String record = null; re▮", unsure_after('cord.concat("'), 8, "cord.concat"),
        ("Object o = Stack▮", unsure_after("Walker."), 17, "Walker"),
        ("Object o = Stack▮", unsure_after("Walker."), 8, ""),
        ("java.util.concurrent.Fl▮", unsure_after("ow."), 8, ""),
        ("for (v▮) {}", unsure_after("ar "), 8, ""),
        ("v▮", unsure_after("ar "), 17, "ar"),
        ("v▮", unsure_after("ar "), 8, ""),
        ("v▮", {"ar n = 1;": 1}, 8, ""),
        ("list.add(crate.sticker().stripI▮);", unsure_after('ndent().concat("'), 8, ""),
        ("list.add(crate.sticker().rep▮);", unsure_after('eat("'), 8, ""),
        # Where the model goes wrong, what it wrote until then may still be right.
        ("if (crate.st▮) {}", {"icker())": 1}, 17, "icker()"),
        ("int n = crate.st▮", {"icker();": 1}, 17, "icker()"),
        ("int n = list.cl▮", {"ear();": 1}, 17, "ear"),
        ("Object o = new Lo▮", {"ad();": 1}, 17, ""),
        ("int n = nu▮", {"ll;": 1}, 17, ""),
        ("int n = crate.gr▮", {"ams;": 1}, 17, ""),
    ],
)
def test_a_beginning_is_not_judged_as_if_it_were_all(
    project, monkeypatch, code, odds, java, expected
):
    monkeypatch.setattr(derived, "likely_names", lambda analysis, share: [])
    options = suggest(project, code, odds, java, automatic=True).options
    assert max((one.choice.text for one in options), key=len, default="") == expected


def test_a_public_class_is_called_as_its_file_is(project):
    says, source = ["sealed interface Main {", "sealed interface Yard {"], f"public {CURSOR} {{\n}}"
    options = suggest(project, CURSOR, says, source=source).options
    texts = {one.choice.text.strip() for one in options}
    assert "sealed interface Yard" in texts and not any("Main" in one for one in texts)


def test_no_return_in_a_compact_constructor(project):
    source = "record Lag(long n) {\n  Lag {\n    if (n < 0) ▮\n  }\n}"
    says = ["return null;", "return;", "throw new Error();"]
    assert suggest(project, CURSOR, says, source=source).text == "throw new Error();"


def test_a_doubt_is_not_shown_automatically(project):
    assert suggest(project, "Object o = crate == ▮", ["Missing.of();"], automatic=True).text == ""
    assert suggest(project, "Object o = crate == ▮", ["Missing.of();"]).text == "Missing.of();"


@pytest.mark.parametrize(
    ("code", "says", "expected"),
    [
        ("list = List.▮", ['of("a");', *["copyOf(list);"] * 7, "class.cast(list);"], ""),
        ("String s = names[0].stri▮", ["p();", "pLeading();"], ""),
        ("String s = names[0].▮", ["strip();", "intern();", *[""] * 5, "trim();"], "trim();"),
        ("list = ▮", ['List.of("a");', "null;", *[""] * 5, 'Arrays.asList("a");'], 'Arrays.asList("a");'),
    ],
)  # fmt: skip
def test_an_old_level_gets_its_ordinary_way_or_nothing(project, code, says, expected):
    suggestion = suggest(project, code, says, java=8)
    assert (suggestion.text, "needs Java" in suggestion.vetoes[0]) == (expected, True)
