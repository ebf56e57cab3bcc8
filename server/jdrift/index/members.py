"""A class's fields and signatures, read from its words."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jdrift.index.lexicon import Code, Lexicon
from jdrift.java.lexer import is_name, nesting

_TYPE_KEYWORDS = frozenset({"class", "interface", "enum", "record"})
_MODIFIERS = frozenset({"public", "protected", "private", "final", "static", "abstract", "default"})
_LONGEST = 40


class Member(NamedTuple):
    name: str
    declaration: str
    """Without modifiers, annotations, value or body."""
    is_method: bool
    is_private: bool
    body: int
    """Where the class that holds it opens."""


def members(lexicon: Lexicon, code: Code) -> Iterator[Member]:
    words = [lexicon.word(number) for number in code.ids.tolist()]
    # For each open bracket: where it is, if it opens a class's body.
    bodies: list[int | None] = []
    constants_to_come: set[int] = set()
    start, is_declared = 0, False
    for at, word in enumerate(words):
        body = bodies[-1] if bodies else None
        if body in constants_to_come and body is not None:
            if words[at - 1] in ("{", ",") and is_name(word):
                yield Member(word, word, False, False, body)
            if word == ";":
                constants_to_come.remove(body)
        elif body is not None and word in ("=", ";", "{") and not is_declared:
            is_declared = True
            if member := _member(lexicon, code, words, range(start, at), body):
                yield member
        if (step := nesting(word)) > 0:
            header = words[max(start, at - 100) : at] if word == "{" else []
            opens_class = _declares_a_type(header)
            if opens_class and "enum" in header:
                constants_to_come.add(at)
            bodies.append(at if opens_class else None)
        elif step < 0 and bodies:
            bodies.pop()
        in_a_declaration = not bodies or bodies[-1] is not None
        if word in (";", "{", "}") and in_a_declaration:
            start, is_declared = at + 1, False


def _declares_a_type(words: list[str]) -> bool:
    return any(word in _TYPE_KEYWORDS and name[:1].isupper() for word, name in pairwise(words))


def _member(
    lexicon: Lexicon, code: Code, words: list[str], span: range, body: int
) -> Member | None:
    start = span.start
    while start < span.stop and (words[start] in _MODIFIERS or words[start] == "@"):
        start = _past_annotation(words, start, span.stop) if words[start] == "@" else start + 1
    header = words[start : span.stop]
    if not 2 <= len(header) <= _LONGEST or _declares_a_type(header):
        return None
    is_method = "(" in header
    name = header[header.index("(") - 1] if is_method else header[-1]
    end = start + header.index("throws") if "throws" in header else span.stop
    is_private = "private" in words[span.start : start]
    declaration = lexicon.one_line(code, start, end)
    return Member(name, declaration, is_method, is_private, body) if is_name(name) else None


def _past_annotation(words: list[str], start: int, stop: int) -> int:
    at, depth = start + 2, 0
    while at < stop and (depth or words[at] in (".", "(")):
        depth += nesting(words[at])
        at += 2 if words[at] == "." and not depth else 1
    return at
