"""Writes the member that the nearby words single out, where the model would not.

No factor is enough for an API that is newer than the model. Under "one virtual thread for each
owner", SmolLM2 gives `newVirtualThreadPerTaskExecutor` a probability of about 1e-11.
"""

import math
import re
from dataclasses import replace

from jdrift.completion.constraints import DescribedMember, NameConstraints
from jdrift.completion.hypothesis import Hypothesis
from jdrift.java.lexer import trailing_name
from jdrift.models.vocabulary import Vocabulary

_DOT_AND_NAME = re.compile(r"[^\w$]*\.(?=[\w$])")


def with_described_member(
    start: Hypothesis,
    successors: list[Hypothesis],
    unlisted: float,
    constraints: NameConstraints,
    vocabulary: Vocabulary,
) -> tuple[Hypothesis | None, list[Hypothesis]]:
    """The path to the member, and the successors with that path in place of the model's own.

    `unlisted` is the probability of whatever else may follow `start`. There is no path if no member
    is described, or if the model finds it likely enough already.
    """
    text, total = start.text, unlisted + probability_of(successors, start)
    # Some vocabularies have a dot and a name in one token, as in `.get`.
    if successors and (dot := _DOT_AND_NAME.match(min(successors).text, len(text))):
        text += dot[0]
        total = probability_of([one for one in successors if one.text.startswith(text)], start)
    if not total or not (member := constraints.described_member(text)):
        return None, successors
    rivals = [one for one in successors if not _has_written(one, member)]
    own = probability_of(successors, start) - probability_of(rivals, start)
    if own >= (least := member.least_probability) * total:
        return None, successors
    nll = start.nll - math.log((total - own) * least / (1 - least))
    path = _written(replace(_past_preamble(start, successors), nll=nll), member, vocabulary)
    return path, [path, *rivals]


def probability_of(hypotheses: list[Hypothesis], start: Hypothesis) -> float:
    """Their summed probability, given that of `start`, which they go on from."""
    return sum(math.exp(start.nll - one.nll) for one in hypotheses)


def _has_written(hypothesis: Hypothesis, member: DescribedMember) -> bool:
    rest = hypothesis.text.removeprefix(member.text)
    return rest != hypothesis.text and not trailing_name(rest[:1])


def _past_preamble(start: Hypothesis, successors: list[Hypothesis]) -> Hypothesis:
    """`start`, with the control tokens that a T5 writes before its answer."""
    steps = min(successors, default=start).back_to_the_root()
    unmoved = start.answer, start.healing_prefixes, False
    return next(
        (one for one in steps if (one.answer, one.healing_prefixes, one.ended) == unmoved), start
    )


def _written(path: Hypothesis, member: DescribedMember, vocabulary: Vocabulary) -> Hypothesis:
    """The brackets are left to token healing, since `();` and `("` are single tokens."""
    prefix = (b"", *path.healing_prefixes)[-1]
    rest = member.text[len(path.text) :]
    forced, spelt = (path.query.spell(prefix, one).rstrip() for one in (rest, rest + member.call))
    for token in vocabulary.spelling_out(forced):
        path = path.extended(token, vocabulary.spellings[token], 0.0)
    if brackets := spelt[len(forced) :]:
        return replace(path, answer=path.answer + brackets, healing_prefixes=(brackets,))
    return path
