"""Where a suggestion may end in a string or in Javadoc: at the closing quote, or after a word."""

import re
from collections.abc import Iterator

from jdrift.completion.boundary import Boundary
from jdrift.completion.hypothesis import Hypothesis
from jdrift.java.lexer import CLOSERS, nesting
from jdrift.java.sites import Site

_UP_TO_THE_QUOTE = re.compile(r'(?:[^"\\\n]|\\.)*+"')
_WORD_OR_BRACKET = re.compile(r"\w+(?:['’]\w+)?|[(){}\[\]]")  # noqa: RUF001


def string_boundary(site: Site, text: str) -> Boundary:
    """The closing quote belongs to the site only where the editor has not written one."""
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
