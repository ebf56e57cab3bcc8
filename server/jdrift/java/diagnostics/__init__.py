"""What javac would say of an insertion, where that is sure. Of an unknown type, nothing."""

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from jdrift.java.diagnostics import (
    annotations,
    dead_ends,
    flow,
    imports,
    members,
    names,
    nulls,
    statements,
    type_names,
    values,
)
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.syntax import text_of

Check = Callable[[Node, Insertion], Iterator[Diagnostic]]

_ERRORS = (
    names.errors,
    type_names.errors,
    annotations.errors,
    members.errors,
    values.errors,
    statements.errors,
    flow.errors,
    nulls.errors,
)
_WARNINGS = (names.warnings, annotations.warnings, members.warnings, flow.warnings)


def errors_in(insertion: Insertion) -> list[Diagnostic]:
    """What no code elsewhere in the method could make right, in the order of writing."""
    return _found(insertion, _ERRORS)


def warnings_in(insertion: Insertion) -> list[Diagnostic]:
    """What fails as the file stands, but an import or a `throws` may yet be added for."""
    return _found(insertion, _WARNINGS, imports.warnings(insertion))


def dead_ends_in(insertion: Insertion) -> list[Diagnostic]:
    """The spans within which a beginning of the insertion is unlikely to be of use."""
    return _found(insertion, [dead_ends.dead_ends])


def _found(
    insertion: Insertion, checks: Iterable[Check], more: Iterable[Diagnostic] = ()
) -> list[Diagnostic]:
    nodes = [node for node in insertion.nodes if node.is_named] if not insertion.error_bytes else []
    if unread := insertion.unread_names:
        nodes = [
            one
            for one in nodes
            if text_of(one.child_by_field_name("name") or one.child_by_field_name("field") or one)
            not in unread
        ]
    found = [one for check in checks for node in nodes for one in check(node, insertion)]
    found += more
    return sorted(found, key=lambda one: (one.end, -one.start))
