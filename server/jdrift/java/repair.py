"""Makes a file that is being typed parse well enough to be judged."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from jdrift.java.lexer import CLOSER_OF, CLOSERS, is_name, mask, words
from jdrift.java.sites import Site

# What the user has yet to type, after the missing brackets.
_ENDINGS = ("", ";", " {}", " -> {}", ": break;", " break;", " {};", " class X {}")
_WITH_A_BODY = frozenset({"if", "else", "while", "for", "switch", "try", "catch", "synchronized"})
_SURROUNDINGS = [
    ("class X { void f() { ", " } }"),
    ("class X { void f() { switch (x) { ", " } } }"),
    ("class X { ", " }"),
]
_BRACKET = re.compile(r"[(){}\[\]]")
_LITERAL = re.compile(r'"+')


class Draft(NamedTuple):
    """What stands around a text."""

    before: bytes
    ending: bytes
    after: bytes
    real: int | None
    """How many bytes of the ending are the user's. None if none of it is made up."""


class Repair:
    def __init__(self, site: Site) -> None:
        self._site = site

    def in_the_file(self, text: str) -> Iterator[Draft]:
        """With each ending, the likeliest first."""
        heads, after = self._surroundings
        return (
            Draft(head, ending, after, real)
            for ending, real in self._endings(text)
            for head in heads
        )

    def alone(self, text: str) -> Iterator[Draft]:
        """The statement alone, for when nothing around it helps. Its names then mean nothing."""
        statement = " ".join(self._site.statement) + " " * self._site.before[-1:].isspace()
        for ending, real in self._endings(text):
            for opening, closing in _SURROUNDINGS:
                yield Draft((opening + statement).encode(), ending, f"\n{closing}".encode(), real)

    def _endings(self, text: str) -> Iterator[tuple[bytes, int | None]]:
        site, rest, closers = self._site, self._rest, _closers(self._site, text)
        written = [*site.statement, *words(text)]
        last = (words(closers + rest) or written or [";"])[-1]
        if last in (";", "{", "}", ":") or (site.statement_goes_on and not rest):
            likeliest = ""
        elif written[:1] in (["case"], ["default"]) and "->" not in written:
            likeliest = ": break;" if self._has_old_labels else " -> {}"
        else:
            likeliest = " {}" if written and written[0] in _WITH_A_BODY else ";"
        wants_operand = bool(written) and not (
            is_name(written[-1]) or written[-1][-1] in ";{}()]\"'"
        )
        for outer in dict.fromkeys((likeliest, *_ENDINGS)):
            for inner in (
                (" x", "") if wants_operand and not written[-1][0].isdigit() else ("", " x")
            ):
                real = 0 if inner or closers else len(rest.encode()) if outer else None
                yield (inner + closers + rest + outer).encode(), real

    @cached_property
    def _rest(self) -> str:
        """What belongs to the statement, of the line after the cursor."""
        line = self._site.after.partition("\n")[0] if self._site.statement_goes_on else ""
        code = mask(line)
        stop = re.search(r"[{};]", code)
        return line[: stop.end() - (stop[0] == "}") if stop else len(code.rstrip())]

    @cached_property
    def _has_old_labels(self) -> bool:
        site = self._site
        block = mask(site.before[site.braces[-1].offset :]) if site.braces else ""
        return bool(re.search(r"\bcase\b[^:>;]*:", block))

    @cached_property
    def _surroundings(self) -> tuple[list[bytes], bytes]:
        """Without the half-typed lines elsewhere that would derail a parser."""
        site, closers = self._site, _closers(self._site, "")
        code = mask(site.after)
        braces = len(site.braces) + code.count("{") - code.count("}")
        start, end = len(site.before), len(site.before) + len(closers) + len(self._rest)
        source = f"{site.before}{closers}{site.after}\n{'}' * braces}"
        source = _without_broken_lines(source, start, end)
        before = source[:start]
        # The line above may lack only its semicolon.
        above, newline, line = before.rpartition("\n")
        mended = [f"{above}\n;{line}"] if newline and len(site.statement) > len(words(line)) else []
        return [head.encode() for head in (before, *mended)], source[end:].encode()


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
