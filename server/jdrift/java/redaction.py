"""Removes the credentials from a file that is being edited, and so is often half-written."""

import re

from jdrift.java.credentials import Offsets, credentials_in

# It overlaps itself, so that one unclosed quote does not hide the literals after it.
_QUOTED = re.compile(r'(?=("[^"\n]+"))')


class CredentialMemory:
    """Remembers one file's credentials, which stay secret while the name beside one is retyped."""

    def __init__(self) -> None:
        self._literals: set[str] = set()

    def find(self, text: str, in_comments: bool = True) -> list[Offsets]:
        found = list(credentials_in(text, in_comments))
        self._literals.update(text[start:end] for start, end in found if text[start] == '"')
        quoted = _QUOTED.finditer(text) if self._literals else ()
        return sorted({*found, *(one.span(1) for one in quoted if one[1] in self._literals)})
