"""Where a suggestion may end in a string or in a comment: at its end, or after a word."""

import re
from collections.abc import Iterator

from jdrift.completion.boundary import Boundary
from jdrift.completion.hypothesis import Hypothesis
from jdrift.java.lexer import CLOSERS, nesting
from jdrift.java.sites import Site, SiteKind

_UP_TO_THE_QUOTE = re.compile(r'(?:[^"\\\n]|\\.)*+"')
_END_OF_THE_PROSE = re.compile(r"[ \t]*(?:\n|\*+/)")
_WORD_OR_BRACKET = re.compile(r"\w+(?:['’]\w+)?|[(){}\[\]]")  # noqa: RUF001


def text_boundary(site: Site, text: str) -> Boundary:
    """A comment's site ends with its line. A string's has the closing quote, if that is missing."""
    if site.kind == SiteKind.COMMENT:
        found = _END_OF_THE_PROSE.search(text)
        return Boundary(bool(found), found.start() if found else 0)
    if found := _UP_TO_THE_QUOTE.match(site.typed_string + text):
        return Boundary(True, found.end() - len(site.typed_string) - (not site.missing_quote))
    return Boundary(False, 0)


def word_ends(text: str) -> Iterator[int]:
    """None lies inside a bracket that the text has opened, as in `/owners/{id`."""
    depth = 0
    for found in _WORD_OR_BRACKET.finditer(text):
        depth = max(0, depth + nesting(found[0]))
        if not depth and (found.end() > 1 or found[0] in CLOSERS):
            yield found.end()


def word_cut_points(hypothesis: Hypothesis, text: str) -> Iterator[tuple[int, Hypothesis]]:
    """Each word's end, and the step that wrote it. `text` begins the hypothesis's.

    The last word counts only once the model has written something after it.
    """
    for end in word_ends(hypothesis.text):
        if end <= len(text) and (end < len(hypothesis.text) or hypothesis.ended):
            yield end, hypothesis.as_far_as(end)
