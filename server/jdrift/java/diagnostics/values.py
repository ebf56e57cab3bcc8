"""Values whose type does not suit the place that they stand in."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.conversions import is_assignable, is_castable, is_numeric
from jdrift.java.resolve.expressions import Expressions, element_of
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.resolve.overloads import may_pass
from jdrift.java.resolve.positions import is_value
from jdrift.java.resolve.references import MemberReference
from jdrift.java.symbols.declarations import declared_type, type_node_of
from jdrift.java.syntax import (
    BODY_OWNERS,
    FUNCTIONS,
    descendants,
    field_text,
    modifier,
    parts,
    text_of,
)
from jdrift.java.types import ARRAY, BOOLEAN, INT, NULL, STRING, VOID, Type, sure, unboxed

_NARROW = frozenset({"byte", "short", "char"})
_BITWISE = frozenset({"&", "|", "^"})
_VARIABLES = frozenset({"identifier", "field_access", "array_access", "parenthesized_expression"})
_STATEMENT_HOLDERS = frozenset({"expression_statement", "lambda_expression", "for_statement"})
_OTHER_VALUES = frozenset({"identifier", "field_access", "array_access", "this", "true", "false"})


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    kind = node.type
    is_expression = (
        kind.endswith(("_expression", "_literal", "_invocation", "_reference"))
        or kind in _OTHER_VALUES
    )
    if is_expression and _is_ours(node, insertion):
        types = insertion.types
        if reason := _misplaced(node, types) or _wrong_operands(node, types):
            yield Diagnostic.at(node, reason)


def _is_ours(node: Node, insertion: Insertion) -> bool:
    """Whether the suggestion ends a value or chooses its type, and the value cannot grow."""
    if node.end_byte <= insertion.end:
        return (insertion.is_settled(node) or _is_a_dead_end(node, insertion)) and (
            node.end_byte > insertion.start or bool(insertion.inserted.strip())
        )
    fields = map(node.child_by_field_name, ("name", "type", "right", "operand", "value"))
    chooser = next(filter(None, fields), None)
    return insertion.is_settled(node) and bool(chooser and insertion.writes_some_of(chooser))


def _is_a_dead_end(node: Node, insertion: Insertion) -> bool:
    """Whether no member can follow the value, so that it will not grow."""
    is_whole = node.type in ("method_invocation", "null_literal") and insertion.is_whole(node)
    return is_whole and sure(insertion.types.type_of(node)) in (VOID, NULL)


def _misplaced(node: Node, types: Expressions) -> str | None:
    parent = types.names.around(node)[0]
    if node.type == "identifier" and not is_value(node, parent):
        return None
    wanted = types.inference.wanted(node)
    if node.type in FUNCTIONS:
        return (
            None if may_pass(types.as_argument(node), wanted) else f"a function is not a {wanted}"
        )
    given = sure(types.type_of(node))
    if given is None:
        return None
    if given == VOID and wanted is None:
        return None if parent.type in _STATEMENT_HOLDERS else "it gives no value"
    if wanted == VOID:
        return None  # the statement is to blame
    if (
        parent.type == "variable_declarator"
        and given == NULL
        and text_of(type_node_of(parent)) == "var"
    ):
        return "null has no type"
    if parent.type == "enhanced_for_statement":
        return _not_iterable(given, declared_type(parent, types.names))
    if parent.type == "array_access" and parent.children[0] == node:
        return None if given.name == ARRAY else f"{given} is not an array"
    if parent.type == "ternary_expression" and wanted is None:
        wanted = types.inference.wanted(parent)
        if given == NULL or (wanted and is_numeric(given) and is_numeric(wanted)):
            return None
    is_right = is_assignable(given, wanted) or _is_narrowed(node, given, wanted)
    return None if is_right else f"{given} is not a {wanted}"


def _is_narrowed(node: Node, given: Type, wanted: Type | None) -> bool:
    """Whether the value may be a constant that Java narrows, as in `byte b = 1`."""
    if (
        wanted is None
        or unboxed(wanted).name not in _NARROW
        or given.name not in (*_NARROW, INT.name)
    ):
        return False
    return not any(one.type in ("method_invocation", "array_access") for one in descendants(node))


def _not_iterable(given: Type, element: Type | None) -> str | None:
    hierarchy = hierarchy_of(given)
    is_known = hierarchy.is_whole or given.is_primitive
    if given.name != ARRAY and is_known and not hierarchy.is_a("java.lang.Iterable"):
        return f"{given} cannot be iterated over"
    return (
        None if is_assignable(element_of(given), element) else f"its elements are not a {element}"
    )


def _wrong_operands(node: Node, types: Expressions) -> str | None:
    def of(field: str) -> Type | None:
        return sure(types.type_of(node.child_by_field_name(field)))

    operator = field_text(node, "operator")
    match node.type:
        case "binary_expression":
            return _wrong_operation(operator, of("left"), of("right"))
        case "unary_expression" if operator != "!":
            return _wrong_operation("-", of("operand"), None)
        case "update_expression":
            operand = parts(node)[0]
            return _unassignable(operand, types) or _wrong_operation(
                "-", sure(types.type_of(operand)), None
            )
        case "assignment_expression":
            left = of("left")
            is_arithmetic = operator != "=" and left is not None and is_numeric(left)
            wrong = _wrong_operation("-", left, of("right")) if is_arithmetic else None
            return _unassignable(parts(node)[0], types) or wrong
        case "cast_expression":
            return None if is_castable(of("value"), types.type_of(node)) else "it cannot be cast so"
        case "instanceof_expression":
            tested = types.names.type_written(node.child_by_field_name("right"))
            return None if is_castable(of("left"), tested) else f"it can never be a {tested}"
    return None


def _wrong_operation(operator: str, left: Type | None, right: Type | None) -> str | None:
    known = [one for one in (left, right) if one]
    if operator in ("==", "!="):
        is_right = is_castable(left, right) or is_castable(right, left)
        if left and right and (left.is_primitive or right.is_primitive):
            is_right = NULL not in known and (is_right or all(map(is_numeric, known)))
    elif operator in ("&&", "||") or (operator == "+" and (len(known) < 2 or STRING in known)):
        is_right = True
    else:
        is_logic = operator in _BITWISE and all(unboxed(one) == BOOLEAN for one in known)
        is_right = is_logic or all(map(is_numeric, known))
    return None if is_right else f"{operator} does not apply to {' and '.join(map(str, known))}"


def _unassignable(target: Node, types: Expressions) -> str | None:
    if target.type not in _VARIABLES:
        return "it is not a variable"
    found = types.use(target) if target.type == "field_access" else None
    variable = types.variable(target) if target.type == "identifier" else found
    around = types.names.around(target)
    if isinstance(variable, MemberReference):
        owner = next((one for one in around if one.type in BODY_OWNERS), None)
        kind = owner.type if owner else ""
        # In a compact constructor, a simple name is the parameter.
        is_a_component = kind == "compact_constructor_declaration" and found is not None
        is_too_late = kind in ("method_declaration", "lambda_expression") or is_a_component
        is_final = (
            is_too_late and variable.named[:1] and variable.named[0].member.flags & flags.FINAL
        )
    elif variable and variable.parent:
        declarator = variable.parent
        has_value = declarator.child_by_field_name("value") or declarator.type == "formal_parameter"
        holder = declarator.parent if declarator.type == "variable_declarator" else declarator
        is_final = bool(has_value and holder and modifier(holder, "final"))
    else:
        is_final = False
    return f"{text_of(target)} is final" if is_final else None
