"""Beginnings that are not wrong yet, but that are unlikely to go on to anything right."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.class_uses import can_be_created, can_begin_a_value, or_a_nested_one
from jdrift.java.resolve.positions import chain_from, is_value
from jdrift.java.syntax import parts
from jdrift.java.types import sure


def dead_ends(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """Each covers a chain from its class's name on, as with `List.of` where a date is wanted."""
    types = insertion.types
    if node.type == "object_creation_expression" and node.children[0].type == "new":
        written = node.child_by_field_name("type")
        name = parts(written)[0] if written and written.type == "generic_type" else written
        named = name and insertion.writes_some_of(name) and sure(types.names.type_written(name))
        if not (name and named) or or_a_nested_one(can_be_created(node, types))(named):
            return
        start = name.start_byte
    elif node.type == "identifier" and insertion.writes_some_of(node):
        is_a_class = (node.text or b"")[:1].isupper() and is_value(
            node, types.names.around(node)[0]
        )
        named = sure(types.as_type_name(node)) if is_a_class else None
        if not named or can_begin_a_value(node, types)(named):
            return
        start = node.start_byte
    else:
        return
    # The checks of types have judged a chain that is over, so a text may end with all of it.
    chain = chain_from(node, types)
    end = chain.end_byte - insertion.is_settled(chain)
    yield Diagnostic(f"{named} does not lead to what is wanted", start, end)
