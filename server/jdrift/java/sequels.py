"""The least that has to follow half an expression or type, for it to parse as it is meant."""

import re

from jdrift.java.lexer import mask

_AFTER_A_KEYWORD = {"new": " X()", "var": " x", "yield": " x", "record": " X() {}"}
_LAST_WORD = re.compile(r"(?<![\w$.])\w+$")
_CLOSED = re.compile(r"\([^()]*\)")
_CREATION = re.compile(r"\bnew\s+[\w$.]+(?:<[^()]*)?$")
_TYPE_ARGUMENTS = re.compile(r"\b[A-Z][\w$]*<[\w$\s.,?<>\[\]]*$")
_CONDITIONAL = re.compile(r"[^<,\s]\s*\?[^:(]*$")
_LONGEST = 400


def sequel_of(statement: str) -> str:
    """Brackets, a missing operand and the statement's end are left to `Repair`."""
    code = mask(statement)[-_LONGEST:].replace("::", ".")
    if (last := _LAST_WORD.search(code)) and last[0] in _AFTER_A_KEYWORD:
        return _AFTER_A_KEYWORD[last[0]]
    arguments = found[0] if (found := _TYPE_ARGUMENTS.search(code)) else ""
    closers = ">" * (arguments.count("<") - arguments.count(">"))
    if _CREATION.search(code):
        return f"{closers}()"
    if closers:
        return f"{closers} x"
    while (flatter := _CLOSED.sub("x", code)) != code:
        code = flatter
    return " : x" if _CONDITIONAL.search(code) else ""
