"""A file's lines and indentation."""

import re
from collections import Counter

from jdrift.java.lexer import comments_and_literals

# Not str.splitlines: a form feed or U+2028 ends a line neither in Java nor in an editor.
LINE_END = re.compile(r"\r\n|\r|\n")
_BLOCK_OPENING = re.compile(r"^([ \t]*+)[^\n]*\{[ \t]*\n+(?=([ \t]*+)\S)", re.MULTILINE)
_BLANK_LINE = re.compile(r"[ \t]*\0[ \t]*\n|\0")


def line_spans(text: str) -> list[tuple[int, int]]:
    """Where each line starts and ends, without its terminator."""
    ends = list(LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends)]
    return list(zip(starts, [*(end.start() for end in ends), len(text)], strict=True))


def line_ending(text: str) -> str:
    first = LINE_END.search(text)
    return first[0] if first else "\n"


def indent_at(text: str, offset: int) -> str:
    """The indentation of the line that holds the offset."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_unit(text: str) -> str:
    """What this file most often adds to the indentation inside a brace."""
    steps = Counter(
        inner.removeprefix(outer)
        for outer, inner in _BLOCK_OPENING.findall(text)
        if inner != outer and inner.startswith(outer)
    )
    return steps.most_common(1)[0][0] if steps else "    "


def without_block_comments(text: str) -> str:
    """A window then holds more code for the same tokens."""
    pieces, done = [], 0
    for found in comments_and_literals(text):
        if found[0].startswith("/*"):
            pieces.append(text[done : found.start()])
            done = found.end()
    return _BLANK_LINE.sub(lambda gap: " " * (gap[0] == "\0"), "\0".join([*pieces, text[done:]]))


def squeezed(text: str) -> str:
    """Removes all whitespace, so that formatting the code does not change the result."""
    return "".join(text.split())


def lines_around(text: str, start: int, end: int) -> str:
    last = text.find("\n", end)
    return text[text.rfind("\n", 0, start) + 1 : len(text) if last < 0 else last]
