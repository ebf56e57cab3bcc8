"""What a declaration's syntax says: its modifiers, its type, and its members."""

from collections.abc import Iterator
from typing import Protocol

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.syntax import child_of_type, field_text, parts, text_of
from jdrift.java.types import OBJECT, Type, array_of


class Names(Protocol):
    """What the names of types mean in one file."""

    @property
    def package(self) -> str: ...
    @property
    def lombok_config(self) -> str | None:
        """None if the file does not use Lombok."""

    def type_written(self, node: Node | None) -> Type | None: ...
    def declared_by(self, body: Node) -> Type: ...
    def qualified(self, name: str) -> Type | None: ...
    def import_of(self, name: str, where: Node) -> str | None: ...
    def classes_in_file(self) -> Iterator[Type]: ...


def flags_of(declaration: Node) -> int:
    modifiers = child_of_type(declaration, "modifiers")
    written = (
        sum({flags.OF_KEYWORD.get(one.type, 0) for one in modifiers.children}) if modifiers else 0
    )
    return written | flags.DEPRECATED * ("Deprecated" in annotations_of(declaration))


def annotations_of(declaration: Node) -> dict[str, Node]:
    """By simple name."""
    written = parts(child_of_type(declaration, "modifiers"))
    return {field_text(one, "name").rpartition(".")[2]: one for one in written}


def members_of(body: Node) -> list[Node]:
    later = child_of_type(body, "enum_body_declarations")
    return [node for node in body.named_children if node != later] + (
        later.named_children if later else []
    )


def type_parameters_of(declaration: Node) -> tuple[str, ...]:
    parameters = parts(declaration.child_by_field_name("type_parameters"))
    return tuple(text_of(child_of_type(parameter, "type_identifier")) for parameter in parameters)


def bounds_of(declaration: Node, names: Names) -> Iterator[Type | None]:
    """Of each of its type parameters. None for one that has several."""
    for parameter in parts(declaration.child_by_field_name("type_parameters")):
        bounds = parts(child_of_type(parameter, "type_bound"))
        yield OBJECT if not bounds else None if bounds[1:] else names.type_written(bounds[0])


def declarator_of(parameter: Node) -> Node:
    """What holds its name, which in `String... names` is a node of its own."""
    return child_of_type(parameter, "variable_declarator") or parameter


def type_node_of(variable: Node) -> Node | None:
    """Where the type of a declarator, parameter, resource or pattern is written."""
    holder = variable.parent if variable.type == "variable_declarator" else variable
    if holder is None or holder.type == "instanceof_expression":
        return holder and holder.child_by_field_name("right")
    unlabelled = next((part for part in parts(holder) if part.type != "modifiers"), None)
    return holder.child_by_field_name("type") or unlabelled


def declared_type(variable: Node, names: Names) -> Type | None:
    is_spread = "spread_parameter" in (variable.type, variable.parent and variable.parent.type)
    dimensions = field_text(variable, "dimensions").count("[") + is_spread
    return array_of(names.type_written(type_node_of(variable)), dimensions)
