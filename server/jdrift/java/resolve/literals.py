"""The types of literals, and of what operators make."""

from tree_sitter import Node

from jdrift.java.resolve.conversions import is_numeric
from jdrift.java.syntax import text_of
from jdrift.java.types import BOOLEAN, NULL, STRING, Type, boxed, sure, unboxed

_FIXED = {
    "string_literal": STRING,
    "character_literal": Type("char"),
    "null_literal": NULL,
    **dict.fromkeys(("true", "false", "instanceof_expression"), BOOLEAN),
}
_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"})


def type_of_literal(node: Node) -> Type | None:
    if node.type.endswith("integer_literal"):
        return Type("long" if text_of(node)[-1] in "lL" else "int")
    if node.type.endswith("floating_point_literal"):
        return Type("float" if text_of(node)[-1] in "fF" else "double")
    return _FIXED.get(node.type)


def type_of_operation(operator: str, *operands: Type | None) -> Type | None:
    if operator in _TESTS:
        return BOOLEAN
    if operator == "+" and STRING in operands:
        return STRING
    known = [unboxed(one) for one in map(sure, operands) if one]
    if len(known) < len(operands) or not all(one.is_primitive for one in known):
        return None
    names = {one.name for one in (known[:1] if operator.startswith(("<<", ">>")) else known)}
    return Type(next((n for n in ("boolean", "double", "float", "long") if n in names), "int"))


def type_of_choice(one: Type | None, other: Type | None) -> Type | None:
    """Of `c ? one : other`, where that is plain."""
    if one is None or other is None or one.is_guess or other.is_guess:
        return None
    if NULL in (one, other):
        # With null, even a primitive may be unboxed again.
        return boxed(other if one == NULL else one) if one != other else NULL
    if (
        is_numeric(one)
        and is_numeric(other)
        and {one.name, other.name} <= {"int", "long", "double"}
    ):
        return type_of_operation("*", one, other)
    return one if one == other else None
