"""Which adapter serves a file. Each answer is checked against the disk."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from jdrift.errors import JdriftError
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.onnx_model import OnnxModel
from jdrift.models.adapters.adapter import Adapter, stacked
from jdrift.models.adapters.peft_folder import Matrices, check_fit
from jdrift.models.adapters.registry import Installed, Registry, Routes

MAX_LEVEL = 99
# Generics and lambdas changed how Java is written too much for an older adapter to help.
_WATERSHEDS = (5, 8)
# Four releases on, an adapter is as good as that level's own. Six on, it gains half as much.
_MOST_RELEASES_OLDER = 5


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

    def __init__(
        self, model: OnnxModel, registry: Registry | None = None, cache: AdapterCache | None = None
    ) -> None:
        self.model = model
        self.registry = registry or Registry(model.manifest)
        self._adapters = cache or model.adapters
        self._lock = threading.Lock()
        self._routes: dict[Path, Routes] = {}
        """The last good list of each registry."""

    def route(self, java: int | None, path: Path | None = None) -> Route:
        with self._lock:
            registries = self.registry.serving(path)
            while True:
                problems = [self._refresh(registry) for registry in registries]
                level = self._first_sound(registries, levels_in_reach(java))
                if not level.adapter:
                    level = self._built_in(java, level.problem)
                project = self._first_sound(registries, [None])
                # An adapter may have been removed just after its list was read.
                if not (level.problem or project.problem) or not any(
                    map(self._has_changed, registries)
                ):
                    problem = next(filter(None, (*problems, level.problem, project.problem)), None)
                    return Route(level.adapter, level.java, project.adapter, problem)

    def prepare(self, levels: Iterable[int]) -> None:
        """Makes room for their adapters in the graphs. It holds none, since a project uses few."""
        probe = Router(self.model, self.registry, read := AdapterCache())
        adapters = filter(None, (probe.route(java).adapter for java in levels))
        self.model.prepare(*map(read.weights, adapters))

    def _has_changed(self, registry: Registry) -> bool:
        before = self._routes[registry.folder]
        self._refresh(registry)
        return self._routes[registry.folder] != before

    def _refresh(self, registry: Registry) -> str | None:
        try:
            self._routes[registry.folder] = registry.routes()
        except (JdriftError, OSError) as error:
            self._routes.setdefault(registry.folder, Routes())
            return str(error)
        return None

    def _first_sound(self, registries: list[Registry], levels: Sequence[int | None]) -> _Found:
        """At each level a workspace's own come first, and of those the newest."""
        problem = None
        for level in levels:
            for registry in registries:
                for installed in reversed(self._routes[registry.folder].histories.get(level, [])):
                    try:
                        return _Found(self._load(registry, installed), level, problem)
                    except (JdriftError, OSError) as error:
                        problem = problem or f"the adapter {installed.name} {error}"
        return _Found(None, None, problem)

    def _built_in(self, java: int | None, problem: str | None) -> _Found:
        shipped = self.registry.built_in()
        for level in levels_in_reach(java):
            if found := shipped.get(level):
                if (manifest := self.model.manifest).is_outdated:
                    why = f"the built-in adapters need `jdrift model pull {manifest.name}`"
                    return _Found(None, None, problem or why)
                try:
                    self._adapters.load(found.adapter, partial(self._fitting, found.matrices))
                except JdriftError as error:  # a hub name may come to stand for other weights
                    return _Found(None, None, problem or f"{found.adapter.name} {error}")
                return _Found(found.adapter, level, problem)
        return _Found(None, None, problem)

    def _load(self, registry: Registry, installed: Installed) -> Adapter:
        adapter = Adapter(installed.name, installed.sha256)
        self._adapters.load(adapter, partial(self._fitting, partial(registry.matrices, installed)))
        return adapter

    def _fitting(self, read: Callable[[], Matrices]) -> Matrices:
        check_fit(matrices := read(), self.model.manifest.name, self.model.lora_widths)
        return matrices


@dataclass(frozen=True)
class Pinned:
    """Routes that hold for a whole measurement, wherever its files have been copied to."""

    routes: Mapping[int | None, Route] = field(default_factory=dict)
    weights: Mapping[Adapter, Matrices] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, router: Router, workspace: Path | None = None) -> "Pinned":
        """A measurement stops sooner than do without an adapter."""
        routes, weights = {}, {}
        for java in (None, *range(1, MAX_LEVEL + 1)):
            route = routes[java] = router.route(java, workspace)
            if route.problem:
                raise JdriftError(f"{route.problem}, or remove it")
            for adapter in filter(None, (route.for_level, route.for_project)):
                weights[adapter] = router.model.adapters.weights(adapter)
        return cls(routes, weights).pinned_in(router.model)

    def pinned_in(self, model: OnnxModel) -> "Pinned":
        for adapter, matrices in self.weights.items():
            model.adapters.pin(adapter, matrices)
        return self

    def route(self, java: int | None, path: Path | None = None) -> Route:
        return self.routes.get(java, Route())

    def with_adapter(self, adapter: Adapter, matrices: Matrices, java: int | None) -> "Pinned":
        """In the place of that level's, or without one of the project's."""
        routes = (
            {**self.routes, java: replace(self.route(java), for_level=adapter)}
            if java
            else {level: replace(one, for_project=adapter) for level, one in self.routes.items()}
        )
        return Pinned(routes, {**self.weights, adapter: matrices})

    def hashes(self) -> dict[int | None, str]:
        adapters = {java: route.adapter for java, route in self.routes.items()}
        return {java: adapter.sha256 for java, adapter in adapters.items() if adapter}
