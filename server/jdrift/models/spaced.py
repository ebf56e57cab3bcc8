"""Java as a model of words reads it: without comments or layout, and a space after each word."""

from jdrift.java.lexer import ends_in_comment_or_literal, trailing_name, words

WORD = r""""(?:[^"\\]|\\.)*" ?|'(?:[^'\\]|\\.)*' ?|\S+ ?| """
"""One word of such a text, with the space that marks its end. No piece spans two."""
_LONGEST_LITERAL = 17  # with its quotes
_LONGEST_WORD = 120


def plain(word: str) -> str:
    """A long literal is emptied, as in the paper: nobody could predict it."""
    is_literal = word[0] in "\"'"
    if is_literal and ends_in_comment_or_literal(
        word
    ):  # left open, it would swallow the words after it
        return '""'
    if is_literal and (len(word) > _LONGEST_LITERAL or not (word.isascii() and word.isprintable())):
        return '""'
    return word if len(word) <= _LONGEST_WORD else '""'


def spaced(text: str) -> str:
    return "".join(f"{plain(word)} " for word in words(text))


def spaced_so_far(text: str) -> str:
    """A name at the end may yet grow."""
    return spaced(text).removesuffix(" " if trailing_name(text) else "")
