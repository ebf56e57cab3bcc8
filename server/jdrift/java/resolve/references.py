"""What `Expressions` tells the code that it calls in turn, such as type inference."""

from dataclasses import dataclass
from typing import Protocol

from tree_sitter import Node

from jdrift.java import flags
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

    def has_every_overload(self, call: Node) -> bool:
        """Whether the call can mean nothing but one of `named`."""
        if call.type == "method_invocation":
            return self.owner.is_complete and bool(self.named)
        own = self.owner.ancestors[0].declaration
        is_found = self.owner.is_whole or len(self.owner.ancestors) > 1
        return is_found and own.is_complete and not own.flags & (flags.INTERFACE | flags.ENUM)

    def has_room_for(self, call: Node, index: int) -> bool:
        """False if the call surely takes no argument at this index."""
        members = [one.member for one in self.named]
        return not (members and self.has_every_overload(call)) or any(
            one.flags & flags.VARARGS or index < len(one.parameters or ()) for one in members
        )


class ExpressionTypes(Protocol):
    names: FileNames

    def type_of(self, node: Node | None) -> Type | None: ...
    def as_type_name(self, node: Node) -> Type | None: ...
    def use(self, node: Node) -> MemberReference: ...
    def arguments(self, call: Node) -> list[Argument]: ...
