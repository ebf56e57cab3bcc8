"""Checked exceptions, and where control can go."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.conversions import is_assignable
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.symbols.declarations import annotations_of
from jdrift.java.syntax import BODY_OWNERS, child_of_type, parts
from jdrift.java.types import Type, sure

_JUMPS = frozenset(
    f"{kind}_statement" for kind in ("return", "throw", "break", "continue", "yield")
)
_UNCHECKED = ("java.lang.RuntimeException", "java.lang.Error")


def doubts(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    types = insertion.types
    if node.type in _JUMPS and insertion.writes_some_of(node.children[0]):
        block = types.names.around(node)[0]
        if block.type in ("block", "constructor_body") and parts(block)[-1] != node:
            yield Diagnostic.at(node.children[0], "the code after it could not be reached")
    if node.type in ("method_invocation", "object_creation_expression", "throw_statement"):
        cause = node.child_by_field_name("name") or node.child_by_field_name("type") or node
        if insertion.writes_some_of(cause):
            for thrown in _thrown_by(node, types):
                if _is_checked(thrown) and not _is_handled(thrown, node, types):
                    yield Diagnostic.at(cause, f"{thrown} is neither caught nor declared")


def _thrown_by(node: Node, types: Expressions) -> set[Type]:
    if node.type == "throw_statement":
        value = parts(node)[0]  # a variable may be a rethrow, which javac follows more closely
        thrown = sure(types.type_of(value)) if value.type != "identifier" else None
        return {thrown} if thrown else set()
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
