"""Cases as tokens: a prompt that serving would build, and the answer that it would accept."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from jdrift.java.credentials import holds_credential
from jdrift.models.formats import PromptFormat
from jdrift.models.prompt import Prompt, Query
from jdrift_training.dataset.cases import MaskedCase

MAX_ANSWER_TOKENS = 256


@dataclass(frozen=True, slots=True)
class TokenizedExample:
    """A prompt and its answer. The ids are arrays, since the study holds millions of these."""

    encoder_ids: "array[int]"
    decoder_ids: "array[int]"
    answer: "array[int]"
    """Only these tokens are learnt, or judged."""
    weights: Sequence[float] = ()
    """The loss weights of the answer's first tokens. The other tokens weigh 1."""
    chunks: tuple[int, ...] = ()
    """The lengths of the KV chunks with which `decoder_ids` begins, as in `Prompt`."""

    @classmethod
    def of(
        cls,
        encoder_ids: Sequence[int],
        decoder_ids: Sequence[int],
        answer: Sequence[int],
        weights: Sequence[float] = (),
    ) -> "TokenizedExample":
        return cls(array("i", encoder_ids), array("i", decoder_ids), array("i", answer), weights)

    @classmethod
    def after(
        cls, prompt: Prompt, answer: Sequence[int], weights: Sequence[float] = ()
    ) -> "TokenizedExample":
        example = cls.of(prompt.encoder_ids, prompt.decoder_ids, answer, weights)
        return replace(example, chunks=prompt.chunks)

    def __len__(self) -> int:
        return len(self.encoder_ids) + len(self.decoder_ids) + len(self.answer)

    def emphasising(self, count: int, weight: float) -> "TokenizedExample":
        return replace(self, weights=[weight] * min(count, len(self.answer)))

    def also_learning(self, count: int) -> "TokenizedExample":
        """Puts the prompt's last `count` tokens into the loss too, which is free for a decoder.

        KV chunks stay out of it, since nothing is ever predicted from a chunk's own tokens.
        """
        cut = max(sum(self.chunks) + 1, len(self.decoder_ids) - count)
        kept, learnt = self.decoder_ids[:cut], self.decoder_ids[cut:]
        weights = [*[1.0] * len(learnt), *self.weights] if self.weights else ()
        return replace(self, decoder_ids=kept, answer=learnt + self.answer, weights=weights)


@dataclass(frozen=True)
class ExampleWriter:
    format: PromptFormat

    def study_query(self, case: MaskedCase) -> Query:
        return self.format.method_query(case.heading, case.before, case.after)

    def study_examples(self, cases: Iterable[MaskedCase]) -> list[TokenizedExample]:
        safe = (c for c in cases if not holds_credential(c.method))
        every = (self.example(self.study_query(c), c.before, c.answer, c.after) for c in safe)
        return [example for example in every if len(example.answer) <= MAX_ANSWER_TOKENS]

    def example(self, query: Query, before: str, answer: str, after: str) -> TokenizedExample:
        tokens = self.format.answer_tokens(query, before, answer, after)
        return TokenizedExample.after(query.prompt, tokens)


def in_windows(tokens: Sequence[int], size: int) -> Iterator[TokenizedExample]:
    for start in range(0, len(tokens) - 1, size):
        yield TokenizedExample.of(
            (), tokens[start : start + 1], tokens[start + 1 : start + size + 1]
        )
