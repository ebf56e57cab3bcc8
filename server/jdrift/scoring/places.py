"""The places in a file at which a model is judged: its idioms, and the ends of other statements."""

from bisect import bisect_right
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from jdrift.java.idioms import VAR, Idiom
from jdrift.java.lexer import nesting, tokens
from jdrift.scoring.masking import METHOD_STATEMENTS, Scenario, masked_methods

_LONGEST_SITE = 2000


class SpanKind(StrEnum):
    IDIOM = "idiom"
    VAR = "var"
    STATEMENT = "statement"


class ScoredSpan(NamedTuple):
    start: int
    end: int
    """The offsets of the text that the model has to write."""
    kind: SpanKind
    name: str = ""
    """The idiom's name, or the library that a statement uses."""


def idiom_place(idiom: Idiom) -> ScoredSpan:
    return ScoredSpan(
        idiom.start, idiom.end, SpanKind.VAR if idiom.name == VAR else SpanKind.IDIOM, idiom.name
    )


def places_in(text: str, idioms: Iterable[Idiom]) -> list[ScoredSpan]:
    """The idioms and the statements' ends, in order. An end that holds an idiom is left out."""
    modern = list(map(idiom_place, idioms))
    ends = [one.end for one in modern]

    def is_plain(place: ScoredSpan) -> bool:
        following = modern[bisect_right(ends, place.start) :][:1]
        return not following or following[0].start >= place.end

    statements = (
        ScoredSpan(method.start + mask.start, method.start + mask.end, SpanKind.STATEMENT)
        for method in filter(None, masked_methods(text, token_masks=METHOD_STATEMENTS.stop))
        for mask in method.masks
        if mask.scenario == Scenario.TOKEN
    )
    return sorted([*modern, *filter(is_plain, statements)])


def unwritten_until(text: str, place: ScoredSpan) -> int:
    """The offset up to which text is still missing as the span is typed. Closing brackets stay."""
    if place.kind == SpanKind.STATEMENT:
        return place.end
    depth, end = 0, place.end
    for token in tokens(text[place.start : place.start + _LONGEST_SITE]):
        is_past = place.start + token.start >= place.end
        if is_past and depth <= 0 and (token.text == "{" or nesting(token.text) < 0):
            break
        depth, end = depth + nesting(token.text), max(end, place.start + token.end)
        if is_past and depth <= 0 and token.text == ";":
            break
    return end
