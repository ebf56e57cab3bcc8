"""How far types are followed. Past each limit a type is unknown, so nothing is ruled out.

The limits keep generated code from overflowing Python's stack or taking exponential time.
"""

from collections.abc import Callable
from typing import TypeVar

from tree_sitter import Node

_T = TypeVar("_T")

MAX_CHAIN = 200
"""How many expressions a type may be passed through: calls, fields, operators, casts, `var`s."""
MAX_RECURSION = 32
"""How deep a function that recurses over syntax may go."""
MAX_TYPE_NAMES = 64
"""How many names a type may have. `Map<String, List<Long>>` has four."""
MAX_ARGUMENT_DEPTH = 5
"""How many levels of type arguments are compared."""


class RecursionLimit:
    """Counts the nested calls that go through it."""

    def __init__(self) -> None:
        self._depth = 0

    def call(self, find: Callable[[Node], _T], node: Node) -> _T | None:
        """Returns None, for unknown, if too many calls are under way."""
        if self._depth >= MAX_RECURSION:
            return None
        self._depth += 1
        try:
            return find(node)
        finally:
            self._depth -= 1
