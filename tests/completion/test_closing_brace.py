"""A closing brace ends up on a line of its own, whatever part of a suggestion is accepted."""

import re

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Ablation, Request
from jdrift.java.availability import Target
from support.scripted import CURSOR, scripted_model

BODY = "\n        return this.count + 1;\n    "
STYLES = {
    "spaces": lambda text: text,
    "CRLF and tabs": lambda text: text.replace("\n", "\r\n").replace("    ", "\t"),
}


@pytest.fixture(params=STYLES)
def style(request):
    return STYLES[request.param]


def in_a_class(member):
    return f"class A {{\n    int count, size;\n\n    {member}\n}}\n"


def request_at(source, automatic=True):
    return Request(source.replace(CURSOR, ""), source.index(CURSOR), automatic, Target(17))


def completer(source, says):
    return Completer.local(scripted_model(source, says), [Ablation.CONTEXT, Ablation.CACHE])


def accept(source, text):
    return source.replace(CURSOR, text + CURSOR)


@pytest.mark.parametrize(
    ("member", "says"),
    [
        ("int next() {▮}", ["\n        return this.count;", "\n        return this.size;"]),
        ("int next() {▮}", "\n        count++;\n        return count;\n    }"),
        ("int getCount() {▮}", ""),
        ("A(int count, int size) {▮}", ""),
        ("int next() {\n        count++;\n    ▮}", "return count;"),
    ],
)
def test_whatever_the_ranker_may_choose_is_whole_and_moves_the_brace(member, says):
    source = in_a_class(member)
    options = completer(source, says).complete(request_at(source, automatic=False)).options
    assert options
    for option in options:
        assert re.search(r"\n {8}\w.*;\n {4}▮}\n}", accept(source, option.choice.text))


@pytest.mark.parametrize(
    ("member", "says"),
    [
        ("int next() {⟦\n        return 1;\n    ⟧}", "return 1;}"),
        ("int next() {⟦\n        return 1;\n   ⟧ }", " return 1; }"),
        ("int next() {\n        return this⟦.count;\n    ⟧}", ".count;}"),
        ("int next(int a,\n            int b) {\n        return ⟦a;\n    ⟧}", "a;}"),
        ("int next() {\n        count++;\n    ⟦    return 1;\n    ⟧}", "return 1;}"),
        ("Runnable r =\n        () -> {⟦\n            count++;\n        ⟧};", "\ncount++;\n}"),
        ("enum E {⟦\n        ON\n    ⟧}", "\n        ON\n    }"),
        # These layouts are the user's own, or are usual on one line.
        ("int next() { return ⟦count;⟧ }", "count; }"),
        ("int next() { ⟦return 1;⟧ }", "return 1; }"),
        ("Runnable r = () -> {⟦count++;⟧};", "count++;};"),
        ("int[] all = {⟦1, 2⟧};", "1, 2};"),
        ("int[][] all = {{⟦1, 2⟧}};", "1, 2}};"),
        ("int[] all = {1, 2,\n        3, ⟦count⟧};", "count};"),
        ("enum E {⟦ON, OFF⟧}", "ON, OFF}"),
    ],
)
def test_layout(member, says, style):
    before, expected, after = re.split("[⟦⟧]", in_a_class(member))
    if "\t" in style("    "):
        expected = re.sub(r"\n {3}$", "\n\t", expected)  # a space cannot stand in for a tab
    source = style(before + CURSOR + after)
    suggestion = completer(source, says).complete(request_at(source, automatic=False))
    assert suggestion.text == style(expected)


@pytest.mark.parametrize("words", range(1, 8))
@pytest.mark.parametrize("remembers", [True, False])
def test_tabs_after_some_words_finish_the_block(words, remembers, style):
    source = style(in_a_class("int next() {▮}"))
    keys = Keystrokes(completer(source, style(BODY).replace("\r", "") + "}"))
    shown = keys.complete(request_at(source)).text
    assert shown == style(BODY)
    edited = accept(source, "".join(re.findall(r"\s*(?:\w+|\S)", shown)[:words]))
    keys = keys if remembers else Keystrokes(keys.completer)
    edited = edited.replace("1▮", "1;▮")  # a lone semicolon is not worth a suggestion
    while text := keys.complete(request_at(edited)).text:
        edited = accept(edited, text)
    assert edited == accept(source, shown)


@pytest.mark.parametrize(
    ("member", "expected"),
    [("int next() {\n        return 7;▮}", "\n    "), ("int next() { return 7;▮}", "")],
)
def test_a_statement_that_the_user_finishes_gets_the_line_break(member, expected, style):
    source = style(in_a_class(member))
    assert Keystrokes(completer(source, "")).complete(request_at(source)).text == style(expected)
