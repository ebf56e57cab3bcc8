"""Definite assignment (JLS 16). In a loop or a switch, any assignment is taken to happen."""

from itertools import pairwise, takewhile

from tree_sitter import Node

from jdrift.java.depth import MAX_RECURSION
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.positions import is_value
from jdrift.java.resolve.references import MemberReference
from jdrift.java.syntax import BODY_OWNERS, JUMPS, descendants, field_text, modifier, parts, text_of

_TRIES = ("try_statement", "try_with_resources_statement")
_BRANCHING = ("if_statement", "ternary_expression", "switch_block", *_TRIES)
_SEQUENCES = ("block", "constructor_body", "catch_clause", "finally_clause")


def is_read_too_early(name: Node, types: Expressions) -> bool:
    """Whether an identifier reads a local or a final field that may have no value yet."""
    around = types.names.around(name)
    if not is_value(name, around[0]) or is_target(name, around[0]):
        return False
    found = types.variable(name)
    if isinstance(found, MemberReference):
        scope = next((one for one in around if one.type in BODY_OWNERS), None)
        written = f"this.{text_of(name)}", text_of(name)
        is_blank = scope and found.scope == scope.parent and written[1] in blank_finals(scope)
    elif found and is_blank_local(found.parent):
        scope, written, is_blank = types.names.around(found)[2], (text_of(name),) * 2, True
    else:
        return False
    line = [name, *takewhile(lambda one: one != scope, around), scope]
    return bool(is_blank) and not any(
        _assigns(earlier, written)
        for child, parent in pairwise(filter(None, line))
        for earlier in _run_before(child, parent)
    )


def is_target(node: Node, parent: Node) -> bool:
    return field_text(parent, "operator") == "=" and parent.child_by_field_name("left") == node


def is_blank_local(declarator: Node | None) -> bool:
    holder = declarator.parent if declarator else None
    is_local = holder and holder.type == "local_variable_declaration"
    return bool(is_local and declarator and not declarator.child_by_field_name("value"))


def blank_finals(constructor: Node) -> list[str]:
    """The final fields that a constructor has to assign."""
    members, body = parts(constructor.parent), constructor.child_by_field_name("body")
    if constructor.type != "constructor_declaration" or any(m.type == "block" for m in members):
        return []
    if any(field_text(one, "constructor") == "this" for one in parts(body)):
        return []
    return [
        field_text(one, "name")
        for member in members
        if modifier(member, "final") and not modifier(member, "static")
        for one in member.children_by_field_name("declarator")
        if not one.child_by_field_name("value")
    ]


def unassigned_finals(constructor: Node) -> list[str]:
    body = constructor.child_by_field_name("body") or constructor
    return [one for one in blank_finals(constructor) if not _assigns(body, (f"this.{one}", one))]


def _run_before(child: Node, parent: Node) -> list[Node]:
    earlier = [one for one in parts(parent) if one.end_byte <= child.start_byte]
    if parent.type not in _BRANCHING:
        return earlier
    heads = map(parent.child_by_field_name, ("condition", "resources"))
    return [one for one in heads if one and one in earlier]


def _assigns(node: Node | None, written: tuple[str, str], depth: int = 0) -> bool:
    """Whether code that completes normally assigns the variable. Too deep code counts as yes."""
    if node is None or node.type in JUMPS or depth > MAX_RECURSION:
        return node is not None
    if node.type in _SEQUENCES:
        return any(_assigns(one, written, depth + 1) for one in parts(node))
    if node.type == "if_statement":
        fields = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
        at_once, *branches = (_assigns(one, written, depth + 1) for one in fields)
        return at_once or all(branches)
    if node.type in _TRIES:
        ways = [one for one in parts(node) if one.type in ("block", "catch_clause")]
        others = (one for one in parts(node) if one not in ways)
        return all(_assigns(one, written, depth + 1) for one in ways) or any(
            _assigns(one, written, depth + 1) for one in others
        )
    return written[1].encode() in (node.text or b"") and any(
        one.type == "assignment_expression" and field_text(one, "left") in written
        for one in descendants(node)
    )
