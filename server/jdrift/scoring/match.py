"""Whether a prediction is right, and whether one completer is right more often than another."""

import math

from jdrift.java.lexer import trailing_name, words


def exact_match(prediction: str, answer: str) -> bool:
    """Whether both have the same Java tokens, whatever the layout and comments."""
    return words(prediction) == words(answer)


def begins_answer(prediction: str, answer: str) -> bool:
    """Whether the prediction is the answer's first tokens, or all of them."""
    written = words(prediction)
    return bool(written) and written == words(answer)[: len(written)]


def begins_with_idiom(prediction: str, idiom: str, before: str) -> bool:
    """Whether the prediction starts with the idiom. It may finish a name that `before` ends in."""
    name = trailing_name(before)
    *whole, last = words(name + idiom)
    written = words(name + prediction)[: len(whole) + 1]
    if last == '"""':  # a text block is one token, and only its opening is the idiom
        written[-1:] = [word[:3] for word in written[-1:]]
    return written == [*whole, last]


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
