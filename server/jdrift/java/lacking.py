"""The parts that a statement still lacks while it is written from left to right."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from jdrift.java.lexer import mask, nesting
from jdrift.java.sites import Bracket, until_closed

_WITH_A_BODY = frozenset({"if", "else", "while", "for", "switch", "try", "catch", "synchronized"})
# By a block's keyword: what may follow it, and a clause that rules nothing out.
_CLAUSES = {
    "try": (("catch", "finally"), " catch (Throwable $) {}"),
    "do": (("while",), " while (false);"),
}


def body_of(statement: list[str]) -> list[str]:
    """What follows its headers, such as `else if (…)`."""
    while statement and statement[0] in _WITH_A_BODY:
        keyword, *statement = statement
        if keyword != "else" and statement[:1] == ["("]:
            depths = [*accumulate(map(nesting, statement)), 0]
            statement = statement[depths.index(0) + 1 :]
    return statement


def lacking_in_bracket(statement: list[str], following: str) -> str:
    """Before that mark: a conditional's alternative, and the semicolons of a `for`."""
    brackets: list[tuple[str, list[str]]] = [("", [])]
    for previous, word in pairwise(["", *statement]):
        _, marks = brackets[-1]
        if nesting(word) > 0:
            brackets.append((previous, []))
        elif nesting(word) < 0 and brackets[1:]:
            brackets.pop()
        elif word == ":" and marks[-1:] == ["?"]:
            marks.pop()
        elif word in (":", ";") or (word == "?" and previous not in ("<", ",")):
            marks.append(word)
    keyword, marks = brackets[-1]
    ends_a_for = (keyword, following) == ("for", ")") and ":" not in marks
    return " : x" * marks.count("?") + ";" * (2 - marks.count(";")) * ends_a_for


def with_clauses(after: str, braces: Sequence[Bracket]) -> str:
    """The code after a cursor, with the `catch` or `while` of each block around it."""
    for depth, brace in enumerate(reversed(braces), 1):
        if brace.keyword in _CLAUSES:
            keywords, clause = _CLAUSES[brace.keyword]
            end = len(until_closed(after, depth))
            if not mask(after[end:]).lstrip().startswith(keywords):
                after = after[:end] + clause + after[end:]
    return after
