"""Variables that are declared, and still wait for the value that the code around them needs."""

from tree_sitter import Node

from jdrift.java.insertion import Insertion, InsertionReader
from jdrift.java.resolve.assignment import is_blank_local, is_read_too_early, unassigned_finals
from jdrift.java.syntax import BODY_OWNERS, field_text, nodes_touching, parts, text_of

_REACH_BYTES = 2000


def unassigned_locals(reader: InsertionReader) -> list[str]:
    """Those that are read below, and would have a value there if they got one here."""
    return [
        name
        for name in read_too_early_below(reader.in_file(""))
        if name not in read_too_early_below(reader.in_file(f"{name} = null;"))
    ]


def read_too_early_below(insertion: Insertion) -> list[str]:
    if not (owner := _owner(insertion)):
        return []
    # Only a block around the cursor can declare one that is in scope.
    blank = {
        field_text(one, "name")
        for block in insertion.nodes
        if block.start_byte >= owner.start_byte
        for statement in parts(block)
        for one in statement.children_by_field_name("declarator")
        if one.end_byte < insertion.start and is_blank_local(one)
    }
    below = nodes_touching(owner, insertion.end + 1, insertion.end + _REACH_BYTES) if blank else ()
    uses = (one for one in below if one.type == "identifier" and text_of(one) in blank)
    early = (text_of(one) for one in uses if is_read_too_early(one, insertion.types))
    return [name for name in dict.fromkeys(early) if name not in insertion.unread_names]


def unassigned_field(insertion: Insertion) -> str | None:
    """The last final field that a constructor leaves out, as it would write its others."""
    owner = _owner(insertion)
    body = owner.child_by_field_name("body") if owner else None
    is_at_its_top_level = not any(
        one.start_byte < insertion.start < one.end_byte
        or (one.type == "explicit_constructor_invocation" and insertion.start <= one.start_byte)
        for one in parts(body)
    )
    if not (owner and parts(body) and is_at_its_top_level):
        return None
    if len(names := unassigned_finals(owner)) != 1:
        return None
    parameters = (field_text(one, "name") for one in parts(owner.child_by_field_name("parameters")))
    return "this." * ("this." in text_of(body) or names[0] in parameters) + names[0]


def _owner(insertion: Insertion) -> Node | None:
    """The method, constructor or lambda that it is in."""
    owners = [
        one
        for one in insertion.nodes
        if one.type in BODY_OWNERS
        and one.start_byte < insertion.start <= insertion.end < one.end_byte
    ]
    is_in_code = owners and owners[-1].child_by_field_name("body") and not insertion.error_bytes
    return owners[-1] if is_in_code else None
