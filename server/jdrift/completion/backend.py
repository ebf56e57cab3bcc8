"""Where a completer's model runs: on this machine, or on a team's host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from jdrift.cancellation import CheckCancelled
from jdrift.completion.hypothesis import Decoder
from jdrift.completion.request import Request
from jdrift.completion.search import Budget, Judge, Result, search
from jdrift.errors import JdriftError
from jdrift.inference.interface import Model
from jdrift.inference.router import Route, Routing
from jdrift.inference.suffix_scores import suffix_nlls
from jdrift.models.formats.base import Infill
from jdrift.models.prompt import Prompt


class RouteChanged(JdriftError):
    """An adapter was swapped under the request, which should be made again."""


class SearchTask(NamedTuple):
    request: Request
    decoder: Decoder
    judge: Judge
    budget: Budget
    forced_prefixes: Sequence[str]

    def run(self) -> list[Result]:
        return search(self.decoder, self.judge, self.budget, self.forced_prefixes)


class SuffixTask(NamedTuple):
    prompt: Prompt
    """The prompt that the search began with, and its adapter."""
    infills: Sequence[Infill]
    check_cancelled: CheckCancelled


class Backend(Protocol):
    @property
    def model(self) -> Model | None:
        """Prefills, steps and scores. Without one, the project cache answers alone."""

    @property
    def scores_suffixes(self) -> bool:
        """Whether `suffix_nlls` may be called. A host of an older release cannot answer it."""

    def admit(self, request: Request) -> Request:
        """Returns the request as this backend may see it. Every other call is made with that."""

    def route(self, java: int | None, path: Path | None) -> Route:
        """The adapter that serves this file."""

    def search(self, task: SearchTask) -> list[Result]:
        """Runs the search for one request. A remote backend fetches many steps at a time."""

    def suffix_nlls(self, task: SuffixTask) -> list[float]:
        """For each infill, the NLL of its suffix. It follows the request's search."""


@dataclass(frozen=True)
class LocalBackend:
    model: Model | None
    router: Routing | None = None

    @property
    def scores_suffixes(self) -> bool:
        return self.model is not None

    def admit(self, request: Request) -> Request:
        return request

    def route(self, java: int | None, path: Path | None) -> Route:
        return self.router.route(java, path) if self.router else Route()

    def search(self, task: SearchTask) -> list[Result]:
        return task.run()

    def suffix_nlls(self, task: SuffixTask) -> list[float]:
        assert self.model
        return suffix_nlls(self.model, *task)
