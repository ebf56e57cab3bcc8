"""A simulated user, in an editor that closes brackets, indents, and adds imports.

There is a request after each key. A suggestion that is wholly right is accepted, for one key.
Whitespace, comments and imports count for nothing.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable

from tree_sitter import Node

from jdrift.java.import_lines import IMPORT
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
from jdrift_eval.bench.results import Keys

Ask = Callable[[str, str, str], str]
"""From the text before and after the cursor to a suggestion. The third is what will be typed."""

_IMPORT_LINE = re.compile(rf"(?m)^[ \t]*{IMPORT.pattern}[ \t]*\n")
_BODIES = ("block", "constructor_body")
_CONDITIONS = {f"{kind}_statement" for kind in ("if", "while", "do", "for", "enhanced_for")}


def type_again(before: str, code: str, after: str, ask: Ask) -> dict[str, Keys]:
    """By the kind of site."""
    code = _without_comments(code).strip()
    draft = TypedText(before, code, after)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    cursor, rest = 0, ""
    while (cursor := draft.past_imports(cursor)) < len(code):
        offered = ""
        if not draft.is_in_a_literal(cursor):
            offered = ask(*draft.around(cursor), code[cursor:])
            shown = bool(offered.strip())
            tallies[draft.site_at(cursor)].update(
                requests=1, shown=shown, repeated=shown and offered == rest
            )
        if end := accepted_until(code, cursor, offered):
            tallies[draft.site_at(cursor)].update(right=1, keys=1)
        else:
            end = cursor + (len(code[cursor:]) - len(code[cursor:].lstrip()) or 1)
            tallies[draft.site_at(cursor)].update(keys=not code[cursor].isspace())
        for at in range(cursor, end):
            tallies[draft.site_at(at)].update(characters=not code[at].isspace())
        typed, cursor = code[cursor:end], end
        rest = offered.removeprefix(typed) if offered.startswith(typed) else ""
    return {site: Keys(**tally) for site, tally in tallies.items()}


def accepted_until(code: str, cursor: int, offered: str) -> int | None:
    """Where in the code a suggestion ends, if it is the code's own tokens, and whole ones."""
    start = re.search(r"[\w$]*$|$", code[:cursor]).start()  # type: ignore[union-attr]
    written = words(code[start:cursor] + offered)
    true = tokens(code[start:])[: len(written)]
    is_right = offered.strip() and written == [token.text for token in true]
    return start + true[-1].end if is_right and start + true[-1].end > cursor else None


class TypedText:
    """What the editor holds when the code is typed up to a cursor."""

    def __init__(self, before: str, code: str, after: str) -> None:
        self._before, self._code, self._after = before, code, after
        self._tokens = tokens(code)
        self._ends = [token.end for token in self._tokens]
        self._used_elsewhere = {*words(_IMPORT_LINE.sub("", before) + after), "*"}
        self._closers = _closers(self._tokens)
        root = parse_text(before + code + after).root_node
        places = (len(before) + token.start for token in self._tokens)
        self._sites = [_site(root.descendant_for_byte_range(at, at + 1) or root) for at in places]

    def around(self, cursor: int) -> tuple[str, str]:
        """An import is there once its name has been typed."""
        typed = self._code[:cursor]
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
        return head, "".join(self._closing(*pair, cursor) for pair in opened) + self._after

    def past_imports(self, cursor: int) -> int:
        while found := IMPORT.match(self._code, cursor):
            cursor = len(self._code) - len(self._code[found.end() :].lstrip())
        return cursor

    def site_at(self, cursor: int) -> str:
        return self._sites[bisect_right(self._ends, cursor)]

    def is_in_a_literal(self, cursor: int) -> bool:
        token = self._tokens[bisect_right(self._ends, cursor)]
        return token.start < cursor and token.text[0] in "\"'"

    def _closing(self, opener: Token, closer: Token, cursor: int) -> str:
        """Enter between two braces puts the second on a line of its own."""
        line = self._code[: closer.start].rpartition("\n")[2]
        is_below = (
            opener.text == "{" and "\n" in self._code[opener.end : cursor] and not line.strip()
        )
        return f"\n{line}" * is_below + closer.text


def _closers(code: list[Token]) -> list[tuple[Token, Token]]:
    """Each opening bracket, in order, with its closer."""
    opened, pairs = [], []
    for token in code:
        if token.text in CLOSER_OF:
            opened.append(token)
        elif token.text in CLOSERS:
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


def _without_comments(code: str) -> str:
    for found in reversed(list(comments_and_literals(code))):
        if is_comment(found[0]):
            head, tail = code[: found.start()].rstrip(" \t"), code[found.end() :]
            is_a_whole_line = head.endswith("\n") and tail.startswith("\n")
            code = head + (
                tail[1:] if is_a_whole_line else tail if tail[:1].isspace() else f" {tail}"
            )
    return code
