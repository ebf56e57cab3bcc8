"""What an editor holds while some code is typed. It closes brackets and adds imports."""

import re
from bisect import bisect_right

from tree_sitter import Node

from jdrift.java.import_lines import IMPORT
from jdrift.java.layout import indent_at
from jdrift.java.lexer import (
    CLOSER_OF,
    CLOSERS,
    Token,
    comments_and_literals,
    is_comment,
    tokens,
    words,
)
from jdrift.java.syntax import ancestors, parse_text

_IMPORT_LINE = re.compile(rf"(?m)^[ \t]*{IMPORT.pattern}[ \t]*\n")
_BODIES = ("block", "constructor_body")
_CONDITIONS = {f"{kind}_statement" for kind in ("if", "while", "do", "for", "enhanced_for")}


class TypedText:
    """`code` goes between `before` and `after`. A cursor is an offset in `code`."""

    def __init__(self, before: str, code: str, after: str) -> None:
        self._before, self.code, self._after = before, code, after
        self._tokens = tokens(code)
        self._ends = [token.end for token in self._tokens]
        self._used_elsewhere = {*words(_IMPORT_LINE.sub("", before) + after), "*"}
        self._closers = _closers(self._tokens)
        self._prose = list(comments_and_literals(code))
        self._root = parse_text(before + code + after).root_node

    def around(self, cursor: int) -> tuple[str, str]:
        """The text before and after the cursor. An import is there once its name is typed."""
        typed = self.code[:cursor]
        whole = self._tokens[: bisect_right(self._ends, cursor)]
        used = self._used_elsewhere | {
            *words(_IMPORT_LINE.sub("", typed[: whole[-1].end if whole else 0]))
        }
        head = _IMPORT_LINE.sub(
            lambda line: line[0] * (line[2].rpartition(".")[2] in used), self._before + typed
        )
        opened = (
            pair for pair in reversed(self._closers) if pair[0].end <= cursor <= pair[1].start
        )
        closers = "".join(self._closing(*pair, cursor) for pair in opened)
        return head, self._end_of_prose(cursor) + closers + self._after

    def past_imports(self, cursor: int) -> int:
        while found := IMPORT.match(self.code, cursor):
            cursor = len(self.code) - len(self.code[found.end() :].lstrip())
        return cursor

    def site_at(self, cursor: int) -> str:
        """The kind of site at which the character after the cursor is typed."""
        if prose := self.prose_at(cursor + 1, is_past_a_key=True):
            return "comment" if is_comment(prose[0]) else "string"
        following = self._tokens[bisect_right(self._ends, cursor) :][:1] or self._tokens[-1:]
        at = len(self._before) + (following[0].start if following else 0)
        return _site(self._root.descendant_for_byte_range(at, at + 1) or self._root)

    def prose_at(self, cursor: int, is_past_a_key: bool = False) -> re.Match[str] | None:
        """The comment or the literal that holds the cursor."""
        around = (one for one in self._prose if one.start() < cursor < one.end() + is_past_a_key)
        return next(around, None)

    def _end_of_prose(self, cursor: int) -> str:
        """The editor closes a quote at once, and a block comment after `/**` or Enter."""
        if not (prose := self.prose_at(cursor)):
            return ""
        typed = self.code[prose.start() : cursor]
        if not is_comment(prose[0]):
            return '\n"""' if typed.startswith('"""') else typed[0]
        if typed.startswith("/*") and "\n" in typed:
            return f"\n{indent_at(self._before + self.code, len(self._before) + prose.start())} */"
        return " */" * (typed.startswith("/*") and len(typed) > len("/*"))

    def _closing(self, opener: Token, closer: Token, cursor: int) -> str:
        """Enter between two braces puts the second on a line of its own."""
        line = self.code[: closer.start].rpartition("\n")[2]
        is_below = (
            opener.text == "{" and "\n" in self.code[opener.end : cursor] and not line.strip()
        )
        return f"\n{line}" * is_below + closer.text


def _closers(code: list[Token]) -> list[tuple[Token, Token]]:
    """Each opening bracket that the code closes, in order, with its closer."""
    opened, pairs = [], []
    for token in code:
        if token.text in CLOSER_OF:
            opened.append(token)
        elif token.text in CLOSERS and opened:
            pairs.append((opened.pop(), token))
    return sorted(pairs, key=lambda pair: pair[0].start)


def _site(node: Node) -> str:
    """`block` is a block's first statement, and `declaration` all that is outside any."""
    for child, parent in zip([node, *ancestors(node)], ancestors(node), strict=False):
        if parent.type in _BODIES and child.is_named:
            is_first = child == next(one for one in parent.named_children if not one.is_extra)
            return "block" if is_first else "statement"
        is_header = parent.type in _CONDITIONS and child.is_named and child.type not in _BODIES
        if is_header and not child.type.endswith("_statement"):
            return "condition"
    return "declaration"
