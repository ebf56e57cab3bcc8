"""Java's tokens, read tolerantly: code at a cursor is rarely valid."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Each ends at its closing mark or, left open, where javac would give up on it.
_COMMENT_OR_LITERAL = r"""
    //[^\n]*
  | /\*[\s\S]*?(?:\*/|\Z)
  | \"\"\"(?:[^"\\]+|\\[\s\S]?|"(?!""))*+(?:\"\"\")?
  | "(?:[^"\\\n]+|\\.?)*+"?
  | '(?:[^'\\\n]+|\\.?)*+'?
"""
_CODE = r"""
    \.?\d(?:[eEpP][+-]|[\w.])*
  | [\w$]+
  | \.\.\. | -> | :: | \+\+ | -- | && | \|\| | <<=? | [-+*/%&|^!=<>]= | \S
"""
_COMMENT_OR_LITERAL_PATTERN = re.compile(_COMMENT_OR_LITERAL, re.VERBOSE)
_TOKEN_PATTERN = re.compile(f"{_COMMENT_OR_LITERAL}|{_CODE}", re.VERBOSE)
_LEXEME_PATTERN = re.compile(rf"{_COMMENT_OR_LITERAL}|{_CODE}|\s", re.VERBOSE)
_SPACED_TOKEN_PATTERN = re.compile(rf"(\s*+)({_COMMENT_OR_LITERAL}|{_CODE})", re.VERBOSE)

KEYWORDS = frozenset(
    """abstract assert boolean break byte case catch char class continue default do double else enum
    extends false final finally float for if implements import instanceof int interface long native
    new null package private protected public return short static strictfp super switch synchronized
    this throw throws transient true try var void volatile while yield""".split()  # noqa: SIM905
)
CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER_OF.values())


class Token(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens(text: str) -> list[Token]:
    """Without comments. `>>` is two tokens, as it is in a type."""
    found = _TOKEN_PATTERN.finditer(text)
    return [Token(match[0], match.start()) for match in found if not is_comment(match[0])]


def words(text: str) -> list[str]:
    return [word for word in _TOKEN_PATTERN.findall(text) if word[0] != "/" or not is_comment(word)]


def lexemes(text: str) -> list[str]:
    """With comments, and each character of whitespace."""
    return _LEXEME_PATTERN.findall(text)


def spaced_words(text: str) -> tuple[list[str], list[str]]:
    """The words, and the whitespace in front of each."""
    found = _SPACED_TOKEN_PATTERN.findall(text.rstrip())
    kept, gaps, skipped = [], [], ""
    for gap, word in found:
        if word[0] == "/" and is_comment(word):
            skipped = " "
        else:
            kept.append(word)
            gaps.append(gap or skipped)
            skipped = ""
    return kept, gaps


def nesting(token: str) -> int:
    """What it adds to the depth of brackets."""
    return (token in CLOSER_OF) - (token in CLOSERS)


def is_comment(token: str) -> bool:
    return token.startswith(("//", "/*"))


def is_name(token: str) -> bool:
    """An identifier or a keyword."""
    return token.replace("$", "_").isidentifier()


def is_identifier(token: str) -> bool:
    return is_name(token) and token not in KEYWORDS


def mask(text: str) -> str:
    """The same offsets, with comments turned to spaces and literals to runs of quotes."""
    return _COMMENT_OR_LITERAL_PATTERN.sub(
        lambda match: (" " if is_comment(match[0]) else '"') * len(match[0]), text
    )


def comments_and_literals(text: str) -> Iterator[re.Match[str]]:
    return _COMMENT_OR_LITERAL_PATTERN.finditer(text)


def first_comment(text: str) -> int | None:
    return next(
        (m.start() for m in _COMMENT_OR_LITERAL_PATTERN.finditer(text) if is_comment(m[0])), None
    )


def ends_in_comment_or_literal(text: str) -> bool:
    """Whether the next character would be part of a comment or a literal."""
    return not mask(text + " x").endswith("x")


def is_open_string(token: str) -> bool:
    """Whether the token is a one-line string literal that lacks its closing quote."""
    return token[:1] == '"' and token[:3] != '"""' and ends_in_comment_or_literal(token)


def trailing_name(text: str) -> str:
    """The part of an identifier that ends the text."""
    start = len(text)
    while start and (text[start - 1].isalnum() or text[start - 1] in "_$"):
        start -= 1
    return text[start:]


def any_begins(names: Sequence[str], prefix: str) -> bool:
    """Of names that are in order."""
    at = bisect_left(names, prefix)
    return at < len(names) and names[at].startswith(prefix)
