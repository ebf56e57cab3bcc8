"""What the project cache may write by itself, one Java word at a time."""

import math
from dataclasses import dataclass, replace

from jdrift.cancellation import CheckCancelled
from jdrift.completion.config import DECODING
from jdrift.completion.constraints import NameConstraints
from jdrift.completion.hypothesis import Hypothesis
from jdrift.index.ngram import ProjectCache
from jdrift.java.lexer import tokens
from jdrift.java.sites import Site
from jdrift.models.formats.plain import NO_QUERY


@dataclass
class CacheDecoder:
    cache: ProjectCache
    site: Site
    check_cancelled: CheckCancelled
    constraints: NameConstraints
    steps: int = 0

    def root(self, after: Hypothesis | None = None) -> Hypothesis:
        return (
            replace(after, ended=False, earlier=after.text, answer=b"")
            if after
            else Hypothesis(0.0, NO_QUERY)
        )

    def successors(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        self.check_cancelled()
        self.steps += 1
        probs: dict[str, float] = {}
        weigh = self.constraints.weigher(hypothesis.text)
        for text, probability in self.cache.continuations(hypothesis.text):
            word = text[: found[0].end] if (found := tokens(text)) else text
            if weigh(word):
                probs[word] = probs.get(word, 0) + probability
        total = DECODING.cache_escape + (1 - DECODING.cache_escape) * sum(probs.values())
        steps = (
            replace(
                hypothesis,
                nll=hypothesis.nll - math.log(prob / total),
                answer=hypothesis.answer + word.replace("\n", "\n" + self.site.indent).encode(),
                length=hypothesis.length + 1,
                parent=hypothesis,
                vote=prob,
            )
            for word, prob in probs.items()
        )
        return sorted(steps)[: DECODING.cache_width] or [replace(hypothesis, ended=True)]
