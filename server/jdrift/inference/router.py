"""Which adapter serves a file. Each answer is checked against the disk."""

import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from jdrift.errors import JdriftError
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.onnx_model import OnnxModel
from jdrift.models.adapters.adapter import Adapter, stacked
from jdrift.models.adapters.peft_folder import Matrices, check_fit
from jdrift.models.adapters.placement import Placement, every_placement, in_order
from jdrift.models.adapters.registry import Registry, Routes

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

    def __eq__(self, other: object) -> bool:
        """Names count here, unlike in an Adapter, since the status must follow a new name."""
        return isinstance(other, Route) and astuple(self) == astuple(other)


class Routing(Protocol):
    def route(self, java: int | None, path: Path | None = None) -> Route: ...


def levels_in_reach(java: int | None) -> range:
    """The nearest first."""
    if java is None:
        return range(0)
    oldest = max(java - _MOST_RELEASES_OLDER, *(first for first in _WATERSHEDS if first <= java), 1)
    return range(java, oldest - 1, -1)


def has_workspace_adapter(shared: Registry, java: int | None, path: Path | None) -> bool:
    """Whether an adapter of the file's own workspace would serve it with this registry's model.

    It loads no model, so it can be asked while a host serves.
    """
    registries = {one.workspace: one for one in shared.serving(path)}
    if len(registries) == 1:
        return False
    routes: dict[Registry, Routes] = {}
    for registry in registries.values():
        with suppress(JdriftError, OSError):  # Nothing serves from a damaged list.
            routes[registry] = registry.routes()

    def is_sound(one: Placement) -> bool:
        with suppress(OSError):
            return not (
                registries[one.workspace].problem(one.installed) if one.installed else one.mismatch
            )
        return False

    firsts = (
        next(filter(is_sound, in_order(levels, routes, shared)), None)
        for levels in (levels_in_reach(java), [None])
    )
    return any(first and first.workspace for first in firsts)


class Standing(NamedTuple):
    """One line of a list of adapters."""

    placement: Placement
    is_serving: bool
    problem: str | None
    """Why it cannot serve. An adapter that is only displaced by another has none."""


class _Found(NamedTuple):
    placement: Placement | None
    problem: str | None

    @property
    def adapter(self) -> Adapter | None:
        return self.placement.adapter if self.placement else None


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
        level, project, problem = self._resolve(java, path)
        installed_for = level.placement.java if level.placement else None
        return Route(level.adapter, installed_for, project.adapter, problem)

    def standings(self) -> list[Standing]:
        """Whether each adapter of the model serves, and why not."""
        return list(map(self._standing, every_placement(self.registry)))

    def prepare(self, levels: Iterable[int]) -> None:
        """Makes room for their adapters in the graphs. It holds none, since a project uses few."""
        probe = Router(self.model, self.registry, read := AdapterCache())
        adapters = filter(None, (probe.route(java).adapter for java in levels))
        self.model.session.prepare(*map(read.weights, adapters))

    def _resolve(self, java: int | None, path: Path | None) -> tuple[_Found, _Found, str | None]:
        """The level's adapter, the project's, and the first problem."""
        with self._lock:
            registries = self.registry.serving(path)
            while True:
                problems = [self._refresh(registry) for registry in registries]
                routes = {registry: self._routes[registry.folder] for registry in registries}
                level = self._first_sound(in_order(levels_in_reach(java), routes, self.registry))
                project = self._first_sound(in_order([None], routes, self.registry))
                # An adapter may have been removed just after its list was read.
                if not (level.problem or project.problem) or not any(
                    map(self._has_changed, registries)
                ):
                    problem = next(filter(None, (*problems, level.problem, project.problem)), None)
                    return level, project, problem

    def _standing(self, one: Placement) -> Standing:
        """An adapter that does not serve its own level and workspace serves nowhere."""
        level, project, _ = self._resolve(one.java, one.workspace)
        if one in (level.placement, project.placement):
            return Standing(one, True, None)
        if not (one.installed or self.registry.built_in()):
            return Standing(one, False, "turned off")
        problem = self._load(one)
        return Standing(one, False, problem and f"it {problem}")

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

    def _first_sound(self, placements: Iterable[Placement]) -> _Found:
        first_problem = None
        for one in placements:
            if not (problem := self._load(one)):
                return _Found(one, first_problem)
            first_problem = first_problem or f"the adapter {one.adapter.name} {problem}"
        return _Found(None, first_problem)

    def _load(self, one: Placement) -> str | None:
        """Returns why it could not be loaded, as the rest of a sentence."""
        if one.mismatch:
            return one.mismatch
        try:
            self._adapters.load(one.adapter, partial(self._fitting, one))
        except (JdriftError, OSError) as error:
            return str(error)
        return None

    def _fitting(self, one: Placement) -> Matrices:
        """A built-in adapter is checked too, since a hub name may come to mean other weights."""
        check_fit(matrices := one.read(), self.model.manifest.name, self.model.lora_widths)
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
