"""What a new member needs of the Completer: bodies, no stubs, and the class under test."""

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Ablation, Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.java.lexer import words
from support.scripted import CURSOR, VOCABULARY, scripted_model, suggest, write_files


def in_a_class(member):
    return f"class A extends Unknown {{\n    {member}\n}}\n"


def in_a_body(code):
    return in_a_class(f"Unknown find() {{\n        {code}\n    }}")


@pytest.mark.parametrize(
    "stub",
    ["return null;", "return 0;", "return false;", "throw new UnsupportedOperationException();"],
)
def test_a_stub_is_never_a_whole_body(stub):
    source = in_a_body(CURSOR)
    assert suggest(scripted_model(source, [stub, "return load();"]), source) == "return load();"


@pytest.mark.parametrize(
    ("code", "says"),
    [("return n▮", "ull;"), ("if (isGone) {\n            ▮\n        }", "return null;")],
)
def test_null_is_no_stub_once_it_is_begun_or_in_a_branch(code, says):
    source = in_a_body(code)
    assert suggest(scripted_model(source, says), source) == says


@pytest.mark.parametrize(
    ("says", "shown"),
    [
        ("() {\n        stop();\n    }\n\n    void more() {", "() {\n        stop();\n    }"),
        ("(int code) {\n    }\n", "(int code)"),
    ],
)
def test_a_header_runs_on_into_its_body_unless_that_is_empty(says, shown):
    source = in_a_class("void halt▮")
    assert suggest(scripted_model(source, says), source, automatic=True).rstrip() == shown


def test_another_classes_constructor_is_passed_over():
    source = in_a_class("public ▮")
    model = scripted_model(source, ["Inspector(int size) {", "A(int size) {"])
    assert suggest(model, source).startswith("A(")
    source = "enum Colour {\n    ▮\n}"
    assert suggest(scripted_model(source, "RED(1),\n    GREEN(2),"), source) == "RED(1),"


@pytest.mark.parametrize(
    ("following", "shown"), [("", "en();\n        return load();"), ("\n        close();", "en();")]
)
def test_only_a_bodys_last_line_runs_on(following, shown):
    source = in_a_body(f"start();\n        op▮{following}")
    model = scripted_model(source, "en();\n        return load();\n    }")
    assert suggest(model, source, automatic=True) == shown


def test_a_test_is_told_what_it_has_yet_to_call(tmp_path):
    methods = "void push(int item) {} int pop() { return 1; } private void grow() {}"
    source = "package app;\nclass StackTest {\n    void a() { new Stack().push(1); }\n    void ▮\n}"
    path, text = tmp_path / "src/test/java/app/StackTest.java", source.replace(CURSOR, "")
    files = {
        "src/main/java/app/Stack.java": f"package app; class Stack {{ {methods} }}",
        path: text,
    }
    project = ProjectIndex(write_files(tmp_path, files | {"pom.xml": "<project/>"}))
    project.refresh()
    request = Request(text, source.index(CURSOR), False, Target(17), path, project)
    query = Completer.local(scripted_model(source, ""), [Ablation.CACHE]).query(request)
    prompt = VOCABULARY.spell(query.prompt.decoder_ids).decode()
    assert "int pop();" in prompt
    assert "grow();" not in prompt
    assert "push(int item);" not in prompt
    assert "$" not in prompt


@pytest.mark.parametrize(
    ("says", "begins"),
    [
        ("total = " + " + ".join(f"part{n}" for n in range(40)) + ";", "total = part0 + part1 + "),
        ("Unknown all = join(" + ", ".join(map(str, range(60))) + ");", "Unknown all = join"),
        ("first().then(" + ", ".join(map(str, range(60))) + ");", "first()"),
    ],
)
def test_a_statement_past_the_token_limit_gives_its_beginning(says, begins):
    source = in_a_body("start();\n        ▮\n        stop();")
    shown = suggest(scripted_model(source, says), source)
    assert shown.startswith(begins) and says.startswith(shown)
    assert words(shown) == words(says)[: len(words(shown))] and shown.count("(") == shown.count(")")


def test_a_header_that_is_being_typed_is_not_in_its_own_outline():
    source = in_a_class("int size(Unknown▮) {\n        return 1;\n    }")
    request = Request(source.replace(CURSOR, ""), source.index(CURSOR))
    query = Completer.local(scripted_model(source, ""), [Ablation.CACHE]).query(request)
    assert VOCABULARY.spell(query.prompt.decoder_ids).decode().count("size(") == 1


@pytest.mark.parametrize(("after", "shown"), [("", "left, right);"), (");", "left, right")])
def test_derived_arguments_do_not_cut_a_manual_suggestion_short(after, shown):
    members = "void join(int left, int right) {}\n    void f(int left, int right) {"
    source = in_a_class(f"{members}\n        join(▮{after}\n    }}")
    assert suggest(scripted_model(source, "left, right);"), source) == shown
