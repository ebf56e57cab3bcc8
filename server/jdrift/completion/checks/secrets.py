"""Keys, which a model may have learnt from someone else's code."""

from jdrift.completion.checks.violation import Violation
from jdrift.java.credentials import looks_like_a_key
from jdrift.java.lexer import comments_and_literals


def violation(text: str) -> Violation | None:
    literals = comments_and_literals(text)
    return next((Violation(*one.span()) for one in literals if looks_like_a_key(one[0])), None)
