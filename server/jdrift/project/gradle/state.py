"""Variables and settings, kept in layers so that both sides of a condition can be followed."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from jdrift.project.gradle.budget import InterpreterBudget
from jdrift.project.gradle.tree import Node
from jdrift.project.gradle.values import NULL, Value, bounded, one_of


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
    extends: str = ""
    """The receiver's type, for a Kotlin extension function. The receiver is its delegate."""


@dataclass(frozen=True)
class Getter:
    """A Kotlin extension property."""

    closure: Closure


_Outcome = tuple[Value, Mapping[Hashable, Value]]
"""A branch's result, and what it changed."""


@dataclass
class _Frame:
    """A function, closure or script, and the ways out of it that have been followed."""

    depth: int
    exits: list[_Outcome] = field(default_factory=list)
    reason: str = ""


class _Returned(Exception):
    """Nothing more of this branch runs."""


class BuildState:
    def __init__(self) -> None:
        self._layers: ChainMap[Hashable, Value] = ChainMap()
        self._frame = _Frame(1)
        self.budget = InterpreterBudget()
        self.uncertainty: str | None = None
        """Why the code that is being followed may not run. None if it surely runs."""

    def __getitem__(self, key: Hashable) -> Value:
        return self._layers.get(key, NULL)

    def __setitem__(self, key: Hashable, value: Value) -> None:
        self._layers[key] = value

    def __contains__(self, key: Hashable) -> bool:
        return key in self._layers

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._layers)

    def either(self, reason: str, *branches: Callable[[], Value]) -> Value:
        """Follows each branch, and leaves a choice wherever their effects differ."""
        before, uncertainty, frame = self._layers, self.uncertainty, self._frame
        outcomes: list[_Outcome] = []
        exits = len(frame.exits)
        for branch in branches:
            self._layers, self.uncertainty = before.new_child(), reason
            with suppress(_Returned):
                outcomes.append((branch(), self._layers.maps[0]))
        self._layers, self.uncertainty = before, uncertainty
        if len(frame.exits) > exits:  # A branch that has returned must not see what follows.
            self.uncertainty, frame.reason = reason, frame.reason or reason
            self._layers = before.new_child() if len(before.maps) == frame.depth else before
        if not outcomes:
            raise _Returned
        return self._join(outcomes, reason)

    def call(self, body: Callable[[], Value]) -> Value:
        """Follows a function, and leaves a choice wherever its ways out differ."""
        before, uncertainty, caller = self._layers, self.uncertainty, self._frame
        frame = self._frame = _Frame(len(before.maps))
        with suppress(_Returned):
            self._add_exit(body())
        self._layers, self.uncertainty, self._frame = before, uncertainty, caller
        return self._join(frame.exits, frame.reason)

    def leave(self, result: Value) -> NoReturn:
        """Follows a `return`."""
        self._add_exit(result)
        raise _Returned

    def _add_exit(self, result: Value) -> None:
        changes: dict[Hashable, Value] = {}
        for layer in reversed(self._layers.maps[: -self._frame.depth]):
            changes |= layer
        self.budget.spend_on(len(changes))
        self._frame.exits.append((result, changes))

    def _join(self, outcomes: list[_Outcome], reason: str) -> Value:
        changes = [changed for _, changed in outcomes]
        keys = {key for changed in changes for key in changed}
        self.budget.spend(len(keys))
        self.budget.spend_on(len(keys) * len(changes))
        for key in keys:
            values = [changed[key] for changed in changes if key in changed]
            is_local = isinstance(key, tuple) and isinstance(key[0], Scope) and key not in self
            # A variable declared in a branch is seen only by that branch's closures.
            if not is_local:
                unchanged = self[key]
                values = [changed.get(key, unchanged) for changed in changes]
            self[key] = self._one_of(values, reason)
        return self._one_of([result for result, _ in outcomes], reason)

    def _one_of(self, values: list[Value], reason: str) -> Value:
        if len(values) == 1:
            return values[0]
        self.budget.spend_on(sum(value.size for value in values))
        return bounded(one_of(values, reason))

    def maybe(self, reason: str | None, action: Callable[[], Value]) -> Value:
        return self.either(reason, action, lambda: NULL) if reason else action()

    @contextmanager
    def unconditionally(self) -> Iterator[None]:
        """For work that was due anyway, and only happens to be set off inside a branch."""
        before, uncertainty = self._layers, self.uncertainty
        self._layers, self.uncertainty = ChainMap(before.maps[-1]), None
        yield
        self._layers, self.uncertainty = before, uncertainty
