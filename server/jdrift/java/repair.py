"""Makes a file that is being typed parse well enough to be judged."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from jdrift.java.lacking import body_of, lacking_in_bracket, with_clauses
from jdrift.java.lexer import CLOSER_OF, CLOSERS, is_name, mask, words
from jdrift.java.sites import Site, opens_a_body
from jdrift.java.types import BOXES

# What the user has yet to type, after the missing brackets.
_ENDINGS = ("", ";", " {}", " -> {}", ": break;", " break;", " {};", " class X {}")
_SURROUNDINGS = [
    ("class X { void f() { ", " } }"),
    ("class X { void f() { switch (x) { ", " } } }"),
    ("class X { ", " }"),
]
_MOST_BROKEN_LINES = 100
_BRACKET = re.compile(r"[(){}\[\]]")
_AUTO_CLOSED = re.compile(r"[)\]]\s*(?:[)\]]|$)")
_CAST = re.compile(rf"(?:(?:\w+\.)*[A-Z]+[a-z]\w*(?:<.*>)?|{'|'.join(BOXES)})(?:\[])*")
_PARAMETERS = re.compile(r"\w+(?:,\s*\w+)+")
_LITERAL = re.compile(r'"+')
_DANGLING = re.compile(r"(?:[.=*/%&|^!?<>]|::|(?<![-+])[-+]|\b(?:new|instanceof))(?=\s*\})")
# A statement that goes on is indented further on its next line.
_RUNS_ON = re.compile(
    r"[;{}][ \t]*+(?:\n[ \t]*+(?=\n))*+\n([ \t]++)(?!public|protected|private|static)"
    r"(?P<line>[^\W\d][^\n;{}]*?)(?<![\s,:(])[ \t]*+(?=(?:\n[ \t]*+(?=\n))*+\n\1[\w$])"
)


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

    @cached_property
    def blanked(self) -> str:
        """The lines that the parser does not see."""
        return " ".join(self._source[start:end] for start, end in self._broken_lines)

    def _endings(self, text: str) -> Iterator[tuple[bytes, int | None]]:
        site, rest = self._site, self._rest
        closers, statement = self._closing(text)
        goes_on_below = site.statement_goes_on and not rest
        if (following := (closers + rest.lstrip())[:1]) in (*CLOSERS, ";", ","):
            closers = lacking_in_bracket([*site.statement, *words(text)], following) + closers
        likeliest = "" if goes_on_below else self._ending_of([*statement, *words(closers + rest)])
        last = (words(text) or site.statement or [";"])[-1]
        has_operand = is_name(last) or last[-1] in ";{}()]\"'" or last[0].isdigit()
        # The user may type on after a bracket that the editor has closed.
        is_auto_closed = _AUTO_CLOSED.match(rest) is not None
        if not closers and rest[:1] == ")" and (sequel := self._after_the_closer(text)):
            yield f"){sequel}{rest[1:]}{likeliest}".encode(), 1
        for outer in dict.fromkeys((likeliest, *_ENDINGS)):
            for inner in ("", " x") if has_operand else (" x", ""):
                real = 1 if is_auto_closed else len(rest.encode()) if outer else None
                yield (inner + closers + rest + outer).encode(), 0 if inner or closers else real

    def _after_the_closer(self, text: str) -> str:
        """What a cast, a lambda's parameters or a switch's selector still lack."""
        site = self._site
        if not site.brackets or words(self._rest)[1:2] not in ([], [")"], [","], [";"]):
            return ""
        bracket = site.brackets[-1]
        keyword, inside = bracket.keyword, site.before[bracket.offset + 1 :] + text
        if keyword == "switch":
            return " {}" * (site.statement[0] != keyword)
        if is_name(keyword) and keyword != "return":
            return ""
        return " x" if _CAST.fullmatch(inside) else " -> {}" * bool(_PARAMETERS.fullmatch(inside))

    def _closing(self, text: str) -> tuple[str, list[str]]:
        """What closes the brackets that are left open, and the outermost statement so far."""
        site = self._site
        opened = [bracket.opener for bracket in site.brackets[len(site.brackets) - site.unclosed :]]
        statements = [list(site.statement)]  # one for each open brace
        for word in words(text):
            if word in CLOSERS and opened and opened.pop() == "{":
                statements.pop()
            statements[-1].append(word)
            if word in CLOSER_OF:
                opened.append(word)
            if word == "{":
                statements.append([])
            elif (
                word in (";", "}", ":") and opened[-1:] in ([], ["{"]) and _is_over(statements[-1])
            ):
                statements[-1] = []
        closers = ""
        for opener in reversed(opened):
            if opener == "{":
                inner = statements.pop()
                is_array = statements[-1][-2:-1] in (["="], ["]"])
                closers += "" if is_array else self._ending_of(inner)
            closers += CLOSER_OF[opener]
        return closers, statements[0]

    def _ending_of(self, statement: list[str]) -> str:
        if not statement or statement[-1] in (";", "{") or _is_over(statement):
            return ""
        if statement[0] in ("case", "default") and "->" not in statement:
            return ": break;" if self._has_old_labels else " -> {}"
        return f"{lacking_in_bracket(statement, ';')};" if body_of(statement) else " {}"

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
    def _source(self) -> str:
        """With its brackets closed."""
        site, code = self._site, mask(self._site.after)
        braces = len(site.braces) + code.count("{") - code.count("}")
        after = with_clauses(f"{site.after}\n{'}' * braces}", site.braces)
        return site.before + self._closing("")[0] + after

    @cached_property
    def _statement_end(self) -> int:
        return len(self._site.before) + len(self._closing("")[0]) + len(self._rest)

    @cached_property
    def _broken_lines(self) -> list[tuple[int, int]]:
        spans = _broken_lines(self._source, range(self._site.start, self._statement_end + 1))
        return [(a, b) for a, b in spans if b < len(self._site.before) or self._statement_end < a]

    @cached_property
    def _surroundings(self) -> tuple[list[bytes], bytes]:
        """Without the half-typed lines elsewhere that would derail a parser."""
        source = self._source
        for start, end in self._broken_lines:
            source = source[:start] + " " * (end - start) + source[end:]
        before = source[: len(self._site.before)]
        # The line above may lack only its semicolon.
        above, newline, line = before.rpartition("\n")
        has_begun_above = newline and len(self._site.statement) > len(words(line))
        mended = [f"{above}\n;{line}"] if has_begun_above else []
        return [head.encode() for head in (before, *mended)], source[self._statement_end :].encode()


def _is_over(statement: list[str]) -> bool:
    if statement[-1] == ":":
        return statement[0] in ("case", "default")
    return statement[-1] == ";" or (
        statement[-1] == "}"
        and opens_a_body(statement[: statement.index("{")] if "{" in statement else [])
    )


def _broken_lines(source: str, statement: range) -> Iterator[tuple[int, int]]:
    """`statement` is the one at the cursor, which may be laid out in any way."""
    code, done = mask(source), 0
    dangling = (mark.start() for mark in _DANGLING.finditer(code))
    run_on = (at for one in _RUNS_ON.finditer(code) if (at := one.start("line")) not in statement)
    found = sorted(
        {*_unclosed_literals(source, code), *_unclosed_brackets(code), *dangling, *run_on}
    )
    for offset in found[:_MOST_BROKEN_LINES]:
        line_start, line_end = code.rfind("\n", 0, offset) + 1, code.find("\n", offset)
        start = max(line_start, *(code.rfind(mark, line_start, offset) + 1 for mark in ";{}"))
        stop = re.compile(r"[;{}]").search(code, offset, line_end)
        end = stop.start() if stop else line_end
        if done <= start < end:
            yield start, (done := end)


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
