"""Checked exceptions, and where control can go."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.assignment import is_read_too_early
from jdrift.java.resolve.conversions import is_assignable
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.symbols.declarations import annotations_of
from jdrift.java.syntax import BODY_OWNERS, JUMPS, child_of_type, parts, text_of
from jdrift.java.types import Type, sure

_UNCHECKED = ("java.lang.RuntimeException", "java.lang.Error")
_CAUGHT_FOR_ANY = ("java.lang.Exception", "java.lang.Throwable")
_STUB = re.compile(r'return (null|0|false|"");|throw new Unsupported')
_UNREACHABLE = "the code after it could not be reached"


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """A stub is there to be replaced, and code that is indented less may await a `}`."""
    if (after := _cut_off_by(node, insertion)) and node.start_byte >= insertion.start:
        is_in_line = after.start_point.column == node.start_point.column
        if is_in_line and not _STUB.match(text_of(after)):
            yield Diagnostic.at(node.children[0], _UNREACHABLE)


def warnings(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types = insertion.types
    if _cut_off_by(node, insertion):
        yield Diagnostic.at(node.children[0], _UNREACHABLE)
    is_ours = node.type == "identifier" and insertion.writes_some_of(node)
    if is_ours and is_read_too_early(node, types):
        yield Diagnostic.at(node, f"{text_of(node)} has no value yet")
    if node.type in ("method_invocation", "object_creation_expression", "throw_statement"):
        cause = node.child_by_field_name("name") or node.child_by_field_name("type") or node
        if insertion.writes_some_of(cause):
            for thrown in _thrown_by(node, types):
                if _is_checked(thrown) and not _is_handled(thrown, node, types):
                    yield Diagnostic.at(cause, f"{thrown} is neither caught nor declared")


def _cut_off_by(node: Node, insertion: Insertion) -> Node | None:
    if node.type not in JUMPS or not insertion.writes_some_of(node.children[0]):
        return None
    block = insertion.types.names.around(node)[0]
    statements = parts(block) if block.type in ("block", "constructor_body") else []
    return next((one for one in statements if one.start_byte > node.start_byte), None)


def _thrown_by(node: Node, types: Expressions) -> set[Type]:
    if node.type == "throw_statement":
        thrown = sure(types.type_of(value := parts(node)[0]))
        # javac follows a rethrow more closely.
        is_vague = thrown and value.type == "identifier" and thrown.name in _CAUGHT_FOR_ANY
        return {thrown} if thrown and not is_vague else set()
    if not types.use(node).owner.is_complete:
        return set()
    each = [
        {*filter(None, map(sure, one.method.member.throws))}
        for one in types.inference.overloads(node)
    ]
    return set.intersection(*each) if each else set()


def _is_checked(thrown: Type) -> bool:
    hierarchy = hierarchy_of(thrown)
    return hierarchy.is_whole and not any(map(hierarchy.is_a, _UNCHECKED))


def _is_handled(thrown: Type, node: Node, types: Expressions) -> bool:
    written = types.names.type_written
    for scope in types.names.around(node):
        handlers: list[Type | None] = []
        if scope.type.startswith("try_") and node.start_byte < _body(scope).end_byte:
            clauses = (child_of_type(one, "catch_formal_parameter") for one in parts(scope))
            caught = (child_of_type(one, "catch_type") for one in clauses if one)
            handlers = [written(one) for kinds in caught for one in parts(kinds)]
        elif scope.type == "lambda_expression":
            method = types.inference.implemented_by(scope)
            handlers = list(method.member.throws) if method else [None]
        elif scope.type in BODY_OWNERS:
            handlers = list(map(written, parts(child_of_type(scope, "throws"))))
            is_method = scope.type.endswith("_declaration")
            handlers += [None] if "SneakyThrows" in annotations_of(scope) or not is_method else []
        if any(is_assignable(thrown, handler) for handler in handlers):
            return True
        if scope.type in BODY_OWNERS:
            return False
    return True


def _body(statement: Node) -> Node:
    return statement.child_by_field_name("body") or statement
