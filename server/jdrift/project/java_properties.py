"""Java's `.properties` format, which Gradle and Eclipse both use."""

import re
from pathlib import Path
from typing import NamedTuple

from jdrift.workspace.disk import decode

_ENTRY = re.compile(
    r"""^[ \t\f]*+ (?![\#!]) (?P<key>(?:[^\s:=\\]++|\\\n[ \t\f]*+|\\.)++)
        (?:[ \t\f]|\\\n)*+ [:=]? (?P<value>(?:[^\n\\]++|\\[\s\S])*+)""",
    re.VERBOSE | re.MULTILINE,
)
_CONTINUATION_OR_ESCAPE = re.compile(r"\\(?:\n[ \t\f]*|u([0-9a-fA-F]{4})|(.))")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


class Property(NamedTuple):
    text: str
    place: str
    """`path:line`"""


def parse_properties(path: Path, content: bytes) -> dict[str, Property]:
    text, found = decode(path, content), {}
    line, counted = 1, 0
    for entry in _ENTRY.finditer(text):
        line, counted = line + text.count("\n", counted, entry.start()), entry.start()
        key, value = (_CONTINUATION_OR_ESCAPE.sub(_unescaped, part) for part in entry.groups())
        found[key] = Property(value.strip(), f"{path}:{line}")
    return found


def _unescaped(escape: re.Match[str]) -> str:
    code, letter = escape.groups("")
    return chr(int(code, 16)) if code else _CONTROLS.get(letter, letter)
