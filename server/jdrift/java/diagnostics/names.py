"""Simple names: of variables, and of classes."""

from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.positions import has_instance, is_receiver, is_value
from jdrift.java.resolve.references import MemberReference
from jdrift.java.resolve.static_imports import static_field
from jdrift.java.resolve.variables import is_pattern
from jdrift.java.syntax import (
    BODY_OWNERS,
    CLASS_BODIES,
    descendants,
    field_text,
    modifier,
    parts,
    text_of,
)

_ASSIGNMENTS = ("assignment_expression", "update_expression")


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    if node.type not in ("identifier", "this", "super") or not insertion.writes_some_of(node):
        return
    types = insertion.types
    if node.type != "identifier":
        reason = _lacks_an_instance(node, types)
    elif is_value(node, types.names.around(node)[0]):
        reason = (
            _misused(node, types) if types.variable(node) or insertion.is_settled(node) else None
        )
    else:
        reason = f"{text_of(node)} is already defined" if _is_redeclared(node, types) else None
    if reason:
        yield Diagnostic.at(node, reason)


def warnings(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """An import that cannot be found may be of a library that is not known."""
    if (
        node.type == "import_declaration"
        and insertion.is_whole(node)
        and insertion.writes_some_of(node)
    ):
        names = insertion.types.names
        if not all(names.is_found(entry) for entry in names.imports if entry.node == node):
            yield Diagnostic.at(node, "it is not known to be on the classpath")


def is_undeclared(node: Node, types: Expressions) -> bool:
    """Whether an identifier that is used as a value surely names nothing."""
    name, parent = text_of(node), types.names.around(node)[0]
    if types.variable(node) or not types.names.knows_every_member(node, name):
        return False
    may_be_a_class = name[:1].isupper() and (not name.isupper() or "_" not in name)
    may_be_a_package = parent.type == "field_access" and types.names.may_be_a_package(name)
    is_qualifier = may_be_a_class or may_be_a_package or types.as_type_name(node)
    return not (is_receiver(node, parent) and is_qualifier)


def _lacks_an_instance(keyword: Node, types: Expressions) -> str | None:
    around = types.names.around(keyword)
    is_qualified = keyword.prev_sibling is not None and keyword.prev_sibling.type == "."
    is_a_value = around[0].type not in (
        "explicit_constructor_invocation",
        "receiver_parameter",
        "wildcard",
    )
    body = next((one for one in around if one.type in CLASS_BODIES), None)
    if is_a_value and not is_qualified and body and not has_instance(keyword, body, types):
        return f"there is no `{keyword.type}` here"
    return None


def _misused(node: Node, types: Expressions) -> str | None:
    found, name = types.variable(node), text_of(node)
    if found is None:
        is_unknown = is_undeclared(node, types)
        is_importable = is_unknown and static_field(name, types.names.classes)
        return f"{name} is not declared" if is_unknown and not is_importable else None
    if not isinstance(found, MemberReference):
        return _misused_local(node, found, types)
    needs_an_instance = not found.named[0].member.is_static and found.owner.is_complete
    if needs_an_instance and found.scope and not has_instance(node, found.scope, types):
        return f"{name} is not static"
    return (
        f"{name} has no value yet"
        if found.scope and _is_a_later_field(node, found.scope, types)
        else None
    )


def _fields_in(body: Node) -> Iterator[Node]:
    return (one for member in parts(body) for one in member.children_by_field_name("declarator"))


def _is_a_later_field(node: Node, body: Node, types: Expressions) -> bool:
    """Whether a field's initialiser uses that field itself, or one that is declared later."""
    inside = list(takewhile(lambda one: one != body, types.names.around(node)))
    if inside[-1].type != "field_declaration" or any(one.type in BODY_OWNERS for one in inside):
        return False
    own = next((one for one in _fields_in(body) if field_text(one, "name") == text_of(node)), None)
    is_static = bool(own and own.parent and modifier(own.parent, "static"))
    return bool(
        own and own.end_byte > node.start_byte and is_static == bool(modifier(inside[-1], "static"))
    )


def _misused_local(node: Node, declared: Node, types: Expressions) -> str | None:
    declarator, *scopes = types.names.around(declared)
    around, is_declarator = types.names.around(node), declarator.type == "variable_declarator"
    if is_declarator and declarator in around and not _is_reassigned(declared, declarator, types):
        return f"{text_of(node)} has no value yet"
    closures = (
        one for one in around if one.type == "lambda_expression" or one.type in CLASS_BODIES
    )
    closure = next(closures, None)
    if closure is None or closure.start_byte <= declared.start_byte:
        return None
    # One that is declared without a value may be given one, though not in the closure.
    has_value = not is_declarator or declarator.child_by_field_name("value")
    is_changed = _is_reassigned(declared, scopes[1] if has_value else closure, types)
    return f"{text_of(node)} is not effectively final" if is_changed else None


def _is_reassigned(declared: Node, scope: Node, types: Expressions) -> bool:
    targets = (parts(one)[0] for one in descendants(scope) if one.type in _ASSIGNMENTS)
    return any(one.text == declared.text and types.variable(one) == declared for one in targets)


def _is_redeclared(name: Node, types: Expressions) -> bool:
    around = types.names.around(name)
    if around[0].type == "variable_declarator" and around[1].type == "field_declaration":
        return sum(field_text(one, "name") == text_of(name) for one in _fields_in(around[2])) > 1
    alike = [pair for pair in types.variables.named_like(name, around) if not is_pattern(pair[0])]
    if text_of(name) == "_" or not any(other == name for other, _ in alike):
        return False
    scopes = list(takewhile(lambda one: one.type not in CLASS_BODIES, around))
    return any(
        other.start_byte < name.start_byte and scope in scopes and _reaches(scope, name)
        for other, scope in alike
    )


def _reaches(scope: Node, name: Node) -> bool:
    """A resource does not reach the catch clauses, nor a loop's variable what it iterates over."""
    body = scope.child_by_field_name("body")
    if body is None or scope.type not in ("try_with_resources_statement", "enhanced_for_statement"):
        return True
    return name.start_byte < body.end_byte and (
        scope.type.startswith("try") or body.start_byte < name.start_byte
    )
