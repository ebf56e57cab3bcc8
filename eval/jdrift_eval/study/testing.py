"""Asks a trained T5 for its raw answers, many at a time, and keeps them as bench results."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import peft

from jdrift.progress import Progress
from jdrift_eval.bench.ages import AgeJudge
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.scratch import scratch_copy
from jdrift_training.dataset.cases import MaskedCase
from jdrift_training.finetune.examples import ExampleWriter
from jdrift_training.finetune.greedy import greedy_answers
from jdrift_training.finetune.job import Start
from jdrift_training.finetune.learner import example_writer, load_start, place
from jdrift_training.finetune.workers import accelerator

_SOURCE_TOKENS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Examinee:
    model: Any
    writer: ExampleWriter
    answer_tokens: int

    @classmethod
    def load(
        cls, start: Start, adapter: Path | None, answer_tokens: int, progress: Progress
    ) -> "Examinee":
        checkpoint = load_start(start, progress)
        model = checkpoint.model
        if adapter:
            model = peft.PeftModel.from_pretrained(model, adapter).merge_and_unload()
        model = place(model, accelerator().device).eval()
        return cls(model, example_writer(checkpoint), answer_tokens)

    def batches(self, cases: Sequence[MaskedCase]) -> Iterator[Sequence[MaskedCase]]:
        size = _SOURCE_TOKENS_AT_ONCE // self.writer.format.manifest.context_tokens
        return (cases[start : start + size] for start in range(0, len(cases), size))

    def answers(self, cases: Sequence[MaskedCase]) -> list[str]:
        queries = list(map(self.writer.study_query, cases))
        vocabulary = self.writer.format.vocabulary
        prompts, end = [query.prompt for query in queries], vocabulary.controls["</s>"]
        spellings = dict(enumerate(vocabulary.spellings))  # the model may have spare rows
        answers = greedy_answers(self.model, prompts, end, self.answer_tokens)
        return [
            query.read_answer(b"".join(spellings.get(token, b"") for token in tokens)).strip()
            for query, tokens in zip(queries, answers, strict=True)
        ]


def predictions(
    examinee: Examinee, cases: list[MaskedCase], folders: Mapping[tuple[str, str], Path]
) -> Iterator[Prediction]:
    """A prediction's time is that of its batch, divided by the batch's size."""

    def answered() -> Iterator[tuple[MaskedCase, str, float]]:
        ordered = sorted(cases, key=lambda case: (case.repository, case.commit, case.path))
        for batch in examinee.batches(ordered):
            start = time.perf_counter()
            texts = examinee.answers(batch)
            ms = round(1000 * (time.perf_counter() - start) / len(batch), 1)
            yield from ((case, text, ms) for case, text in zip(batch, texts, strict=True))

    for repository, group in groupby(answered(), lambda one: (one[0].repository, one[0].commit)):
        with scratch_copy(folders[repository]) as scratch:
            judge = AgeJudge(scratch.project)
            for case, text, ms in group:
                with scratch.hiding(case) as asked:
                    too_new = judge.is_too_new(asked, text)
                    apis = judge.new_apis(asked, case.answer)
                yield Prediction(case=case, text=text, ms=ms, too_new=too_new, new_apis=apis)
