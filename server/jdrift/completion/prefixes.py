"""Where half a statement can end: after a name, a literal or a closed bracket."""

from collections.abc import Iterator

from jdrift.completion.hypothesis import Hypothesis
from jdrift.java.lexer import (
    CLOSERS,
    KEYWORDS,
    ends_in_comment_or_literal,
    is_name,
    nesting,
    tokens,
)

_VALUES = frozenset({"this", "null", "true", "false"})
# Fewer letters than this are quicker typed than read.
_FEWEST_LETTERS = 3


def cut_points(hypothesis: Hypothesis, text: str) -> Iterator[tuple[int, float]]:
    """Each one's length and negative log-likelihood. `text` is a beginning of the hypothesis's."""
    steps = list(hypothesis.back_to_the_root())
    depth, angles, previous = 0, 0, ""
    for token in tokens(text):
        word = token.text
        # `get` is not settled until something other than a letter follows it.
        settled = token.end + (word[-1].isalnum() or word[-1] in "_$")
        while steps and len(steps[-1].text) < settled:
            steps.pop()
        depth = max(0, depth + nesting(word))
        angles = max(0, angles + (word == "<" and previous[:1].isupper()) - (word == ">"))
        is_long = sum(map(str.isalnum, text[: token.end])) >= _FEWEST_LETTERS
        if steps and is_long and not depth and not angles and _ends_an_operand(word):
            yield token.end, steps[-1].nll
        previous = word


def _ends_an_operand(word: str) -> bool:
    if is_name(word):
        return word in _VALUES or word not in KEYWORDS
    return (
        word in (*CLOSERS, ";")
        or word[0].isdigit()
        or (word[0] in "\"'" and not ends_in_comment_or_literal(word))
    )
