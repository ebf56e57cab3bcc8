"""What a place in the syntax is for."""

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import has_flag
from jdrift.java.syntax import CLASS_BODIES, modifier

# Where a bare identifier is a value: its parent, and the fields of that which are not values.
_VALUE_HOLDERS = {
    **dict.fromkeys(("argument_list", "array_access", "array_initializer", "dimensions_expr"), ()),
    **dict.fromkeys(("assignment_expression", "binary_expression", "cast_expression"), ()),
    **dict.fromkeys(("parenthesized_expression", "ternary_expression", "unary_expression"), ()),
    **dict.fromkeys(("assert_statement", "expression_statement", "for_statement", "guard"), ()),
    **dict.fromkeys(("return_statement", "throw_statement", "yield_statement"), ()),
    **dict.fromkeys(("enhanced_for_statement", "instanceof_expression", "resource"), ("name",)),
    **dict.fromkeys(("method_invocation", "variable_declarator"), ("name",)),
    "field_access": ("field",),
    "lambda_expression": ("parameters",),
    "update_expression": (),
}
SELECTIONS = frozenset({"method_invocation", "field_access", "method_reference"})
_ALWAYS_STATIC = frozenset(
    {
        "static_initializer",
        "constant_declaration",
        "enum_constant",
        "explicit_constructor_invocation",
    }
)


def is_value(node: Node, parent: Node) -> bool:
    """Of an identifier: it is used, and not declared. In front of a dot it may be a class."""
    if parent.type not in _VALUE_HOLDERS:
        return is_receiver(node, parent)
    return all(parent.child_by_field_name(field) != node for field in _VALUE_HOLDERS[parent.type])


def is_receiver(node: Node, parent: Node) -> bool:
    return (
        parent.type in SELECTIONS
        and parent.children[0] == node
        and parent.children[1].type in (".", "::")
    )


def chain_from(head: Node, types: Expressions) -> Node:
    """The whole of `a.b().c`, given its `a`."""
    for parent in types.names.around(head):
        if not is_receiver(head, parent):
            break
        head = parent
    return head


def has_instance(node: Node, body: Node, types: Expressions) -> bool:
    """Whether code there has a `this` of the class with that body."""
    around = types.names.around(node)
    for at, scope in enumerate(around):
        if scope == body:
            break
        if scope.type in CLASS_BODIES:
            if has_flag(types.names.declared_by(scope), flags.STATIC):
                return False
        elif scope.type in _ALWAYS_STATIC or (
            scope.type.endswith("_declaration") and modifier(scope, "static")
        ):
            # The arguments of `super(…)` lack only the innermost `this`.
            inner = next((one for one in around[at:] if one.type in CLASS_BODIES), None)
            if inner == body or scope.type != "explicit_constructor_invocation":
                return False
    return True
