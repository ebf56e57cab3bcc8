"""How many keys a text takes in an IDE. The ranker and the typing benchmark both count so."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from jdrift.java.lexer import (
    CLOSERS,
    ends_in_comment_or_literal,
    is_identifier,
    is_name,
    lexemes,
)

KEYS_FOR_A_NAME = 4
"""The IDE's list finishes a known name for three letters and Enter."""
KEYS_TO_READ = 1
"""What each new suggestion costs, whether it is taken or not."""
KEYS_TO_ACCEPT = 1

Count = TypeVar("Count", int, float)

_BEFORE_A_NEW_NAME = frozenset(
    "boolean byte char class double enum float int interface long short var void ] ...".split()  # noqa: SIM905
)
# These are keywords only where they come before a name that exists already.
_BEFORE_A_KNOWN_NAME = frozenset(["permits", "when", "yield"])
# Enter indents, moves a closing brace down, and writes the stars of a block comment.
_INDENTATION = re.compile(r"\n\s*(?=\})|(?<=\n)[ \t]+")
_COMMENT_FRAME = re.compile(r"(?:\n[ \t]*| )?\*/\Z|(?<=\n)[ \t]*(?:\* ?)?")
# What VS Code's "Accept Next Word" takes at a time: a word, or marks up to the end of a gap.
_WORD = re.compile(r"[\w$]+|[^\w$\s]*\s+|[^\w$\s]+")


def ide_keys(text: str) -> list[int]:
    """For each character, 1 if the user presses a key for it, and 0 if the IDE writes it."""
    keys: list[int] = []
    gaps = _ones_but(_INDENTATION, text)
    is_declared = False
    earlier: list[str] = []
    for lexeme in lexemes(text):
        start = len(keys)
        if lexeme.isspace():
            keys.append(gaps[start])
            continue
        keys += _keys_of(lexeme, is_declared)
        ends_a_type = lexeme == ">" and not text[start - 1 : start].isspace()
        earlier.append(lexeme)
        is_declared = ends_a_type or precedes_a_new_name(earlier)
    return keys


def precedes_a_new_name(words: Sequence[str]) -> bool:
    """Whether a name right after these words is being declared, so that no list has it."""
    if not words or words[-1] in _BEFORE_A_KNOWN_NAME:
        return False
    if words[-1] in _BEFORE_A_NEW_NAME:
        return True
    return is_identifier(words[-1]) and not _ends_in_an_annotation(words)


def _ends_in_an_annotation(words: Sequence[str]) -> bool:
    before = len(words) - 2
    while before > 1 and words[before] == ".":
        before -= 2
    return before >= 0 and words[before] == "@"


def words_to_accept(text: str, keys: Sequence[Count]) -> Iterator[tuple[int, Count]]:
    """Where each word of a suggestion ends, and the keys that taking only that word saves."""
    for word in _WORD.finditer(text):
        yield word.end(), max(0, sum(keys[word.start() : word.end()]) - KEYS_TO_ACCEPT)


def _keys_of(lexeme: str, is_declared: bool) -> list[int]:
    if lexeme in CLOSERS:
        return [0]
    if is_name(lexeme) and not (is_declared and is_identifier(lexeme)):
        return [int(at < KEYS_FOR_A_NAME) for at in range(len(lexeme))]
    keys = _ones_but(_COMMENT_FRAME if lexeme.startswith("/*") else _INDENTATION, lexeme)
    if lexeme[0] in "\"'" and not ends_in_comment_or_literal(lexeme):
        keys[-1] = 0  # the editor has closed the quote
    return keys


def _ones_but(free: re.Pattern[str], text: str) -> list[int]:
    keys = [1] * len(text)
    for found in free.finditer(text):
        keys[found.start() : found.end()] = [0] * len(found[0])
    return keys
