"""Maven's dependency tree: the nearest version wins, and each library gets its widest scope."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from jdrift.project.maven.dependency import Dependency, Exclusions, Key, excludes
from jdrift.project.maven.descriptors import Descriptor, Descriptors
from jdrift.project.maven.versions import in_range, is_range, select_version

_NARROWEST_FIRST = ("", "system", "test", "provided", "runtime", "compile")
_HOLD_THEIR_DEPENDENCIES = ("war", "ear", "rar")
_MAX_RELOCATIONS = 10
_MAX_PASSES = 10


@dataclass(eq=False)
class Resolved:
    dependency: Dependency
    """With the version that won."""
    descriptor: Descriptor
    exclusions: Exclusions
    """Those of the path that it won by."""
    is_direct: bool = False
    scope: str = ""
    children: list["Resolved"] = field(default_factory=list)
    edges: list["_Edge"] = field(default_factory=list)
    """To its children, and to what it asked for but a nearer path had won."""


@dataclass(frozen=True)
class _Edge:
    key: Key
    scope: str
    is_managed: bool


def resolve(module: Descriptor, descriptors: Descriptors) -> list[Resolved]:
    """In classpath order. A range binds wherever it is, so a deep one may undo a near version."""
    ranges: dict[Key, set[str]] = {}
    for _ in range(_MAX_PASSES):
        tree = _Tree(module, descriptors, ranges)
        if tree.is_settled:
            break
    return list(tree.in_order())


class _Tree:
    def __init__(
        self, module: Descriptor, descriptors: Descriptors, ranges: dict[Key, set[str]]
    ) -> None:
        self._managed, self._descriptors, self._ranges = module.managed, descriptors, ranges
        self._root = Resolved(Dependency(*module.coordinates), module, frozenset())
        self._won = {self._root.dependency.key: self._root}
        self.is_settled = True
        waiting = deque([self._root])
        while waiting:
            parent = waiting.popleft()
            if parent.dependency.extension not in _HOLD_THEIR_DEPENDENCIES:
                for declared in parent.descriptor.dependencies:
                    self._add(parent, declared)
            waiting += parent.children
        self._spread_scopes()

    def in_order(self) -> Iterator[Resolved]:
        waiting = self._root.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def _add(self, parent: Resolved, declared: Dependency) -> None:
        is_direct = parent is self._root
        if not is_direct and (declared.optional or declared.scope in ("test", "provided")):
            return
        wanted, keeps_version = declared, is_direct
        for _ in range(_MAX_RELOCATIONS):
            if excludes(parent.exclusions, wanted.group, wanted.artifact):
                return
            wanted, is_managed = self._apply_management(wanted, is_direct, keeps_version)
            if is_range(wanted.version):
                self._note_range(wanted)
            if wanted.key in self._won:
                parent.edges.append(_Edge(wanted.key, wanted.scope, is_managed))
                return
            descriptor = self._descriptor_of(wanted)
            moved = descriptor.relocation
            if not moved or moved == descriptor.coordinates:
                break
            keeps_version = is_direct or moved[:2] == wanted[:2]
            wanted = wanted.moved_to(moved)
        wanted = wanted.moved_to(descriptor.coordinates)
        child = Resolved(wanted, descriptor, parent.exclusions | wanted.exclusions, is_direct)
        self._won[wanted.key] = child
        parent.children.append(child)
        parent.edges.append(_Edge(wanted.key, wanted.scope, is_managed))

    def _apply_management(
        self, wanted: Dependency, is_direct: bool, keeps_version: bool
    ) -> tuple[Dependency, bool]:
        """The module's overrides what libraries ask for. Also tells whether it set the scope."""
        if not (managed := self._managed.get(wanted.key)):
            return wanted, False
        wanted = wanted._replace(exclusions=wanted.exclusions | managed.exclusions)
        if managed.version and not keeps_version:
            wanted = wanted._replace(version=managed.version)
        if is_direct or not managed.scope:
            return wanted, False
        return wanted._replace(scope=managed.scope, system_path=managed.system_path), True

    def _note_range(self, wanted: Dependency) -> None:
        ranges = self._ranges.setdefault(wanted.key, set())
        winner = self._won.get(wanted.key)
        if wanted.version not in ranges and winner:
            self.is_settled &= in_range(winner.dependency.version, wanted.version)
        ranges.add(wanted.version)

    def _descriptor_of(self, wanted: Dependency) -> Descriptor:
        named, ranges = wanted.coordinates, sorted(self._ranges.get(wanted.key, ()))
        if wanted.scope == "system":
            return Descriptor(named)
        if not all(in_range(named.version, one) for one in ranges) and not is_range(named.version):
            named = named._replace(version=ranges[0])
        if (exact := self._descriptors.of(named)).folder:
            return exact
        return self._descriptors.of(select_version(named, self._descriptors.repository, ranges))

    def _spread_scopes(self) -> None:
        for child in self._root.children:
            child.scope = child.dependency.scope
        waiting = deque(self._root.children)
        while waiting:
            parent = waiting.popleft()
            for edge in parent.edges:
                child = self._won[edge.key]
                scope = edge.scope if edge.is_managed else _derived(parent.scope, edge.scope)
                is_fixed = child.is_direct or child is self._root
                if not is_fixed and _width(scope) > _width(child.scope):
                    child.scope = scope
                    waiting.append(child)


def _derived(parent: str, child: str) -> str:
    if child == "system" or parent == "compile":
        return child
    return parent if parent in ("test", "runtime", "provided") else "runtime"


def _width(scope: str) -> int:
    """Maven treats a scope that it does not know as `runtime`."""
    return _NARROWEST_FIRST.index(scope if scope in _NARROWEST_FIRST else "runtime")
