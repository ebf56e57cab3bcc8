"""Cases as tokens: a prompt that serving would build, and the answer that it would accept."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from jdrift.java.credentials import holds_credential
from jdrift.java.sites import find_site
from jdrift.models.answers import answer_tokens
from jdrift.models.manifest import Manifest
from jdrift.models.prompts import Query, build_query, verbatim_study_query
from jdrift.models.vocabulary import Vocabulary
from jdrift_training.dataset.cases import MaskedCase

MAX_ANSWER_TOKENS = 256


@dataclass(frozen=True, slots=True)
class Example:
    """Arrays, since the study has millions."""

    source: "array[int]"
    opening: "array[int]"
    answer: "array[int]"
    """Only these tokens are learnt, or judged."""

    @classmethod
    def of(cls, source: Sequence[int], opening: Sequence[int], answer: Sequence[int]) -> "Example":
        return cls(array("i", source), array("i", opening), array("i", answer))

    def __len__(self) -> int:
        return len(self.source) + len(self.opening) + len(self.answer)

    def also_learning(self, count: int) -> "Example":
        """A decoder has read its prompt anyway, so the end of that is a lesson for free."""
        cut = max(1, len(self.opening) - count)
        return Example(self.source, self.opening[:cut], self.opening[cut:] + self.answer)


@dataclass(frozen=True)
class ExampleWriter:
    manifest: Manifest
    vocabulary: Vocabulary

    def study_query(self, case: MaskedCase) -> Query:
        """The method alone."""
        if self.manifest.prompt_format == "study":
            return verbatim_study_query(
                self.manifest, self.vocabulary, case.scenario.name, case.before, case.after
            )
        return build_query(self.manifest, self.vocabulary, find_site(case.before, case.after))

    def study_examples(self, cases: Iterable[MaskedCase]) -> list[Example]:
        safe = (c for c in cases if not holds_credential(c.before + c.answer + c.after))
        every = (self.example(self.study_query(c), c.before, c.answer, c.after) for c in safe)
        return [example for example in every if len(example.answer) <= MAX_ANSWER_TOKENS]

    def example(self, query: Query, before: str, answer: str, after: str) -> Example:
        tokens = answer_tokens(self.manifest, self.vocabulary, query, before, answer, after)
        return Example.of(query.prompt.source, query.prompt.opening, tokens)

    def running_text(self, text: str) -> Iterator[Example]:
        """A whole file, for a model that reads from left to right."""
        return in_stretches(self.vocabulary.encode(text), self.manifest.context_tokens)


def in_stretches(tokens: Sequence[int], size: int) -> Iterator[Example]:
    for start in range(0, len(tokens) - 1, size):
        yield Example.of((), tokens[start : start + 1], tokens[start + 1 : start + size + 1])
