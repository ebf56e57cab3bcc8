"""Cuts a suggestion at a `break` or `continue` that has no loop to leave."""

from jdrift.java.lexer import tokens, words
from jdrift.java.sites import Site

_LOOPS = frozenset({"for", "while", "do"})
_TARGETS = {"continue": _LOOPS, "break": _LOOPS | {"switch", ":"}}


def drop_stray_jump(text: str, site: Site) -> str:
    if "break" not in text and "continue" not in text:
        return text
    headers = (site.before[brace.statement_start : brace.offset] for brace in site.braces)
    seen = {*site.statement, *(word for header in headers for word in words(header))}
    statement_start, depth = 0, 0
    for token in tokens(text):
        if token.text in _TARGETS and not seen & _TARGETS[token.text]:
            return text[:statement_start]
        seen.add(token.text)
        depth += (token.text == "{") - (token.text == "}")
        if token.text in (";", "}") and not depth:
            statement_start = token.end
    return text
