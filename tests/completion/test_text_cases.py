"""Suggestions in strings and in comments."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdrift.completion import providers
from jdrift.completion.analysis import Silence, analyse
from jdrift.completion.checks import secrets
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.insertion import ParseCache
from support.cases import each_case, read_cases
from support.scripted import CURSOR, in_a_method, scripted_model, write_files

CASES = read_cases(Path(__file__).with_name("text_cases.toml"))


def source_of(case):
    if "code" in case:
        return in_a_method(case["code"])
    return (
        case.get("source") or f"{case.get('header', '')}\nclass A {{\n    {case['members']}\n}}\n"
    )


def completer_for(source, says):
    model = scripted_model(source, says) if says else None
    return Completer.local(model, [Ablation.CONTEXT, Ablation.CACHE])


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@each_case(CASES)
def test_case(case, newline, tmp_path, caplog):
    source = source_of(case).replace("\n", newline)
    text, path = source.replace(CURSOR, ""), tmp_path / "A.java"
    files = {name: one.replace("\n", newline) for name, one in case.get("files", {}).items()}
    (project := ProjectIndex(write_files(tmp_path, files | {"A.java": text}))).refresh()
    typing, asking = (
        Request(text, source.index(CURSOR), automatic, Target(case.get("java", 17)), path, project)
        for automatic in (True, False)
    )
    completer = completer_for(source, case.get("says"))
    options = [one.choice.text for one in completer.complete(typing).options]
    manual = completer.complete(asking)

    assert case.keys() & {"best", "shown", "options", "never"}
    if "best" in case:
        proposed = providers.propose(analyse(typing, ParseCache()))
        assert max(proposed, key=lambda one: one.probability).text == case["best"]
        assert case["best"] in options
    if "shown" in case:
        assert manual.text == case["shown"]
    if "options" in case:
        assert sorted(options) == sorted(case["options"])
        assert bool(manual.choices) == bool(options)
    if "never" in case:
        every = [*options, *(one.choice.text for one in manual.options)]
        assert [one for one in every if case["never"] in one] == []
    assert not caplog.messages


def test_a_message_stays_on_show_while_it_is_typed():
    source = in_a_method('fail("no ▮");')
    before, after = source.split(CURSOR)
    keys = Keystrokes(completer_for(source, 'such file");'))
    assert keys.complete(Request(before + after, len(before))).text == "such file"
    steps = len(keys.completer.model.prompts)
    for typed, rest in [("s", "uch file"), ("such", " file"), ("such f", "ile")]:
        assert (
            keys.complete(Request(before + typed + after, len(before + typed), True)).text == rest
        )
    assert len(keys.completer.model.prompts) == steps


def test_a_comments_prompt_has_its_code_and_the_other_comments():
    members = (
        "/** Adds a pet. */\n    void add() {}\n\n    /** Drops ▮ */\n    void drop(Pet pet) {}"
    )
    source = source_of({"members": members})
    completer = Completer.local(scripted_model(source, "a pet."))
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR))
    query = completer.query(request)
    prompt = completer.model.vocabulary.spell(query.prompt.decoder_ids) + query.healing_prefixes[0]
    assert completer.complete(request).site == "comment"
    assert b"/** Adds a pet. */\n    void add() {}" in prompt
    assert b"void drop(Pet pet) {}" in prompt
    assert prompt.endswith(b"\n    /** Drops ")


def test_a_string_is_judged_without_reading_all_of_a_long_statement(monkeypatch):
    read = []
    monkeypatch.setattr(secrets, "credentials_in", lambda code, **_: read.append(len(code)) or ())
    before = "class A { String[] a = {\n" + '"text",\n' * 2000 + '"'
    analysis = analyse(Request(before + '" }; }', len(before)), ParseCache())
    assert secrets.violation_in_text("more", analysis) is None
    assert 0 < max(read) < 2000


PIECES = [*'"(){},;=@\\\n<.', " ", "a", "get", "/**", "*/", " * ", "@param ", '"{}"', "class "]


@settings(max_examples=300, deadline=None)
@given(*[st.lists(st.sampled_from(PIECES), max_size=10).map("".join)] * 2, st.integers(0, 3))
def test_no_rule_fails_on_broken_code(before, after, place):
    opening, closing = [('"', '"'), ("/**\n * ", "\n */"), ('"{}"', ")"), ("//", "")][place]
    request = Request(before + opening + closing + after, len(before + opening), True)
    if not isinstance(analysis := analyse(request, ParseCache()), Silence):
        for provider in providers.TEXT_PROVIDERS.get(analysis.site.kind, providers.PROVIDERS[1:]):
            assert all(0 < one.probability <= 1 and one.text for one in provider(analysis))
