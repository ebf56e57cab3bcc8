"""Removes the credentials from a file that is being edited, and so is often half-written."""

import re
from functools import cached_property

from jdrift.java.credentials import Offsets, credentials_in, emptied
from jdrift.java.lexer import comments_and_literals, is_comment

# It overlaps itself, so that one unclosed quote does not hide the literals after it.
_QUOTED = re.compile(r'(?=("[^"\n]+"))')
_WORD = re.compile(r"[^\W_]{3,}")
# So many characters in a row count as a part of a credential.
_RUN = 4
_VALUE = re.compile(r"[\w!#%&+@^$-]{6,}")
_UNLIKE_PROSE = re.compile(r"[\d!#%&+@^]")


class CredentialMemory:
    """Remembers one file's credentials, which stay secret while the name beside one is retyped."""

    def __init__(self) -> None:
        self._literals: set[str] = set()

    def find(self, text: str, in_comments: bool = True) -> list[Offsets]:
        found = list(credentials_in(text, in_comments))
        self._literals.update(text[start:end] for start, end in found if text[start] == '"')
        return self._with_remembered(text, _with_repeats(text, found) if in_comments else found)

    def recall(self, text: str) -> list[Offsets]:
        """Like `find`, but it remembers nothing new, since the text may end in half a literal."""
        return self._with_remembered(text, list(credentials_in(text)))

    def _with_remembered(self, text: str, found: list[Offsets]) -> list[Offsets]:
        quoted = _QUOTED.finditer(text) if self._literals else ()
        return sorted({*found, *(one.span(1) for one in quoted if one[1] in self._literals)})


def _with_repeats(text: str, found: list[Offsets]) -> list[Offsets]:
    """Adds the comments that repeat a credential. A plain word such as `admin` may be prose."""
    literals = " ".join(text[start:end] for start, end in found if text[start] == '"')
    if not (values := set(filter(_UNLIKE_PROSE.search, _VALUE.findall(literals)))):
        return found
    comments = (one for one in comments_and_literals(text) if is_comment(one[0]))
    return found + [one.span() for one in comments if values & {*_VALUE.findall(one[0])}]


class FileSecrets:
    """One file's credentials, and whether a text would give some of them away."""

    def __init__(self, text: str, found: list[Offsets]) -> None:
        # A comment that repeats a credential does not make its words public.
        self._text, self._found = text, sorted(_with_repeats(text, found))
        self._values = set(filter(None, (text[start:end].strip('"') for start, end in found)))

    def are_revealed_by(self, text: str) -> bool:
        """True for a credential's beginning, and for a word that shares some letters with one.

        A word that the rest of the file holds too gives nothing away.
        """
        if not (text and self._values):
            return False
        if any(one.startswith(text) or (one[2:] and one in text) for one in self._values):
            return True
        unknown = _words_in(text) - self._public_words
        return any(not self._secret_runs.isdisjoint(_runs_in(word)) for word in unknown)

    @cached_property
    def _public_words(self) -> set[str]:
        return _words_in(emptied(self._text, self._found))

    @cached_property
    def _secret_runs(self) -> set[str]:
        secret_words = _words_in(" ".join(self._values)) - self._public_words
        return {run for word in secret_words for run in _runs_in(word)}


def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _runs_in(word: str) -> set[str]:
    """A model that misremembers `swordfish9` as `swordfish5` still gives most of it away."""
    return {word[at : at + _RUN] for at in range(max(1, len(word) - _RUN + 1))}
