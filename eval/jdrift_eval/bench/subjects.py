"""What can be benchmarked: the deployed Completer, a raw model, or a language server."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Protocol

from jdrift.cancellation import never_cancelled
from jdrift.completion.completer import Completer
from jdrift.completion.config import DECODING, DecodingConfig
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Ablation, Choice
from jdrift.completion.search import Budget, Extent, Result, search
from jdrift.host.laptop.backend import HostBackend
from jdrift.host.laptop.model import RemoteModel
from jdrift.inference.interface import Model, generate
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.java.sites import find_site
from jdrift.lsp.client import Editor, start_editor
from jdrift.models.prompt import Query
from jdrift.models.store import StoredModel
from jdrift.storage import digest
from jdrift_eval.bench.respondents import FreshFile, InProcess, OpenFile, Respondent
from jdrift_eval.bench.results import Mode
from jdrift_eval.bench.scratch import Question, Scratch, scratch_copy

_STUDY_TARGET_TOKENS = 256
_CUDA_BATCH = 32

Prepare = Callable[[], AbstractContextManager[Respondent]]
"""Called for each case once its answer is hidden. It is not timed."""


@dataclass(frozen=True)
class Identity:
    model: str
    mode: Mode
    content: str
    """Changes with anything that may change a prediction."""
    without: tuple[Ablation, ...] = ()
    decoding: DecodingConfig | None = None
    """None if the search does not run in this process."""


class Subject(Protocol):
    def identity(self) -> Identity: ...

    def working_in(
        self, scratch: Scratch, hurried: bool = False
    ) -> AbstractContextManager[Prepare]:
        """If `hurried`, automatic requests have the editor's time budget."""


@dataclass
class Deployed:
    """The editor's completer, in this process. `departures.py` lists how it differs."""

    stored: StoredModel
    device: Device
    without: tuple[Ablation, ...] = ()
    adapters: Pinned | None = None
    """By default the shared adapters, as they are when the run begins."""

    @cached_property
    def model(self) -> OnnxModel:
        return load_model(self.stored, self.device)

    @cached_property
    def _routes(self) -> Pinned:
        if Ablation.ADAPTERS in self.without:
            return Pinned()
        return (self.adapters or Pinned.of(Router(self.model))).pinned_in(self.model)

    def identity(self) -> Identity:
        manifest = self.stored.manifest
        content = digest(manifest, self.model.device, self.without, self._routes.hashes())
        return Identity(manifest.name, "editor", content, self.without, DECODING)

    @contextmanager
    def working_in(self, scratch: Scratch, hurried: bool = False) -> Iterator[Prepare]:
        keys = Keystrokes(Completer.local(self.model, self.without, self._routes))
        yield InProcess(keys, keys.complete, self.model.forget, scratch, hurried).next_case


@dataclass
class Hosted:
    """Like `Deployed`, with the model and the adapters that a team's host serves."""

    model: RemoteModel
    without: tuple[Ablation, ...] = ()

    def identity(self) -> Identity:
        content = digest(self.model.description, self.without)
        return Identity(self.model.manifest.name, "editor", content, self.without, DECODING)

    @cached_property
    def _backend(self) -> HostBackend:
        return HostBackend(self.model, Ablation.ADAPTERS not in self.without)

    @contextmanager
    def working_in(self, scratch: Scratch, hurried: bool = False) -> Iterator[Prepare]:
        keys = Keystrokes(Completer(self._backend, self.without))
        complete = partial(self._backend.measured, keys.complete)
        yield InProcess(keys, complete, self.model.forget, scratch, hurried).next_case


@dataclass
class Raw(Respondent):
    """As in the study: fp32 weights, the method alone, and no filter or guard."""

    stored: StoredModel
    device: Device
    at_once: int | None = None
    _answers: dict[Query, str] = field(default_factory=dict)

    @cached_property
    def model(self) -> OnnxModel:
        return load_model(self.stored, self.device, exact=True)

    def identity(self) -> Identity:
        content = digest(self.stored.manifest, self.model.device)
        decoding = None if self.model.format.ends_its_answers else DECODING
        return Identity(self.stored.manifest.name, "paper", content, decoding=decoding)

    @property
    def batch(self) -> int:
        """How many questions it wants to `foresee`; none if it answers one at a time."""
        model = self.model
        size = self.at_once or (_CUDA_BATCH if model.device == Device.CUDA else 1)
        can = size > 1 and model.weights.takes_batches and model.format.ends_its_answers
        return size if can else 0

    def foresee(self, questions: Sequence[Question]) -> None:
        vocabulary = self.model.vocabulary
        queries = [_study_query(self.model, one) for one in questions]
        answers = self.model.weights.write_all(
            [query.prompt for query in queries], vocabulary.controls["</s>"], _STUDY_TARGET_TOKENS
        )
        self._answers = {
            query: query.read_answer(vocabulary.spell(tokens))
            for query, tokens in zip(queries, answers, strict=True)
        }

    @contextmanager
    def working_in(self, scratch: Scratch, hurried: bool = False) -> Iterator[Prepare]:
        yield lambda: nullcontext(self)

    def predict(self, asked: Question, automatic: bool) -> Choice:
        (model := self.model).forget()
        if model.format.ends_its_answers:
            query = _study_query(model, asked)
            is_foreseen = query in self._answers
            return Choice(self._answers[query] if is_foreseen else _until_it_ends(model, query))
        # Other models were never taught where an answer ends.
        site = find_site(asked.method_before, asked.method_after)
        decoder = ModelDecoder(model, site, never_cancelled)
        return Choice(search(decoder, _AnythingGoes(), Budget())[0].text)


@dataclass
class OverLsp:
    """A language server, over stdio.

    jdrift is started once for each project, since an open file replaces all it knew of that file.
    Another server may remember an answer from before it was hidden, so it starts afresh each time.
    """

    command: list[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to add to those of this process."""

    @cached_property
    def _name_and_model(self) -> tuple[str, str | None]:
        with scratch_copy(None) as empty, self._editor(empty.root) as (editor, _):
            return editor.name, editor.model

    def identity(self) -> Identity:
        name, model = self._name_and_model
        return Identity(model or name, "server", digest(self.command, name, model))

    @contextmanager
    def working_in(self, scratch: Scratch, hurried: bool = False) -> Iterator[Prepare]:
        if self._name_and_model[1] is None:
            yield lambda: self._fresh_server(scratch.root)
        else:
            with self._editor(scratch.root, hurried) as (editor, loop):
                yield OpenFile(editor, loop).next_case

    @contextmanager
    def _fresh_server(self, root: Path) -> Iterator[Respondent]:
        with self._editor(root) as (editor, loop):
            yield FreshFile(editor, loop)

    @contextmanager
    def _editor(self, root: Path, hurried: bool = False) -> Iterator[tuple[Editor, asyncio.Runner]]:
        with asyncio.Runner() as loop:
            stack = AsyncExitStack()
            starting = start_editor(
                self.command, root, hurried=hurried, environment=self.environment
            )
            editor = loop.run(stack.enter_async_context(starting))
            try:
                yield editor, loop
            finally:
                loop.run(stack.aclose())


class _AnythingGoes:
    def violation(self, text: str, extent: Extent) -> None:
        return None

    def scores(self, results: list[Result]) -> list[float]:
        return sorted(result.hypothesis.nll for result in results)


def _study_query(model: Model, asked: Question) -> Query:
    return model.format.method_query(asked.heading, asked.method_before, asked.method_after)


def _until_it_ends(model: Model, query: Query) -> str:
    vocabulary = model.vocabulary
    answer = b""
    for token in islice(generate(model, query.prompt), _STUDY_TARGET_TOKENS):
        if token == vocabulary.controls["</s>"]:
            break
        answer += vocabulary.spellings[token]
    return query.read_answer(answer)
