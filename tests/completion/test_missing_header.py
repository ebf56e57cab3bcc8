"""A manual trigger above a block that has lost its header."""

import re

import pytest

from support.scripted import CURSOR, in_a_method, scripted_model, suggest

BODY = "\n    run();\n}"


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (f"⟦if (ready()) {{⟧{BODY}", "if (ready()) {\n"),
        (f"⟦try {{⟧{BODY} finally {{\n}}", "try {\n"),
        (f"⟦do {{⟧{BODY} while (ready());", "do {\n"),
        (f"⟦try (Unknown it = open()) {{⟧{BODY}", "try (Unknown it = open()) {\n"),
        (f"if (a()) {{\n}}\n⟦else if (b()) {{⟧{BODY}", "else if (b()) {\n"),
        (f"⟦while (ready()) {{⟧\n{BODY}", "while (ready()) {\n"),
        # The user has begun it.
        (f"if (a() && ⟦b()) {{⟧{BODY}", "b()) {\n"),
        (f"if (a())⟦ {{⟧{BODY}", " {\n"),
        (f"if (a()) ⟦{{⟧{BODY}", "{\n"),
        (f"wh⟦ile (a()) {{⟧{BODY}", "ile (a()) {\n"),
        # No other statement mends the file, and the body is there already.
        (f"⟦if (ready()) {{⟧{BODY}", ["format();\n", "if (ready()) {\n"]),
        (f"⟦if (ready()) {{⟧{BODY}", "if (ready()) stop();\n"),
        # The loop declares what its body lacks.
        ("⟦for (int i = 0; i < 9; i++) {⟧\n    int n = i;\n}", "for (int i = 0; i < 9; i++) {\n"),
        # Here no header is missing: the braces match, or the brace ends a lambda.
        ("if (a()) {\n⟦stop();⟧\n    run();\n}", "stop();\n"),
        ("⟦if (ready())⟧\n    run();", "if (ready()) {\n"),
        (f"⟦stop();⟧{BODY});", "stop();\n"),
    ],
)
def test_only_a_header_is_offered_and_it_brings_its_brace(source, says):
    marked = re.search("⟦(.*)⟧", source := in_a_method(source))
    source = source.replace(marked[0], CURSOR)
    assert suggest(scripted_model(source, says), source) == marked[1]
