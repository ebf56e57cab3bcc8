"""The imports that an insertion's statement lacks, and the names for which none can be chosen."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.diagnostics.names import is_undeclared
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.clues import ANNOTATIONS
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import Inherited, class_of
from jdrift.java.resolve.positions import is_receiver, is_value
from jdrift.java.resolve.static_imports import static_field, static_methods
from jdrift.java.resolve.switches import selector_of
from jdrift.java.syntax import text_of

_BEFORE_NO_USE = ".", "class", "interface", "enum", "record"


class _Unimported(NamedTuple):
    name: Node
    choice: str | None
    """What to import, as in `java.util.List` or `static org.mockito.Mockito.when`."""


def missing_imports(insertion: Insertion) -> tuple[str, ...]:
    """The imports for the whole statement, since the user may have typed `Scanner in =`."""
    return tuple(sorted({one.choice for one in _unimported(insertion) if one.choice}))


def warnings(insertion: Insertion) -> Iterator[Diagnostic]:
    """The names that accepting the insertion would leave without an import."""
    for node, choice in _unimported(insertion):
        # A name that touches the cursor is finished by whatever follows it.
        if not choice and node.end_byte >= insertion.start:
            name = text_of(node)
            # Code that the parser could not read may declare a class that is otherwise unknown.
            is_unread = insertion.error_bytes or name in insertion.unread_names
            if not is_unread or insertion.classes.namesakes(name):
                yield Diagnostic.at(node, f"{name} is not imported")


def _unimported(insertion: Insertion) -> Iterator[_Unimported]:
    types = insertion.types
    for node in insertion.statement_nodes():
        is_in_the_statement = insertion.statement_start <= node.start_byte < insertion.end
        if node.type not in ("identifier", "type_identifier") or not is_in_the_statement:
            continue
        parent, name = types.names.around(node)[0], text_of(node)
        if parent.type == "method_invocation" and parent.child_by_field_name("name") == node:
            if parent.children[0] == node and (use := types.use(parent)).is_unimported:
                yield _Unimported(node, _static(use.named[0]))
        elif constant := _constant(node, parent, types):
            yield _Unimported(node, _static(constant))
        elif name[:1].isupper():
            if _is_a_class(node, parent, insertion) and types.names.needs_import(node):
                yield _Unimported(node, types.names.missing.class_to_import(name))
        elif node.end_byte == insertion.end and _may_become_a_call(node, parent, insertion):
            yield _Unimported(node, _callee(node, parent, types))


def _static(one: Inherited) -> str:
    return f"static {one.owner.type.name}.{one.member.name}"


def _constant(node: Node, parent: Node, types: Expressions) -> Inherited | None:
    name, names = text_of(node), types.names
    is_used = is_value(node, parent) or parent.type.startswith(("element_value", "annotation_arg"))
    if not is_used or types.variable(node):
        return None
    is_unknown = names.knows_every_member(node, name) and not names.import_of(name, node)
    return static_field(name, names.classes) if is_unknown else None


def _is_a_class(node: Node, parent: Node, insertion: Insertion) -> bool:
    types, is_first = insertion.types, parent.children[0] == node
    if node.type == "type_identifier":
        is_qualified = parent.type == "scoped_type_identifier" and not is_first
        return not is_qualified and parent.type != "type_parameter"
    if parent.type in (*ANNOTATIONS, "record_pattern"):
        return True
    if parent.type == "compact_constructor_declaration":
        return True  # The parser reads `public LocalDate {` so. A record's own name is in scope.
    if parent.type == "scoped_identifier":  # as in `@JsonSubTypes.Type`
        return is_first and types.names.around(node)[1].type in ANNOTATIONS
    if types.variable(node):
        return False
    if parent.type == "switch_label":  # a pattern that lacks its variable so far
        selector = class_of(selector_of(types.names.around(node)[3], types))
        return bool(selector and not selector.flags & flags.ENUM) and not text_of(node).isupper()
    is_no_use = node.prev_sibling is not None and text_of(node.prev_sibling) in _BEFORE_NO_USE
    is_bare = parent.is_error or (node.end_byte == insertion.end and is_value(node, parent))
    return is_receiver(node, parent) or (
        is_bare and not is_no_use and bool(insertion.classes.namesakes(text_of(node)))
    )


def _may_become_a_call(node: Node, parent: Node, insertion: Insertion) -> bool:
    """The text ends in the name of a static method, such as `when`, that is not in scope."""
    types, name = insertion.types, text_of(node)
    if insertion.is_settled(node) or not is_value(node, parent) or not is_undeclared(node, types):
        return False
    names = types.names
    bodies = names.enclosing_hierarchies(node)
    is_in_scope = any(one.methods(name) for one in bodies) or name in names.statically_imported()
    return not is_in_scope and (
        name in insertion.classes.static_names
        or any(static_methods(name, names.around(node), names.classes))
    )


def _callee(node: Node, parent: Node, types: Expressions) -> str | None:
    """The static import for a method's name, chosen before the call has any arguments."""
    name, classes = text_of(node), types.names.classes
    overloads = static_methods(name, types.names.around(node), classes)
    found = list(dict.fromkeys(_static(one[0]) for one in overloads))
    if parent.type == "argument_list":
        # Mockito and Hamcrest both have `startsWith`, and `forEach(status` begins a lambda.
        is_a_toss_up = found[1:] and not classes.classpath.habits(name, own=True)
        expected = (one.name for one in types.inference.expected(node))
        if is_a_toss_up or any(one.startswith("java.util.function.") for one in expected):
            return None
    return next(iter(found), None)
