"""Cuts a suggestion at a `break` or `continue` that has no loop to leave."""

from collections.abc import Iterator
from itertools import accumulate, compress, pairwise

from jdrift.java.lexer import is_identifier, nesting, tokens, trailing_name, words
from jdrift.java.sites import Site, find_site

_LOOPS = frozenset({"for", "while", "do"})
_TARGETS = {"continue": _LOOPS, "break": _LOOPS | {"switch"}}
# In front of a brace, these show that it belongs to an expression or a class.
_OUTSIDE_A_STATEMENT = frozenset({"=", "new", "return", "throw", "yield", "class"})


def drop_stray_jump(text: str, site: Site) -> str:
    if "break" not in text and "continue" not in text:
        return text
    written = tokens(text)
    statement_start, depth = 0, 0
    for index, token in enumerate(written):
        ends_a_name = not token.start and trailing_name(site.before)
        if token.text in _TARGETS and not ends_a_name:
            following = written[index + 1].text if written[index + 1 :] else ""
            if not _has_a_target(token.text, following, site.before + text[: token.start]):
                return text[:statement_start]
        depth += (token.text == "{") - (token.text == "}")
        if token.text in (";", "}") and not depth:
            statement_start = token.end
    return text


def _has_a_target(jump: str, following: str, before: str) -> bool:
    """`following` is the token after the jump: a label, a semicolon, or nothing yet."""
    headers = list(_enclosing_headers(find_site(before, "")))
    labels = {word for header in headers for word, mark in pairwise(header) if mark == ":"}
    if is_identifier(following):
        return following in labels
    may_get_a_label = jump == "break" and not following and bool(labels)
    return may_get_a_label or any(_TARGETS[jump].intersection(header) for header in headers)


def _enclosing_headers(site: Site) -> Iterator[list[str]]:
    """The statements that a jump may leave, innermost first, each as far as its body."""
    yield list(site.statement)
    for brace in reversed(site.braces):
        header = words(site.before[brace.statement_start : brace.offset])
        if not _is_a_statement(header):
            return
        yield header


def _is_a_statement(header: list[str]) -> bool:
    """No jump leaves a lambda, a class or a switch expression."""
    if header[-1:] == ["->"]:
        return header[0] in ("case", "default") and header.count("->") == 1
    outermost = compress(header, (not depth for depth in accumulate(map(nesting, header))))
    return _OUTSIDE_A_STATEMENT.isdisjoint(outermost) and not sum(map(nesting, header))
