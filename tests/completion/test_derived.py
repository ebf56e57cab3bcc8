"""What is derived from a class, without a model."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.completion.analysis import Silence, analyse
from jdrift.completion.candidate import NAME_RULES, Candidate
from jdrift.completion.checks.checker import Checker
from jdrift.completion.completer import Completer
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.providers import propose
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from jdrift_eval.typing import fit_rules
from jdrift_eval.typing.draft import TypedText
from jdrift_eval.typing.typist import agreement, type_again
from support.scripted import CURSOR, scripted_model, write_files

CASES = tomllib.loads(Path(__file__).with_name("derived_cases.toml").read_text("utf-8"))
SOURCES = "src/main/java"


def having(key):
    return [name for name, case in CASES.items() if key in case]


def files_of(case):
    files = {}
    for name, text in {"A": case["source"], **case.get("others", {})}.items():
        path = Path("app", f"{name}.java")
        line = f"package {'.'.join(path.parent.parts)};\n\n" * case.get("package", True)
        files[f"{SOURCES}/{path}"] = f"{line}{text}\n"
    return files


class Editor:
    def __init__(self, case, root, newline="\n"):
        files = files_of(case)
        name = f"{SOURCES}/app/A.java"
        source = re.sub("⟨.*⟩", "", files[name]).replace(CURSOR, "⟦⟧")
        self.before, self.marked, self.after = re.split("[⟦⟧]", source)
        write_files(root, files | {name: self.before + self.after})
        (project := ProjectIndex(root)).refresh()
        self.place = Target(case.get("java", 17)), root / name, project
        self._recent, self._newline = ParseCache(), newline

    def derive(self, before, after, with_names=False):
        """None where no rule is asked."""
        before, after = (one.replace("\n", self._newline) for one in (before, after))
        analysis = analyse(Request(before + after, len(before), True, *self.place), self._recent)
        if isinstance(analysis, Silence):
            return None
        return [one for one in propose(analysis) if with_names or one.rule not in NAME_RULES]


@pytest.fixture(autouse=True)
def no_rule_fails(caplog):
    yield
    assert [one.exc_text for one in caplog.get_records("call") if one.exc_info] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "name", [one for one in CASES if one not in having("typed") + having("never")]
)
def test_what_is_proposed(name, newline, tmp_path):
    case, editor = CASES[name], Editor(CASES[name], tmp_path, newline)
    found = editor.derive(editor.before, editor.after)
    texts = [(one.text, list(one.imports)) for one in found if one.is_finished]
    assert (editor.marked, case.get("imports", [])) in texts[: None if "among" in case else 1]
    assert sum(one.probability for one in found) <= 1


@pytest.mark.parametrize("name", having("never"))
def test_what_is_never_proposed(name, tmp_path):
    editor = Editor(CASES[name], tmp_path)
    found = editor.derive(editor.before, editor.after)
    assert [one.text for one in found if re.search(CASES[name]["never"], one.text)] == []


@pytest.mark.parametrize("name", having("typed"))
def test_something_right_is_proposed_at_every_key(name, tmp_path):
    editor, missed = Editor(CASES[name], tmp_path), []

    draft = TypedText(editor.before, editor.marked, editor.after)

    def ask(cursor):
        (before, after), truth = draft.around(cursor), draft.code[cursor:]
        found = None if draft.prose_at(cursor) else editor.derive(before, after)
        is_right = any(agreement(draft.code, cursor, one.text).is_whole for one in found or ())
        if not (is_right or found is None or truth.lstrip()[0] in ")]}"):  # those are there already
            missed.append(before[-30:])
        return ""

    type_again(draft, ask)
    assert missed == []


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("constructor_of_this_class_and_not_its_neighbour", "public Inspector(Runnable monitor) {"),
        ("case_of_a_sealed_type", 'case Started: return "up";'),
        ("logger_names_this_class", "LoggerFactory.getLogger(Billing.class);"),
    ],
)
def test_it_reaches_the_ranker_where_the_model_is_wrong(name, says, tmp_path):
    editor = Editor(CASES[name], tmp_path)
    model = scripted_model(editor.before + CURSOR, says)
    request = Request(editor.before + editor.after, len(editor.before), False, *editor.place)
    options = Completer.local(model, [Ablation.CONTEXT, Ablation.CACHE]).complete(request).options
    whole = {one.choice.text: list(one.choice.imports) for one in options if one.is_whole}
    assert whole[editor.marked] == CASES[name].get("imports", [])
    assert "public A" not in whole


@pytest.mark.parametrize("java", [8, 17, 21])
def test_javac_compiles_the_finished_sources(java, tmp_path):
    places = [shutil.which("javac"), *Path("/usr/lib/jvm").glob("*/bin/javac")]
    able = (one for one in filter(None, places) if not run(one, "--release", java, "-version")[0])
    if not (javac := next(able, None)):
        pytest.skip(f"there is no javac for Java {java}")
    for name, case in CASES.items():
        if case.get("java", 17) == java and case.get("compiles", "never" not in case):
            imports = "".join(f"import {one};" for one in case.get("imports", []))
            source = imports + re.sub("[⟦⟧⟨⟩]", "", case["source"])
            files = files_of(case | {"source": source}).items()
            write_files(tmp_path / name, {k: re.sub(r"\bapp\b", name, v) for k, v in files})
    assert run(javac, "--release", java, "-Xlint:-options", *tmp_path.rglob("*.java")) == (0, "")


def run(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    return result.returncode, result.stderr


@pytest.fixture(scope="module")
def editors(tmp_path_factory):
    return [Editor(case, tmp_path_factory.mktemp("case")) for case in CASES.values()]


PIECES = [*"(){}<>[];,.=@?$é ", "\n", "A", "class ", "new ", "final ", "case ", "throws ", "this"]


@settings(max_examples=300, deadline=None)
@given(data=st.data(), noise=st.lists(st.sampled_from(PIECES), max_size=3).map("".join))
def test_broken_code_fails_no_rule(editors, data, noise):
    editor = data.draw(st.sampled_from(editors))
    text = editor.before + editor.marked + editor.after
    cursor = len(editor.before) + data.draw(st.integers(0, len(editor.marked)))
    cut = data.draw(st.integers(0, cursor))
    before = text[:cut] + noise + text[min(cursor, cut + data.draw(st.integers(0, 9))) : cursor]
    after = data.draw(st.sampled_from([editor.after, text[cursor:], f"){editor.after}", ""]))
    assert sum(one.probability for one in editor.derive(before, after, True) or ()) <= 1 + 1e-9


def test_a_rule_that_fails_is_logged_and_costs_no_request(tmp_path, monkeypatch, caplog):
    editor = Editor(CASES["arguments_by_name"], tmp_path)
    monkeypatch.setattr("jdrift.completion.derived.arguments", lambda analysis: [][0])
    assert editor.derive(editor.before, editor.after) == []
    assert "IndexError" in caplog.text
    caplog.clear()


def test_the_log_of_a_failed_rule_quotes_no_source(tmp_path, monkeypatch, caplog):
    editor = Editor(CASES["arguments_by_name"], tmp_path)
    monkeypatch.setattr("jdrift.completion.derived.arguments", lambda one: int(one.site.before))
    assert editor.derive(editor.before, editor.after) == []
    assert "ValueError" in caplog.text
    assert editor.before.strip().partition("\n")[0] not in caplog.text
    caplog.clear()


def test_the_fit_recovers_known_odds():
    plain, hinted = (RuleOption("run.line", "", {"hint": hint}) for hint in (False, True))
    outcomes = (
        [(plain, 0)] * 200 + [(plain, None)] * 800 + [(hinted, 0)] * 750 + [(hinted, None)] * 250
    )
    odds = fit_rules.fit([fit_rules.RuleChoice([one], right) for one, right in outcomes])
    assert odds == {"run.line": pytest.approx({"odds": 1 / 4, "hint": 12}, rel=0.1)}


def test_the_fit_sees_what_was_right_in_a_project(tmp_path):
    case = CASES["constructor_key_by_key"]
    write_files(tmp_path, files_of(case | {"source": re.sub("[⟦⟧]", "", case["source"])}))
    right = {o.options[o.right].kind for o in fit_rules.choices_in(tmp_path) if o.right is not None}
    assert {"constructor.name", "constructor.parameters", "file_header.package"} <= right


@pytest.mark.parametrize("probability", [0.02, 0.9])
def test_no_rule_gets_a_key_past_the_checks(probability):
    before = "class A { void f() { String s = "
    checker = Checker(analyse(Request(before + "\n} }", len(before)), ParseCache()))
    assert checker.check(Candidate.by_rule("run", '"plain";', probability))
    assert not checker.check(Candidate.by_rule("run", '"AKIA' + 'QWERTYUIOPASDFGH";', probability))
