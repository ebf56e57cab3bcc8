"""Where a completer's model runs: on this machine, or on a team's host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from jdrift.completion.hypothesis import Decoder
from jdrift.completion.request import Request
from jdrift.completion.search import Budget, Judge, Result, search
from jdrift.errors import JdriftError
from jdrift.inference.interface import Model
from jdrift.inference.router import Route, Routing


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


class Backend(Protocol):
    @property
    def model(self) -> Model | None:
        """Prefills, steps and scores. Without one, the project cache answers alone."""

    def admit(self, request: Request) -> Request:
        """Returns the request as this backend may see it. Every other call is made with that."""

    def route(self, java: int | None, path: Path | None) -> Route:
        """The adapter that serves this file."""

    def search(self, task: SearchTask) -> list[Result]:
        """Runs the search for one request. A remote backend fetches many steps at a time."""


@dataclass(frozen=True)
class LocalBackend:
    model: Model | None
    router: Routing | None = None

    def admit(self, request: Request) -> Request:
        return request

    def route(self, java: int | None, path: Path | None) -> Route:
        return self.router.route(java, path) if self.router else Route()

    def search(self, task: SearchTask) -> list[Result]:
        return task.run()
