"""Where an import goes in a file."""

import re
from collections.abc import Iterable

from jdrift.java.layout import line_ending
from jdrift.java.lexer import mask

_HEADER_LINE = re.compile(r"(?<![\w$.])(package|import\s+static|import)\s+([\w$.*]+)\s*;")
_REST_OF_LINE = re.compile(r"([ \t]*//[^\r\n]*)?")


def import_edits(text: str, names: Iterable[str]) -> dict[int, str]:
    """What to insert, by offset. Imports that are in order stay so."""
    header, newline = list(_HEADER_LINE.finditer(mask(text.replace("\r", "\n")))), line_ending(text)
    imports = {line[2]: line for line in header if line[1] == "import"}
    edits: dict[int, str] = {}
    for name in sorted({*names} - {*imports}):
        above = imports.get(max((other for other in imports if other < name), default=""))
        if above or (header and not imports):
            rest = _REST_OF_LINE.match(text, (above or header[-1]).end())
            assert rest
            at = rest.end()
            line = newline * (1 if above or at in edits else 2) + f"import {name};"
        else:
            at = imports[min(imports)].start() if imports else int(text.startswith("\ufeff"))
            line = f"import {name};{newline}"
        edits[at] = edits.get(at, "") + line
    return edits
