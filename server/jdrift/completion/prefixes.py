"""Where half a statement can end: after a word, a literal or a closed bracket."""

from collections.abc import Iterator

from jdrift.completion.hypothesis import Hypothesis
from jdrift.java.lexer import (
    CLOSERS,
    ends_in_comment_or_literal,
    is_name,
    nesting,
    tokens,
)

# Fewer letters than this are quicker typed than read.
_FEWEST_LETTERS = 2


def cut_points(hypothesis: Hypothesis, text: str) -> Iterator[tuple[int, Hypothesis]]:
    """Each one's length, and the step that settles it. `text` begins the hypothesis's."""
    steps = list(hypothesis.back_to_the_root())
    for end in prefix_ends(text):
        # `get` is not settled until something other than a letter follows it.
        settled = end + (text[end - 1].isalnum() or text[end - 1] in "_$")
        while steps and len(steps[-1].text) < settled:
            steps.pop()
        if steps:
            yield end, steps[-1]


def prefix_ends(text: str) -> Iterator[int]:
    """After the first statement, only whole ones are kept."""
    depth, angles, is_past_one = 0, 0, False
    for token in tokens(text):
        word = token.text
        depth = max(0, depth + nesting(word))
        # The type may have been typed already, so only the gap tells `<String` from `< limit`.
        opens_types = word == "<" and not text[token.end : token.end + 1].isspace()
        angles = max(0, angles + opens_types - (word == ">")) * (word != ";")
        is_over = not depth and word in (";", "}")
        is_long = sum(map(str.isalnum, text[: token.end])) >= _FEWEST_LETTERS
        if is_over or (is_long and not (depth or angles or is_past_one) and _can_end(word)):
            yield token.end
        is_past_one |= is_over


def _can_end(word: str) -> bool:
    return (
        is_name(word)
        or word in CLOSERS
        or word[0].isdigit()
        or (word[0] in "\"'" and not ends_in_comment_or_literal(word))
    )
