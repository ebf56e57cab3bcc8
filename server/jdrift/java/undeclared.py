"""Variables that the code below the cursor uses, and that nothing declares yet."""

from tree_sitter import Node

from jdrift.java.diagnostics import members, values
from jdrift.java.diagnostics.names import is_undeclared
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.positions import is_value
from jdrift.java.syntax import nodes_touching, text_of

_BLOCKS = ("block", "constructor_body", "switch_block_statement_group")
_REACH_BYTES = 2000
_PARENTS_CHECKED = 3


def undeclared_below(insertion: Insertion) -> dict[str, Node]:
    """The first use of each."""
    found: dict[str, Node] = {}
    for node in _values_below(insertion):
        name = text_of(node)
        is_new = name[0].islower() and name not in found and name not in insertion.unread_names
        if is_new and is_undeclared(node, insertion.types):
            found[name] = node
    return found


def type_mismatches_below(insertion: Insertion, names: set[str]) -> int:
    """How many of these it leaves undeclared, or declares with a type that their uses rule out."""
    types, wrong = insertion.types, set()
    for node in (one for one in _values_below(insertion) if text_of(one) in names):
        uses = (node, *types.names.around(node)[:_PARENTS_CHECKED])
        as_if_ours = insertion.covering(uses[-1])
        errors = (
            e for check in (members, values) for use in uses for e in check.errors(use, as_if_ours)
        )
        if not types.variable(node) or any(errors):
            wrong.add(text_of(node))
    return len(wrong)


def _values_below(insertion: Insertion) -> list[Node]:
    blocks = [
        one
        for one in insertion.nodes
        if one.type in _BLOCKS and one.start_byte < insertion.start and insertion.end < one.end_byte
    ]
    if insertion.error_bytes or not blocks:
        return []
    nodes = nodes_touching(blocks[-1], insertion.end + 1, insertion.end + _REACH_BYTES)
    around = insertion.types.names.around
    names = (one for one in nodes if one.type == "identifier" and not one.is_missing)
    return [one for one in names if is_value(one, around(one)[0])]
