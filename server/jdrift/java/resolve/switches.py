"""A switch's selector and labels."""

from tree_sitter import Node

from jdrift.java.resolve.expressions import Expressions
from jdrift.java.syntax import parts
from jdrift.java.types import Type

_STATEMENT_HOLDERS = frozenset(
    {"block", "constructor_body", "switch_block_statement_group", "labeled_statement", "program"}
    | {"if_statement", "while_statement", "for_statement", "enhanced_for_statement"}
)


def selector_of(switch: Node, types: Expressions) -> Type | None:
    return types.type_of(switch.child_by_field_name("condition"))


def labels_of(switch: Node) -> list[Node]:
    """Each constant or pattern, and the keyword of a `default`."""
    rules = parts(switch.child_by_field_name("body"))
    labels = (one for rule in rules for one in parts(rule) if one.type == "switch_label")
    return [value for label in labels for value in parts(label) or label.children[:1]]


def is_an_expression(switch: Node) -> bool:
    holder = switch.parent
    if holder and holder.type == "expression_statement":
        holder = holder.parent
    return bool(holder and holder.type not in _STATEMENT_HOLDERS)
