"""What `Expressions` tells the code that it calls in turn, such as type inference."""

from dataclasses import dataclass
from typing import Protocol

from tree_sitter import Node

from jdrift.java.resolve.hierarchy import Hierarchy, Inherited
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.overloads import Argument
from jdrift.java.types import Type


@dataclass(frozen=True)
class MemberReference:
    """A reference to a method, constructor or field."""

    owner: Hierarchy
    named: list[Inherited]
    """The members of that name that are accessible from there."""
    fitting: list[Inherited]
    """The named members that the arguments do not rule out."""
    scope: Node | None = None
    """For a simple name: the body of the class that has it."""
    is_unimported: bool = False
    """For a simple name: it needs a static import."""


class ExpressionTypes(Protocol):
    names: FileNames

    def type_of(self, node: Node | None) -> Type | None: ...
    def as_type_name(self, node: Node) -> Type | None: ...
    def use(self, node: Node) -> MemberReference: ...
    def arguments(self, call: Node) -> list[Argument]: ...
