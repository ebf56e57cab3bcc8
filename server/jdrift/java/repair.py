"""Makes a file that is being typed parse well enough to be judged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jdrift.java.lexer import CLOSER_OF, CLOSERS, mask, words
from jdrift.java.sites import Site

# What the user has yet to type, before and after the missing brackets. Likeliest first.
_ENDINGS = [("", ""), ("", ";"), ("", " {}"), (" x", ""), (" x", ";"), ("", " break;")]
_ENDINGS += [("", " {};"), ("", " class X {}")]
_SURROUNDINGS = [
    ("class X { void f() { ", " } }"),
    ("class X { void f() { switch (x) { ", " } } }"),
    ("class X { ", " }"),
]
_BRACKET = re.compile(r"[(){}\[\]]")
_LITERAL = re.compile(r'"+')


@dataclass(frozen=True)
class Draft:
    before: str
    ending: str
    after: str


def as_typed(site: Site, text: str) -> Draft:
    """Only the suggestion's own brackets, and the file's braces, are closed."""
    code = mask(site.after)
    braces = len(site.braces) + code.count("{") - code.count("}")
    return Draft(site.before, _closers(site, text), f"{site.after}\n{'}' * braces}")


def in_the_file(site: Site, text: str) -> Iterator[Draft]:
    """With each ending, and without the half-typed lines elsewhere that would derail a parser."""
    typed = as_typed(site, text)
    start, end = len(typed.before), len(typed.before) + len(text) + len(typed.ending)
    source = _without_broken_lines(typed.before + text + typed.ending + typed.after, start, end)
    before, after = source[:start], source[end:]
    # The line above may lack only its semicolon.
    above, newline, line = before.rpartition("\n")
    mended = [f"{above}\n;{line}"] if newline and len(site.statement) > len(words(line)) else []
    for inner, outer in _ENDINGS:
        for head in (before, *mended):
            yield Draft(head, inner + typed.ending + outer, after)


def on_its_own(site: Site, text: str) -> Iterator[Draft]:
    """The statement alone, for when nothing around it helps. Its names then mean nothing."""
    statement = " ".join(site.statement) + " " * site.before[-1:].isspace()
    rest = site.after.partition("\n")[0] if site.statement_goes_on else ""
    closing_line = _closers(site, text) + rest
    for inner, outer in _ENDINGS:
        for opening, closing in _SURROUNDINGS:
            yield Draft(opening + statement, inner + closing_line + outer, f"\n{closing}")


def _closers(site: Site, text: str) -> str:
    opened = [bracket.opener for bracket in site.brackets[len(site.brackets) - site.unclosed :]]
    for word in words(text):
        if word in CLOSER_OF:
            opened.append(word)
        elif word in CLOSERS and opened:
            opened.pop()
    return "".join(CLOSER_OF[opener] for opener in reversed(opened))


def _without_broken_lines(source: str, keep_from: int, keep_to: int) -> str:
    """The same offsets."""
    code = mask(source)
    pieces, done = [], 0
    for offset in sorted({*_unclosed_literals(source, code), *_unclosed_brackets(code)}):
        line_start, line_end = code.rfind("\n", 0, offset) + 1, code.find("\n", offset)
        start = max(line_start, *(code.rfind(mark, line_start, offset) + 1 for mark in ";{}"))
        stop = re.compile(r"[;{}]").search(code, offset, line_end)
        end = stop.start() if stop else line_end
        if done <= start < end and (end < keep_from or keep_to < start):
            pieces += [source[done:start], " " * (end - start)]
            done = end
    return "".join(pieces) + source[done:]


def _unclosed_literals(source: str, code: str) -> Iterator[int]:
    for literal in _LITERAL.finditer(code):
        if len(literal[0]) == 1 or source[literal.start()] != source[literal.end() - 1]:
            yield literal.start()


def _unclosed_brackets(code: str) -> Iterator[int]:
    """Those that are still open at the brace which ends their block."""
    stack: list[int] = []
    for mark in _BRACKET.finditer(code):
        if mark[0] in CLOSER_OF:
            stack.append(mark.start())
        elif mark[0] == "}":
            while stack and code[offset := stack.pop()] != "{":
                yield offset
        elif stack and code[stack[-1]] != "{":
            stack.pop()
