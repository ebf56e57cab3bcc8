"""Gradle's dependency graph: the highest version wins, and only what every path excludes is out."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from jdrift.project.gradle.dependencies.metadata import Metadata
from jdrift.project.gradle.dependencies.model import (
    Bucket,
    DependencyKind,
    DependencyRequest,
    ModuleId,
)
from jdrift.project.gradle.dependencies.versions import highest, order_of
from jdrift.project.maven.dependency import Exclusions, excludes
from jdrift.project.maven.repository import Coordinates

_FREE_PASSES = 10
_MAX_PASSES = 50

_Target = ModuleId | str | None
"""A module, a project, or the root."""


@dataclass(frozen=True)
class ResolutionContext:
    metadata: Metadata
    exported_by: Callable[[DependencyRequest], Bucket]
    """What a project passes on to those that depend on it."""
    pins: dict[ModuleId, str]
    """Versions from a lock file or Spring's plugin. They beat whatever is asked for."""


def resolve(root: Bucket, context: ResolutionContext) -> list[DependencyRequest]:
    """What is reached, nearest first, each at the version that won."""
    return list(_settled(root, context).reached)


def _settled(root: Bucket, context: ResolutionContext) -> "_Graph":
    """A version that loses takes its requests with it, so passes go on until nothing changes."""
    chosen: dict[ModuleId, str] = {}
    for count in range(_MAX_PASSES):
        graph = _Graph(root, context, chosen)
        latest = {module: graph.choose(module) for module in graph.used}
        if count >= _FREE_PASSES:  # Two modules that undo each other's versions: the higher stay.
            latest = {m: max(v, graph.used[m], key=order_of) for m, v in latest.items()}
        if latest == graph.used:
            return graph
        chosen = latest
    graph.reached[DependencyRequest(problem="the versions of the libraries do not settle")] = None
    return graph


def excluded_by_maven(
    root: Bucket, context: ResolutionContext, managed: dict[ModuleId, Exclusions]
) -> Exclusions:
    """As Spring's plugin has it: the nearest path to a module decides what is excluded below it."""
    graph = _settled(root, context)
    inherited: dict[_Target, Exclusions] = {None: frozenset()}
    waiting: deque[_Target] = deque([None])
    while waiting:
        parent = waiting.popleft()
        for request in graph.edges.get(parent, ()):
            child = request.project or request.module
            if child not in inherited and not excludes(inherited[parent], *request.module):
                in_pom = request.exclusions if isinstance(parent, tuple) else frozenset()
                inherited[child] = inherited[parent].union(in_pom, managed.get(request.module, ()))
                waiting.append(child)
    return frozenset(module for module in graph.used if module not in inherited)


class _Graph:
    def __init__(
        self, root: Bucket, context: ResolutionContext, chosen: dict[ModuleId, str]
    ) -> None:
        self._context, self._chosen = context, chosen
        self._asked: dict[ModuleId, list[DependencyRequest]] = {}
        self._excluded_below: dict[object, Exclusions] = {}
        self._waiting: deque[tuple[DependencyRequest, Exclusions]] = deque()
        self.used: dict[ModuleId, str] = {}
        self.reached: dict[DependencyRequest, None] = {}
        self.edges: dict[_Target, list[DependencyRequest]] = {}
        self._ask(None, root.requests, root.exclusions)
        while self._waiting:
            self._visit(*self._waiting.popleft())

    def choose(self, module: ModuleId) -> str:
        on_disk = partial(self._context.metadata.repository.versions, *module)
        if pin := self._context.pins.get(module):
            return highest({pin}, on_disk)
        asked = self._asked[module]
        rules = [one for one in asked if one.kind == DependencyKind.RULE][-1:]
        binding = rules or [one for one in asked if one.is_forced] or asked
        return highest({one.version for one in binding} - {""}, on_disk)

    def _ask(
        self, parent: _Target, requests: Iterable[DependencyRequest], exclusions: Exclusions
    ) -> None:
        for request in requests:
            name = request.artifact or request.project.rpartition(":")[2]
            if name and exclusions and excludes(exclusions, request.group, name):
                continue
            if request.artifact:
                self._asked.setdefault(request.module, []).append(request)
            if request.kind not in (DependencyKind.CONSTRAINT, DependencyKind.RULE):
                self._waiting.append((request, exclusions | request.exclusions))
                self.edges.setdefault(parent, []).append(request)
            elif request.problem:
                self.reached[DependencyRequest(problem=request.problem)] = None

    def _visit(self, request: DependencyRequest, exclusions: Exclusions) -> None:
        module = request.module
        if request.artifact:
            if module not in self.used:
                self.used[module] = self._chosen.get(module) or self.choose(module)
            request = replace(request, version=self.used[module])
        self.reached[replace(request, exclusions=frozenset(), is_forced=False)] = None
        is_enforced = request.is_forced and request.kind == DependencyKind.PLATFORM
        node = module, request.project, request.classifier, request.kind, is_enforced
        if (before := self._excluded_below.get(node)) is not None:
            exclusions = _common(before, exclusions)
            if exclusions == before:
                return
        self._excluded_below[node] = exclusions
        below = self._below(request)
        requests = below.requests
        if is_enforced:
            requests = [replace(one, is_forced=True) for one in requests]
        self._ask(request.project or module, requests, exclusions | below.exclusions)

    def _below(self, request: DependencyRequest) -> Bucket:
        if request.project and request.kind != DependencyKind.OUTPUT:
            return self._context.exported_by(request)
        if not request.version:
            return Bucket()
        named = Coordinates(*request.module, request.version)
        return Bucket(list(self._context.metadata.of(named, request.kind).requests))


def _common(first: Exclusions, second: Exclusions) -> Exclusions:
    return frozenset(
        {rule for rule in first if excludes(second, *rule)}
        | {rule for rule in second if excludes(first, *rule)}
    )
