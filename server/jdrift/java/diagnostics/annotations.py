"""Annotations that do not apply to what they stand in front of."""

from collections.abc import Iterator

from tree_sitter import Node

from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.insertion import Insertion
from jdrift.java.resolve.class_uses import or_a_nested_one
from jdrift.java.resolve.clues import ANNOTATIONS
from jdrift.java.resolve.targets import (
    MEMBER_BUT_NO_TYPE,
    Elements,
    annotates_the_line_below,
    deciding_mark,
    elements_at,
    is_applicable,
)
from jdrift.java.symbols.declarations import annotations_of
from jdrift.java.syntax import TYPE_DECLARATIONS, child_of_type, field_text, parts, text_of


def errors(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    if node.type in ANNOTATIONS:
        yield from _wrong_annotation(node, insertion)
    elif node.type.endswith("_declaration"):
        yield from _wrong_declaration(node, insertion)


def warnings(node: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """`@Entity` compiles inside an entity if a nested class follows, but a field is likelier."""
    name = node.child_by_field_name("name") if node.type in ANNOTATIONS else None
    if not (name and insertion.writes_some_of(name)):
        return
    names = insertion.types.names
    owner = next((one for one in names.around(node)[2:] if one.type in TYPE_DECLARATIONS), None)
    if not owner or text_of(name) not in annotations_of(owner) or _is_decided(node, insertion):
        return
    has_nested = any(one.type in TYPE_DECLARATIONS for one in parts(owner.children[-1]))
    is_for_a_member = is_applicable(names.type_written(name), MEMBER_BUT_NO_TYPE | {"PARAMETER"})
    if not (has_nested or is_for_a_member):
        yield Diagnostic.at(name, f"@{text_of(name)} is only for a type")


def annotated_elements(annotation: Node, insertion: Insertion) -> Elements:
    """What the annotation is known to stand in front of, or else all that could follow it."""
    return elements_at(insertion.types.names.around(annotation), _is_decided(annotation, insertion))


def _is_decided(annotation: Node, insertion: Insertion) -> bool:
    """Whether the declaration is real code, and not one that was made up for the parser."""
    declaration = insertion.types.names.around(annotation)[1]
    if not (mark := deciding_mark(declaration)):
        return False
    if mark.start_byte < insertion.end:
        return True
    if mark.start_point.row == annotation.end_point.row:
        return insertion.is_settled(mark)
    return annotates_the_line_below(annotation, declaration)


def _wrong_annotation(annotation: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    name = annotation.child_by_field_name("name")
    if not (name and insertion.writes_some_of(name)):
        return
    if named := insertion.types.names.type_written(name):
        elements = annotated_elements(annotation, insertion)
        may_go_on = not insertion.is_settled(name) and or_a_nested_one(
            lambda one: is_applicable(one, elements)
        )(named)
        if not (is_applicable(named, elements) or may_go_on):
            yield Diagnostic.at(name, f"{named} is not an annotation that applies here")


def _wrong_declaration(declaration: Node, insertion: Insertion) -> Iterator[Diagnostic]:
    """The user wrote the annotation, and the insertion decides what kind of member follows it."""
    mark, names = deciding_mark(declaration), insertion.types.names
    if not (mark and insertion.start <= mark.start_byte < insertion.end):
        return
    for one in parts(child_of_type(declaration, "modifiers")):
        named = names.type_written(one.child_by_field_name("name"))
        is_the_users = one.end_byte <= insertion.start
        if is_the_users and not is_applicable(named, elements_at(names.around(one), True)):
            reason = f"@{field_text(one, 'name')} does not apply to this"
            yield Diagnostic(reason, insertion.start, mark.start_byte + 1)
