"""The types of literals, and of what operators make."""

from tree_sitter import Node

from jdrift.java.syntax import text_of
from jdrift.java.types import STRING, Type

_FIXED = {
    "string_literal": STRING,
    "character_literal": Type("char"),
    **dict.fromkeys(("true", "false", "instanceof_expression"), Type("boolean")),
}
_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


def type_of_literal(node: Node) -> Type | None:
    if node.type.endswith("integer_literal"):
        return Type("long" if text_of(node)[-1] in "lL" else "int")
    if node.type.endswith("floating_point_literal"):
        return Type("float" if text_of(node)[-1] in "fF" else "double")
    return _FIXED.get(node.type)


def type_of_operation(operator: str, left: Type | None, right: Type | None) -> Type | None:
    if operator in _TESTS:
        return Type("boolean")
    if operator == "+" and STRING in (left, right):
        return STRING
    if not (left and right and left.is_primitive and right.is_primitive):
        return None
    names = {left.name} if operator.startswith(("<<", ">>")) else {left.name, right.name}
    return Type(next((n for n in ("boolean", "double", "float", "long") if n in names), "int"))
