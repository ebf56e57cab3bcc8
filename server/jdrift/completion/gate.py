"""The first part of a doubtful suggestion that is still likely, and that can stand by itself."""

from jdrift.completion.paths import Path
from jdrift.java.lexer import CLOSERS, KEYWORDS, ends_in_prose, is_name, nesting, tokens

_VALUES = frozenset({"this", "null", "true", "false"})
# Fewer letters than this are quicker typed than read.
_FEWEST_LETTERS = 3


def confident_part(path: Path, text: str, most_cost: float) -> str:
    """`text` is a beginning of the path's."""
    likely = next((step for step in path.back_to_the_root() if step.cost <= most_cost), None)
    sure = len(likely.text) if likely else 0
    cut, depth, angles, previous = 0, 0, 0, ""
    for token in tokens(text):
        word = token.text
        # `get` is not settled until something other than a letter follows it.
        if token.end + (word[-1].isalnum() or word[-1] in "_$") > sure:
            break
        depth = max(0, depth + nesting(word))
        angles = max(0, angles + (word == "<" and previous[:1].isupper()) - (word == ">"))
        if not depth and not angles and _ends_an_operand(word):
            cut = token.end
        previous = word
    return text[:cut] if sum(map(str.isalnum, text[:cut])) >= _FEWEST_LETTERS else ""


def _ends_an_operand(word: str) -> bool:
    if is_name(word):
        return word in _VALUES or word not in KEYWORDS
    return (
        word in (*CLOSERS, ";")
        or word[0].isdigit()
        or (word[0] in "\"'" and not ends_in_prose(word))
    )
