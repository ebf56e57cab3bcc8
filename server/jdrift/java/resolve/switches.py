"""A switch's selector and labels."""

from tree_sitter import Node

from jdrift.java.resolve.references import ExpressionTypes
from jdrift.java.syntax import parts
from jdrift.java.types import Type

_STATEMENT_HOLDERS = frozenset(
    {"block", "constructor_body", "switch_block_statement_group", "labeled_statement", "program"}
    | {"if_statement", "while_statement", "for_statement", "enhanced_for_statement"}
)


def selector_of(switch: Node, types: ExpressionTypes) -> Type | None:
    return types.type_of(switch.child_by_field_name("condition"))


def labels_of(switch: Node) -> list[Node]:
    """Each constant or pattern, and the keyword of a `default`."""
    rules = parts(switch.child_by_field_name("body"))
    labels = (one for rule in rules for one in parts(rule) if one.type == "switch_label")
    return [value for label in labels for value in parts(label) or label.children[:1]]


def yielded_to(around: list[Node]) -> Node | None:
    """The switch expression of which a value is a result, from the nodes around that value."""
    is_after_an_arrow = [one.type for one in around[:2]] == ["expression_statement", "switch_rule"]
    if not (is_after_an_arrow or around[0].type == "yield_statement"):
        return None
    switches = [one for one in around if one.type == "switch_expression"]
    return next(filter(is_an_expression, switches[:1] if is_after_an_arrow else switches), None)


def is_an_expression(switch: Node) -> bool:
    holder = switch.parent
    if holder and holder.type == "expression_statement":
        holder = holder.parent
    return bool(holder and holder.type not in _STATEMENT_HOLDERS)
