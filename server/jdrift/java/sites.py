"""What kind of code belongs at a cursor, and what already stands around it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from jdrift.java.layout import indent_at, indent_unit
from jdrift.java.lexer import (
    CLOSER_OF,
    CLOSERS,
    is_name,
    is_open_string,
    mask,
    nesting,
    tokens,
    trailing_name,
    words,
)

_STRUCTURE = re.compile(r"[(){}\[\];]")
_CONDITION_KEYWORDS = frozenset({"if", "while", "for", "catch"})
_HEADERS_WITH_SEMICOLONS = frozenset({"for", "try"})
_EXPRESSION_MARKS = frozenset({"=", "->", "return", "new", "throw"})
_STATEMENT_OPENERS = frozenset({"@", "}", "++", "--", "(", "{", "<"})
_TYPE_KEYWORDS = frozenset({"class", "interface", "enum", "record"})
# A brace after one of these opens an array's elements.
_BEFORE_ELEMENTS = ("=", "]", "(", ",")
_CASE_LABELS = re.compile(r"(\s*(case\b[^:;>]*|default\s*):(?!:))*")
_METHOD_HEADER_END = re.compile(r"\)\s*(throws\b[^(){};]*)?$")
# Enough of the following code to see how the statement ends.
_LOOKAHEAD = 2000
_TAIL_TOKENS = 200


class SiteKind(StrEnum):
    STATEMENT = "statement"
    CONDITION = "condition"
    BLOCK = "block"
    STRING = "string"
    COMMENT = "comment"


@dataclass(frozen=True)
class Bracket:
    """One that is still open at the cursor."""

    opener: str
    offset: int
    statement_start: int
    keyword: str
    """The word in front of it."""

    @property
    def allows_semicolons(self) -> bool:
        return self.opener == "(" and self.keyword in _HEADERS_WITH_SEMICOLONS


@dataclass(frozen=True)
class Site:
    """A cursor in code, in a string or in a comment. Lines end in LF."""

    before: str
    after: str
    kind: SiteKind
    statement: tuple[str, ...]
    """The current statement's tokens, up to the cursor."""
    brackets: tuple[Bracket, ...]
    """The statement's open parentheses and square brackets, outermost first."""
    braces: tuple[Bracket, ...]
    """The enclosing braces, outermost first."""
    indent: str
    """The indentation of the current statement."""
    unit: str
    start: int
    """Where the current statement starts."""
    may_run_on: bool = False
    """A suggestion may go into the statement's body, and on to the end of an unfinished block."""

    @property
    def is_in_text(self) -> bool:
        return self.kind in (SiteKind.STRING, SiteKind.COMMENT)

    @property
    def typed_string(self) -> str:
        """What the string at the cursor holds so far, without its opening quote."""
        return self.statement[-1][1:] if self.kind == SiteKind.STRING else ""

    @property
    def missing_quote(self) -> str:
        """The closing quote of the string at the cursor, unless the editor has written it."""
        return '"' * (self.kind == SiteKind.STRING and not self.after.startswith('"'))

    @property
    def code_after(self) -> str:
        """`after`, without the quote that closes the string at the cursor."""
        return self.after.removeprefix('"') if self.kind == SiteKind.STRING else self.after

    @cached_property
    def tail_start(self) -> int:
        """Where the statement's last tokens start. An array's elements may fill a whole file."""
        tail = tokens(self.before[self.start :])[-_TAIL_TOKENS:]
        return self.start + (tail[0].start if tail else 0)

    @cached_property
    def header(self) -> list[str]:
        """The tokens of the statement or declaration in front of the innermost brace."""
        if not self.braces:
            return []
        return words(self.before[self.braces[-1].statement_start : self.braces[-1].offset])

    @cached_property
    def is_in_a_list(self) -> bool:
        """Among an array's elements or an enum's constants, which no semicolon has to end."""
        if "enum" in self.header:
            return ";" not in mask(self.before[self.braces[-1].offset :])
        if not self.header:  # a row of an array, or else a bare block
            return bool(self.braces) and self.before[: self.braces[-1].offset].rstrip()[-1:] == "{"
        return self.header[-1] in _BEFORE_ELEMENTS

    @cached_property
    def closing_indent(self) -> str:
        """The indentation of the brace that closes the innermost block."""
        return _indent_of(self.braces[-1], self.before, mask(self.before))

    @cached_property
    def is_in_code(self) -> bool:
        """In a method, a lambda or an initialiser, and not among a type's members."""
        if not self.braces:
            return False
        header = self.header
        return not any(
            word in _TYPE_KEYWORDS and previous != "." and is_name(following)
            for previous, word, following in zip(["", *header], header, header[1:], strict=False)
        )

    @cached_property
    def following(self) -> list[str]:
        return words(self.code_after[:_LOOKAHEAD])

    @property
    def next_token(self) -> str:
        return self.following[0] if self.following else ""

    @property
    def line_before(self) -> str:
        return self.before[self.before.rfind("\n") + 1 :]

    @cached_property
    def rest_of_line(self) -> list[str]:
        return words(self.code_after[:_LOOKAHEAD].partition("\n")[0])

    @cached_property
    def next_line(self) -> list[str]:
        """The first code after the cursor, to the end of its line."""
        return next(filter(None, map(words, self.code_after[:_LOOKAHEAD].split("\n"))), [])

    @property
    def statement_goes_on(self) -> bool:
        """Whether the code after the cursor belongs to this statement."""
        if self.rest_of_line:
            return self.next_token != "}"
        token = self.next_token
        return bool(token) and not is_name(token) and token not in _STATEMENT_OPENERS

    @cached_property
    def unclosed(self) -> int:
        """How many of `brackets` the code after the cursor leaves open."""
        left, depth = len(self.brackets), 0
        for token in self.following:
            if not left:
                break
            if token in CLOSER_OF:
                depth += 1
            elif token in CLOSERS and depth:
                depth -= 1
            elif token in (")", "]"):
                left -= 1
            elif not depth and (
                token == "}" or (token == ";" and not self.brackets[0].allows_semicolons)
            ):
                break
        return left

    def enclosing_method(self) -> tuple[str, str]:
        """`before` and `after`, cut down to the method; whole where there is none."""
        code = mask(self.before)
        for depth, brace in enumerate(self.braces):
            if depth and _METHOD_HEADER_END.search(code[brace.statement_start : brace.offset]):
                start = _first_code(code, brace.statement_start)
                return self.before[start:], until_closed(self.after, len(self.braces) - depth)
        return self.before, self.after


def find_site(before: str, after: str) -> Site:
    code = mask(before)
    opened, statement_start = _open_brackets(code)
    labels = _CASE_LABELS.match(code, statement_start)
    statement_start = labels.end() if labels else statement_start
    braces = [bracket for bracket in opened if bracket.opener == "{"]
    brackets = opened[opened.index(braces[-1]) + 1 :] if braces else opened
    statement = words(before[statement_start:])
    unit = indent_unit(before + after)

    kind, is_first = SiteKind.STATEMENT, bool(braces) and not code[braces[-1].offset + 1 :].strip()
    if statement and is_open_string(statement[-1]) and before.endswith(statement[-1]):
        kind = SiteKind.STRING
    elif brackets and brackets[0].keyword in _CONDITION_KEYWORDS:
        kind = SiteKind.CONDITION
    elif is_first:
        header = code[braces[-1].statement_start : braces[-1].offset].rstrip()
        is_empty = words(after[:_LOOKAHEAD])[:1] in ([], ["}"])
        if is_empty and not header.endswith(_BEFORE_ELEMENTS):
            kind = SiteKind.BLOCK

    line = before[before.rfind("\n") + 1 :]
    is_indented = line.isspace() and not (braces and after.startswith("}"))
    if statement or is_indented or (line.strip() and kind != SiteKind.BLOCK):
        indent = indent_at(before, _first_code(code, statement_start))
    elif braces:
        indent = _indent_of(braces[-1], before, code) + unit
    else:
        indent = ""
    start = _first_code(code, statement_start)
    return Site(
        before, after, kind, tuple(statement), tuple(brackets), tuple(braces), indent, unit, start
    )


def opens_a_body(statement: list[str]) -> bool:
    """Whether a brace after these tokens starts a statement's or declaration's body.

    The other kind of brace lies inside an expression: a lambda, an array, an anonymous class.
    """
    if statement[:1] in (["case"], ["default"]):
        return True
    depth = 0
    for token in statement:
        depth += nesting(token)
        if not depth and token in _EXPRESSION_MARKS:
            return False
    return not depth


def _open_brackets(code: str) -> tuple[list[Bracket], int]:
    """The brackets open at the end of masked code, and where its last statement starts."""
    stack: list[tuple[str, int, int]] = []
    start = 0
    expressions: set[int] = set()  # where they start, so that a long one is read only once

    def keyword(offset: int) -> str:
        return trailing_name(code[max(0, offset - 40) : offset].rstrip())

    for match in _STRUCTURE.finditer(code):
        mark, offset = match[0], match.start()
        if mark in CLOSER_OF:
            stack.append((mark, offset, start))
            start = match.end() if mark == "{" else start
        elif mark in ")]":
            if stack and stack[-1][0] != "{":
                stack.pop()
        elif not (mark == ";" and stack and keyword(stack[-1][1]) in _HEADERS_WITH_SEMICOLONS
                  and stack[-1][0] == "("):  # fmt: skip
            # A parenthesis that an earlier statement left open is not the cursor's business.
            while stack and stack[-1][0] != "{":
                stack.pop()
            start = match.end()
            if mark == "}" and stack:
                _, brace, outer_start = stack.pop()
                in_brackets = stack and stack[-1][0] != "{"
                known = in_brackets or outer_start in expressions
                if known or _brace_in_expression(code[outer_start:brace]):
                    expressions.add(outer_start)
                    start = outer_start
    return [Bracket(mark, at, begin, keyword(at)) for mark, at, begin in stack], start


def _brace_in_expression(header: str) -> bool:
    # Most headers hold no mark at all, and need not be split into tokens.
    return any(mark in header for mark in _EXPRESSION_MARKS) and not opens_a_body(words(header))


def _indent_of(brace: Bracket, before: str, code: str) -> str:
    """A body lines up with the start of its header, and a lambda with the line that opens it."""
    is_inline = _brace_in_expression(code[brace.statement_start : brace.offset])
    return indent_at(
        before, brace.offset if is_inline else _first_code(code, brace.statement_start)
    )


def _first_code(code: str, start: int) -> int:
    return len(code) - len(code[start:].lstrip())


def until_closed(text: str, depth: int) -> str:
    for match in re.finditer(r"[{}]", mask(text)):
        depth += 1 if match[0] == "{" else -1
        if not depth:
            return text[: match.end()]
    return text
