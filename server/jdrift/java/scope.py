"""Which names in a suggestion mean nothing where they stand."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.insertion import Insertion
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import Hierarchy, hierarchy_of
from jdrift.java.resolve.source_class import SourceClass
from jdrift.java.syntax import text_of

# Where a bare identifier is the value of a variable: its parent, and the fields of it that are not.
_VALUE_HOLDERS = {
    "argument_list": (),
    "array_access": (),
    "array_initializer": (),
    "assignment_expression": (),
    "binary_expression": (),
    "cast_expression": (),
    "dimensions_expr": (),
    "enhanced_for_statement": ("name",),
    "field_access": ("field",),
    "for_statement": (),
    "instanceof_expression": ("name",),
    "lambda_expression": ("parameters",),
    "method_invocation": ("name",),
    "parenthesized_expression": (),
    "return_statement": (),
    "ternary_expression": (),
    "throw_statement": (),
    "unary_expression": (),
    "update_expression": (),
    "variable_declarator": ("name",),
}
_PACKAGES = frozenset({"java", "javax", "com", "org", "net", "io", "jakarta"})


def first_stranger(insertion: Insertion) -> int | None:
    """Where the text first uses a variable or member that, as far as can be told, is not there."""
    try:
        found = (node for parent in insertion.nodes() for node in _strangers(parent, insertion))
        return min((insertion.index(node.start_byte) for node in found), default=None)
    except RecursionError:  # a chain of hundreds of calls
        return None


def receiver_types(insertion: Insertion) -> list[str]:
    """For the call that the text begins with: its class and supertypes, where those are source."""
    for node in insertion.nodes():
        name = node.child_by_field_name("name") if node.type == "method_invocation" else None
        if name and node.child_by_field_name("object") and insertion.writes_some_of(name):
            try:
                ancestors = insertion.types.use(node).owner.ancestors
            except RecursionError:
                break
            return [ancestor.type.name for ancestor in ancestors if ancestor.type.source]
    return []


def _strangers(node: Node, insertion: Insertion) -> Iterator[Node]:
    types = insertion.types
    if node.type == "identifier" and insertion.writes_some_of(node) and _is_a_value(node):
        name = text_of(node)
        may_be_a_class = name in _PACKAGES or (name[0].isupper() and not name.isupper())
        is_known = may_be_a_class or types.variable(node) or types.as_type_name(node)
        if not is_known and _sees_everything(node, name, types):
            yield node
    elif node.type in ("method_invocation", "field_access"):
        member = node.child_by_field_name("name") or node.child_by_field_name("field")
        if member and member.type == "identifier":
            yield from _misuse(node, member, insertion)


def _misuse(node: Node, member: Node, insertion: Insertion) -> Iterator[Node]:
    types, name = insertion.types, text_of(member)
    if not insertion.start < node.end_byte:
        return
    use = types.use(node)
    if not use.named and insertion.writes_some_of(member):
        if node.child_by_field_name("object") is None:
            is_missing = _sees_everything(node, name, types)
        else:
            is_there = use.owner.nested(name) or use.owner.methods(name)
            is_missing = _is_all_written(use.owner) and not is_there
        if is_missing:
            yield member
    arguments = node.child_by_field_name("arguments")
    is_closed = arguments and arguments.end_byte <= insertion.end + 1
    if arguments and is_closed and use.named and not use.fitting and _is_all_written(use.owner):
        yield arguments


def _is_a_value(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.type not in _VALUE_HOLDERS:
        return False
    return all(parent.child_by_field_name(field) != node for field in _VALUE_HOLDERS[parent.type])


def _sees_everything(node: Node, name: str, types: Expressions) -> bool:
    """False if a library's class may bring the name, by inheritance or a static import."""
    enclosing = list(types.names.enclosing_classes(node))
    holders = (*enclosing, *types.names.static_owners(name))
    return bool(enclosing) and all(_is_all_written(hierarchy_of(holder)) for holder in holders)


def _is_all_written(hierarchy: Hierarchy) -> bool:
    classes = (ancestor.declaration for ancestor in hierarchy.ancestors)
    return hierarchy.is_whole and not any(
        isinstance(one, SourceClass) and one.uses_lombok for one in classes
    )
