"""What a served adapter learns from: the prompts that the editor really sends."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.interface import Model
from jdrift.java.credentials import holds_credential, without_credentials
from jdrift.java.lexer import ends_in_comment_or_literal, words
from jdrift.models.formats.window import without_licence
from jdrift.progress import Progress
from jdrift.scoring.masking import masked_methods
from jdrift_eval.bench.scratch import Question, Scratch, scratch_copy
from jdrift_eval.bench.suites import Suite
from jdrift_training.dataset.cases import MaskedCase
from jdrift_training.dataset.duplicates import Keys, near_any, near_keys
from jdrift_training.finetune.examples import MAX_ANSWER_TOKENS, Example, ExampleWriter

_SHARE_TYPED_INTO = 0.5
_MOST_METHOD_TOKENS = 128


@dataclass(frozen=True)
class TrainingData:
    model: Model
    suite: Suite
    held_out: Collection[MaskedCase]
    """Their files are in no prompt, not even as context."""
    progress: Progress

    @property
    def _writer(self) -> ExampleWriter:
        return ExampleWriter(self.model.format)

    def at_cursors(self, cases: list[MaskedCase]) -> list[Example]:
        completer = Completer(self.model)
        examples: list[Example | None] = []
        ordered = sorted(cases, key=lambda case: (case.repository, case.commit, case.path, case.id))
        for repository, group in groupby(ordered, lambda case: (case.repository, case.commit)):
            self.progress(f"Building prompts: {len(examples):,} of {len(cases):,}")
            with scratch_copy(self.suite.folders[repository]) as scratch:
                project = self._index(scratch, repository)
                for case in group:
                    with scratch.hiding(case) as asked:
                        examples.append(self._example(completer, project, asked, case))
        return [example for example in examples if example]

    def whole_files(self) -> Iterator[Example]:
        methods = {case.before + case.answer + case.after for case in self.held_out}
        held_out = np.array([near_keys(words(method)) for method in methods])
        for repository, folder in self.suite.folders.items():
            with scratch_copy(folder) as scratch:
                project = self._index(scratch, repository)
                for path in project.paths():
                    text = without_credentials(project.workspace.read(path) or "")
                    text = _without_copies(text, held_out)
                    yield from self._writer.running_text(without_licence(text))

    def _index(self, scratch: Scratch, repository: tuple[str, str]) -> ProjectIndex:
        for case in self.held_out:
            if (case.repository, case.commit) == repository:
                Path(scratch.root, case.path).unlink(missing_ok=True)
        return scratch.project

    def _example(
        self, completer: Completer, project: ProjectIndex, asked: Question, case: MaskedCase
    ) -> Example | None:
        if holds_credential(case.before + case.answer + case.after):
            return None
        cut = _typed_length(case)
        before, after = map(without_credentials, (asked.before + case.answer[:cut], asked.after))
        request = Request(before + after, len(before), False, asked.target, asked.path, project)
        if (query := completer.query(request)) is None:
            return None
        example = self._writer.example(query, before, case.answer[cut:], after)
        if len(example.answer) > MAX_ANSWER_TOKENS:
            return None
        if not self.model.format.learns_running_text:
            return example
        method = self.model.vocabulary.encode(case.before + case.answer[:cut])
        return example.also_learning(min(len(method), _MOST_METHOD_TOKENS))


def _without_copies(text: str, held_out: Keys) -> str:
    """Learning a copy of a held-out method by heart would fool the gate."""
    for method in list(filter(None, masked_methods(text))):
        if near_any(near_keys(words(method.text))[np.newaxis], held_out)[0]:
            text = text.replace(method.text, "")
    return text


def _typed_length(case: MaskedCase) -> int:
    """How much of the answer is typed already. The cursor may be inside a word."""
    chance, answer = random.Random(case.id), case.answer
    cut = chance.randrange(len(answer)) if chance.random() < _SHARE_TYPED_INTO else 0
    is_in_indentation = answer[max(0, cut - 1) : cut + 1].isspace()
    return 0 if is_in_indentation or ends_in_comment_or_literal(answer[:cut]) else cut
