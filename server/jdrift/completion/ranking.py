"""The last step of a request: which candidates to show, and how much of them."""

import math
from collections.abc import Sequence

from jdrift.completion.candidate import Candidate
from jdrift.completion.request import Choice
from jdrift.java.lexer import words

ALTERNATIVES = 3
# An alternative is at least a twentieth as likely as the best.
MARGIN = 3.0
_DOUBT_NLL = 3.0
_NOTHING_NLL = 1.5
# What is this unlikely is only what the checks left over.
_HOPELESS_NLL = 20.0


def score(candidate: Candidate) -> float:
    """In nats: the lower, the likelier to be right."""
    if not candidate.text:
        return candidate.nll + _NOTHING_NLL
    return candidate.nll + _DOUBT_NLL * candidate.doubts


def ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best first, without any that differs from a better one only in layout."""
    distinct: dict[tuple[str, ...], Candidate] = {}
    for candidate in sorted(candidates, key=lambda one: (score(one), one.text)):
        distinct.setdefault(tuple(words(candidate.text)), candidate)
    return list(distinct.values())


def rank_manual(candidates: Sequence[Candidate]) -> list[Choice]:
    best = [one for one in ranked(candidates) if one.nll < _HOPELESS_NLL][:ALTERNATIVES]
    close = [one for one in best if one.text and score(one) <= score(best[0]) + MARGIN]
    return [Choice(one.text, one.imports) for one in close] if best and best[0].text else []


def rank_automatic(candidates: Sequence[Candidate], least_confidence: float) -> list[Choice]:
    """As much of the best as is likely enough."""
    max_nll = -math.log(least_confidence)
    for best in ranked(candidates)[:1]:
        if best.is_finished and best.nll <= max_nll and not best.doubts:
            return [Choice(best.text, best.imports)] if best.text else []
        sure = [prefix for prefix in best.prefixes if prefix.nll <= max_nll and prefix.text]
        return [Choice(prefix.text, prefix.imports) for prefix in sure[-1:]]
    return []
