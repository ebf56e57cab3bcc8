"""Variables and settings, kept in layers so that both sides of a condition can be followed."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import NULL, Value, one_of


@dataclass(eq=False)
class Scope:
    """A script, function or closure that is running. Its variables are in the State."""

    path: Path
    outer: "Scope | None" = None
    delegate: Value | None = None
    """What names that are not variables belong to."""
    names: set[str] = field(default_factory=set)

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def delegates(self) -> list[Value]:
        return [scope.delegate for scope in self.outward() if scope.delegate]

    def declaring(self, name: str) -> "Scope | None":
        return next((scope for scope in self.outward() if name in scope.names), None)

    def at(self, node: Node) -> str:
        return f"{self.path}:{node.line}"


@dataclass(frozen=True)
class Closure:
    node: Node
    scope: Scope
    extends: bool = False
    """A Kotlin extension function: its receiver is the delegate."""


class State:
    def __init__(self) -> None:
        self._layers: ChainMap[Hashable, Value] = ChainMap()
        self.doubt: str | None = None
        """Why the code that is being followed may not run."""

    def __getitem__(self, key: Hashable) -> Value:
        return self._layers.get(key, NULL)

    def __setitem__(self, key: Hashable, value: Value) -> None:
        self._layers[key] = value

    def __contains__(self, key: Hashable) -> bool:
        return key in self._layers

    def either(self, reason: str, *branches: Callable[[], Value]) -> Value:
        """Follows each branch, and leaves a choice wherever their effects differ."""
        before, doubt = self._layers, self.doubt
        results, changes = [], []
        for branch in branches:
            self._layers, self.doubt = before.new_child(), reason
            results.append(branch())
            changes.append(self._layers.maps[0])
        self._layers, self.doubt = before, doubt
        for key in {key for changed in changes for key in changed}:
            outcomes = [changed.get(key, self[key]) for changed in changes]
            is_local = isinstance(key, tuple) and isinstance(key[0], Scope) and key not in self
            # A variable declared in a branch is seen only by that branch's closures.
            outcomes = (
                [changed[key] for changed in changes if key in changed] if is_local else outcomes
            )
            self[key] = one_of(outcomes, reason)
        return one_of(results, reason)

    def maybe(self, reason: str | None, action: Callable[[], Value]) -> Value:
        return self.either(reason, action, lambda: NULL) if reason else action()

    @contextmanager
    def unconditionally(self) -> Iterator[None]:
        """For work that was due anyway, and only happens to be set off inside a branch."""
        before, doubt = self._layers, self.doubt
        self._layers, self.doubt = ChainMap(before.maps[-1]), None
        yield
        self._layers, self.doubt = before, doubt
