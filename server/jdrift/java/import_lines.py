"""Where an import goes in a file."""

import re
from collections.abc import Iterable

from jdrift.java.layout import line_ending
from jdrift.java.lexer import mask

IMPORT = re.compile(r"import\s+(static\s+)?([\w$.*]+)\s*;")
_HEADER_LINE = re.compile(r"(?<![\w$.])(package|import\s+static|import)\s+([\w$.*]+)\s*;")
_REST_OF_LINE = re.compile(r"([ \t]*(//[^\r\n]*|/\*[\s\S]*?\*/))?")
# A comment that is not Javadoc.
_LICENCE = re.compile(r"\ufeff?(\s*(//[^\r\n]*|/\*(?!\*)[\s\S]*?\*/))*\s*")


def import_edits(text: str, names: Iterable[str]) -> dict[int, str]:
    """What to insert, by offset. Imports that are in order stay so."""
    header, newline = list(_HEADER_LINE.finditer(mask(text.replace("\r", "\n")))), line_ending(text)
    edits: dict[int, str] = {}
    for name in sorted({*names}, key=lambda name: (name.startswith("static "), name)):
        *static, qualified = name.split()
        # Static imports are a group of their own.
        group = {line[2]: line for line in header if line[1].split() == ["import", *static]}
        if qualified in group:
            continue
        above = group.get(max((other for other in group if other < qualified), default=""))
        if above or (header and not group):
            at = _end_of(_REST_OF_LINE, text, (above or header[-1]).end())
            is_in_its_group = above or (
                at in edits and bool(static) == ("import static " in edits[at])
            )
            line = newline * (1 if is_in_its_group else 2) + f"import {name};"
        else:
            at = group[min(group)].start() if group else _end_of(_LICENCE, text, 0)
            line = f"import {name};{newline}"
        edits[at] = edits.get(at, "") + line
    return edits


def _end_of(optional: re.Pattern[str], text: str, start: int) -> int:
    found = optional.match(text, start)
    return found.end() if found else start
