"""Whether a prediction is right, and whether one completer is right more often than another."""

import math

from jdrift.java.lexer import words


def exact_match(prediction: str, answer: str) -> bool:
    """The same Java tokens, whatever the layout and comments."""
    return words(prediction) == words(answer)


def begins_answer(prediction: str, answer: str) -> bool:
    """The answer's first tokens, or all of them."""
    written = words(prediction)
    return bool(written) and written == words(answer)[: len(written)]


def study_match(prediction: str, answer: str) -> bool:
    """The study's rule, which also overlooks spaces and `\\n` inside literals."""
    squeezed = ("".join(text.replace("\\n", "").split()) for text in (prediction, answer))
    return len(set(squeezed)) == 1


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the cases that just one of two completers got right."""
    trials = only_first + only_second
    whole = math.lgamma(trials + 1) - trials * math.log(2)
    tail = sum(
        math.exp(whole - math.lgamma(wins + 1) - math.lgamma(trials - wins + 1))
        for wins in range(min(only_first, only_second) + 1)
    )
    return min(1.0, 2 * tail)
