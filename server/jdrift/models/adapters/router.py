"""Which adapter serves a file. Each answer is checked against the disk."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from jdrift.errors import JdriftError
from jdrift.models.adapters.peft_folder import Widths, check_fit
from jdrift.models.adapters.shelf import Installed, Routes, Shelf
from jdrift.models.adapters.stacking import stacked
from jdrift.models.interface import Adapter
from jdrift.models.onnx_model import OnnxModel

MAX_LEVEL = 99
# Generics and lambdas changed how Java is written too much for an older adapter to help.
_WATERSHEDS = (5, 8)
_MOST_RELEASES_OLDER = 4


@dataclass(frozen=True)
class Route:
    for_level: Adapter | None = None
    java: int | None = None
    """The level for which that adapter was installed."""
    for_project: Adapter | None = None
    problem: str | None = None
    """Why what should serve does not."""

    @property
    def adapter(self) -> Adapter | None:
        return stacked(self.for_level, self.for_project)


class Routing(Protocol):
    def route(self, java: int | None, path: Path | None = None) -> Route: ...


def levels_in_reach(java: int | None) -> range:
    """The nearest first."""
    if java is None:
        return range(0)
    oldest = max(java - _MOST_RELEASES_OLDER, *(first for first in _WATERSHEDS if first <= java), 1)
    return range(java, oldest - 1, -1)


class _Found(NamedTuple):
    adapter: Adapter | None
    java: int | None
    problem: str | None


class Router:
    """Thread-safe. Where an adapter cannot be loaded, the next in order serves."""

    def __init__(self, shelf: Shelf, widths: Widths) -> None:
        self.shelf = shelf
        self._widths = widths
        self._lock = threading.Lock()
        self._routes: dict[Path, Routes] = {}
        """The last good list of each shelf."""
        self._loaded: dict[tuple[Path, Installed], Adapter] = {}

    @classmethod
    def of(cls, model: OnnxModel) -> "Router":
        return cls(Shelf(model.manifest), model.lora_widths)

    def route(self, java: int | None, path: Path | None = None) -> Route:
        with self._lock:
            shelves = self.shelf.serving(path)
            while True:
                problems = [self._refresh(shelf) for shelf in shelves]
                level = self._first_sound(shelves, levels_in_reach(java))
                project = self._first_sound(shelves, [None])
                # An adapter may have been removed just after its list was read.
                if not (level.problem or project.problem) or not any(
                    map(self._has_changed, shelves)
                ):
                    problem = next(filter(None, (*problems, level.problem, project.problem)), None)
                    return Route(level.adapter, level.java, project.adapter, problem)

    def _has_changed(self, shelf: Shelf) -> bool:
        before = self._routes[shelf.folder]
        self._refresh(shelf)
        return self._routes[shelf.folder] != before

    def _refresh(self, shelf: Shelf) -> str | None:
        try:
            routes = self._routes[shelf.folder] = shelf.routes()
        except (JdriftError, OSError) as error:
            self._routes.setdefault(shelf.folder, Routes())
            return str(error)
        recent = [one for history in routes.histories.values() for one in history[-2:]]
        self._loaded = {
            (folder, installed): adapter
            for (folder, installed), adapter in self._loaded.items()
            if folder != shelf.folder or installed in recent
        }
        return None

    def _first_sound(self, shelves: list[Shelf], levels: Sequence[int | None]) -> _Found:
        """At each level a workspace's own come first, and of those the newest."""
        problem = None
        for level in levels:
            for shelf in shelves:
                for installed in reversed(self._routes[shelf.folder].histories.get(level, [])):
                    try:
                        return _Found(self._load(shelf, installed), level, problem)
                    except (JdriftError, OSError) as error:
                        problem = problem or f"the adapter {installed.name} {error}"
        return _Found(None, None, problem)

    def _load(self, shelf: Shelf, installed: Installed) -> Adapter:
        if (key := (shelf.folder, installed)) not in self._loaded:
            matrices = shelf.matrices(installed)
            check_fit(matrices, shelf.model.name, self._widths)
            self._loaded[key] = Adapter(installed.name, installed.sha256, matrices)
        return self._loaded[key]


@dataclass(frozen=True)
class Pinned:
    """Routes that hold for a whole measurement, wherever its files have been copied to."""

    routes: Mapping[int | None, Route]

    @classmethod
    def of(cls, router: Router, workspace: Path | None = None) -> "Pinned":
        """A measurement stops sooner than do without an adapter."""
        routes = {java: router.route(java, workspace) for java in (None, *range(1, MAX_LEVEL + 1))}
        if problem := next(filter(None, (route.problem for route in routes.values())), None):
            raise JdriftError(f"{problem}, or remove it")
        return cls(routes)

    def route(self, java: int | None, path: Path | None = None) -> Route:
        return self.routes.get(java, Route())

    def with_level(self, adapter: Adapter) -> "Pinned":
        return Pinned({k: replace(route, for_level=adapter) for k, route in self.routes.items()})

    def with_project(self, adapter: Adapter) -> "Pinned":
        return Pinned({k: replace(route, for_project=adapter) for k, route in self.routes.items()})

    def hashes(self) -> dict[int | None, str]:
        adapters = {java: route.adapter for java, route in self.routes.items()}
        return {java: adapter.sha256 for java, adapter in adapters.items() if adapter}
