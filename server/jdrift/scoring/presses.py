"""Code, cut into the keys that would write it in an editor."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_KEY = re.compile(r"\n[ \t]*|.")
_CLOSER_OF = {"(": ")", "[": "]", '"': '"'}


class Key(NamedTuple):
    text: str
    before: str
    after: str
    """The text before and after the cursor, once the key is pressed."""


def presses(before: str, written: str, after: str) -> Iterator[Key]:
    """The keys that type `written`. As in VS Code, Enter indents and brackets and quotes close."""
    closers = ""
    for key in _KEY.findall(written):
        if closers.startswith(key) and (key == '"' or not closers.startswith('"')):
            closers = closers[1:]
        elif not closers.startswith('"'):
            closers = _CLOSER_OF.get(key, "") + closers
        before += key
        yield Key(key, before, closers + after)
