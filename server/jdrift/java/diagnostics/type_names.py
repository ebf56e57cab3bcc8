"""Types as they are written."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.class_uses import bound_on, or_a_nested_one
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of, hierarchy_of
from jdrift.java.syntax import parts, text_of
from jdrift.java.types import sure


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    if not ((check := _CHECKS.get(node.type)) and insertion.writes_some_of(node)):
        return
    reason = check(node, insertion.types) if insertion.is_whole(node) else None
    if reason := reason or _out_of_bounds(node, insertion):
        yield Diagnostic.at(node, reason)


def _wrong_arguments(node: Node, types: Expressions) -> str | None:
    raw, arguments = parts(node)[0], parts(parts(node)[-1])
    if any(one and one.is_primitive for one in map(types.names.type_written, arguments)):
        return "a type argument cannot be primitive"
    declaration = class_of(sure(types.names.type_written(raw)))
    if declaration is None or not declaration.is_complete:
        return None
    count = len(declaration.type_parameters)
    return None if count and len(arguments) in (0, count) else f"it has {count} type parameters"


def _wrong_member(node: Node, types: Expressions) -> str | None:
    outer, name = parts(node)[0], text_of(parts(node)[-1])
    is_variable = outer.type == "type_identifier" and types.variable(outer)
    if is_variable and not (
        types.names.may_be_a_package(text_of(outer)) or types.names.type_written(outer)
    ):
        return f"{text_of(outer)} is not a class"
    owner = hierarchy_of(types.names.type_written(outer))
    return f"there is no {text_of(node)}" if owner.is_complete and not owner.nested(name) else None


def _not_a_class(node: Node, types: Expressions) -> str | None:
    name, names = text_of(node), types.names
    is_inferred = name == "var" or (name == "val" and names.lombok_config is not None)
    is_a_word = name[:1].islower() and not is_inferred
    is_whole = is_a_word and names.around(node)[0].type != "scoped_type_identifier"
    is_wrong = is_whole and (
        name == "val" or (not names.type_named(name, node) and names.needs_import(node))
    )
    return f"{name} is not a class" if is_wrong else None


def _out_of_bounds(node: Node, insertion: Insertion) -> str | None:
    """The type in a `catch`, `throws`, `extends` or `implements` clause."""
    # The last part of `Response.x` may have been made up for the parser.
    is_padded = node.type == "scoped_type_identifier" and parts(node)[-1].start_byte > insertion.end
    types = insertion.types
    name = parts(node)[0] if is_padded or node.type == "generic_type" else node
    if not (insertion.writes_some_of(name) and (bound := bound_on(node, types))):
        return None
    (suits, description), named = bound, sure(types.names.type_written(name))
    if is_padded or not insertion.is_settled(name):
        suits = or_a_nested_one(suits)
    return f"{named} is not {description}" if named and not suits(named) else None


_CHECKS = {
    "generic_type": _wrong_arguments,
    "scoped_type_identifier": _wrong_member,
    "type_identifier": _not_a_class,
}
