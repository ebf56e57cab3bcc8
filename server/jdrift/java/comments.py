"""The comment at a cursor, and what a file's other comments say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from jdrift.java.lexer import comments_and_literals, is_comment

_MARGIN = re.compile(r"[ \t]*(?:/\*+|//+|\*+(?!/))?[ \t]*")
# The rest of the cursor's line, and the lines with a star. The editor may not have closed them.
_REST_OF_A_BLOCK = re.compile(r"(?:[ \t]*\n[ \t]*\*(?!/)(?:(?!\*/).)*)*(?:\s*\*/)?")
_END_OF_A_LINE = re.compile(r"[ \t]*(?:\n|\Z|\*+/)")
_NEXT_LINE = re.compile(r"\n[ \t]*")


@dataclass(frozen=True)
class Comment:
    """One that the cursor is in. A run of `//` lines counts as one comment."""

    above: str
    """From the comment's opening to the cursor."""
    below: str
    """From the cursor to the comment's end."""
    code_below: str

    @property
    def typed(self) -> str:
        """The cursor's line, without its margin."""
        return without_margin(self.above.rpartition("\n")[2])

    @property
    def has_its_margin(self) -> bool:
        """Whether the cursor's line has its star or its slashes."""
        return bool(self.above.rpartition("\n")[2].removesuffix(self.typed).strip())

    @property
    def is_at_a_line_end(self) -> bool:
        return bool(_END_OF_A_LINE.match(self.below + self.code_below))

    @cached_property
    def lines_above(self) -> list[str]:
        """The whole lines above the cursor's, without their margins."""
        return [without_margin(line).rstrip() for line in self.above.split("\n")[:-1]]


def comment_at(before: str, after: str) -> Comment | None:
    """None in a literal. `before` must end in a comment or a literal."""
    start, end = max(comment_spans(before), default=(0, -1))
    if end != len(before):
        return None
    rest = _REST_OF_A_BLOCK.match(after) if before.startswith("/*", start) else None
    return Comment(before[start:], rest[0] if rest else "", after[rest.end() if rest else 0 :])


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    start = end = -1
    for one in comments_and_literals(text):
        if is_comment(one[0]):
            is_in_a_run = start >= 0 and text[start + 1] == one[0][1] == "/"
            if not (is_in_a_run and _NEXT_LINE.fullmatch(text, end, one.start())):
                yield from [(start, end)] * (start >= 0)
                start = one.start()
            end = one.end()
    yield from [(start, end)] * (start >= 0)


def prose_of(comment: str) -> str:
    """The comment's lines, without their margins and without the empty ones at the start."""
    return "\n".join(map(without_margin, comment.removesuffix("*/").split("\n"))).lstrip("\n")


def without_margin(line: str) -> str:
    margin = _MARGIN.match(line)
    return line[margin.end() :] if margin else line
