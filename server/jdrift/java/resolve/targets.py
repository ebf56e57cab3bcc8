"""Where an annotation may stand, according to its `@Target` (JLS 9.6.4.1)."""

import re
from collections.abc import Collection

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.syntax import CLASS_BODIES, TYPE_DECLARATIONS, child_of_type
from jdrift.java.types import ELEMENT_TYPES, Type, sure

Elements = frozenset[str]


def _elements(*names: str) -> Elements:
    """An annotation for uses of types may stand in front of nearly any declaration."""
    return frozenset({*names, "TYPE_USE"})


FIELD, METHOD, CONSTRUCTOR = map(_elements, ("FIELD", "METHOD", "CONSTRUCTOR"))
_TYPE, _PARAMETER, _LOCAL = map(_elements, ("TYPE", "PARAMETER", "LOCAL_VARIABLE"))
_ANY_TYPE = _TYPE | {"ANNOTATION_TYPE"}
_RECORD_COMPONENT = FIELD | METHOD | _PARAMETER | {"RECORD_COMPONENT"}
MEMBER_BUT_NO_TYPE = FIELD | METHOD | CONSTRUCTOR
_OF_DECLARATION = {
    **dict.fromkeys(TYPE_DECLARATIONS, _TYPE),
    "annotation_type_declaration": _ANY_TYPE,
    **dict.fromkeys(("field_declaration", "constant_declaration"), FIELD),
    **dict.fromkeys(("method_declaration", "annotation_type_element_declaration"), METHOD),
    **dict.fromkeys(("constructor_declaration", "compact_constructor_declaration"), CONSTRUCTOR),
    "local_variable_declaration": _LOCAL,
}
_PARAMETERS = ("formal_parameter", "spread_parameter", "catch_formal_parameter")
_ON_THE_NEXT_LINE = re.compile(rb"[ \t]*\n[ \t]*[\w@<]")


def is_applicable(type_: Type | None, elements: Collection[str]) -> bool:
    """False only for a class that is surely no annotation for any of these elements."""
    if (declaration := class_of(sure(type_))) is None:
        return True
    targets = ELEMENT_TYPES if declaration.targets is None else declaration.targets
    return bool(declaration.flags & flags.ANNOTATION) and any(one in elements for one in targets)


def elements_at(around: list[Node], is_decided: bool) -> Elements:
    """What an annotation with these ancestors may be annotating.

    Unless `is_decided`, its declaration is not written yet and may be any that can stand there.
    """
    holder, declaration, scope, outer, *_ = *around, None, None, None
    if holder and declaration and holder.type == "annotated_type":
        return _elements() if declaration.type == "type_arguments" else ELEMENT_TYPES
    if not (holder and declaration and scope and holder.type == "modifiers"):
        return ELEMENT_TYPES
    if declaration.type in _PARAMETERS:
        return _RECORD_COMPONENT if outer and outer.type == "record_declaration" else _PARAMETER
    if scope.type == "program" and (not is_decided or declaration.type not in TYPE_DECLARATIONS):
        return ELEMENT_TYPES if is_decided else _ANY_TYPE | {"PACKAGE", "MODULE"}
    if is_decided and declaration.type in _OF_DECLARATION:
        return _OF_DECLARATION[declaration.type]
    if scope.type in (*CLASS_BODIES, "enum_body_declarations"):
        return MEMBER_BUT_NO_TYPE | _ANY_TYPE
    return _LOCAL | _TYPE


def deciding_mark(declaration: Node) -> Node | None:
    """The token that tells a field, a method, a constructor and a type apart."""
    if declaration.type in TYPE_DECLARATIONS:
        return declaration.child_by_field_name("name")
    if declarator := declaration.child_by_field_name("declarator"):
        return child_of_type(declarator, "=") or declarator.next_sibling
    opening = declaration.child_by_field_name("parameters") or child_of_type(declaration, "(")
    return opening or declaration.child_by_field_name("body")


def annotates_the_line_below(annotation: Node, declaration: Node) -> bool:
    """After a blank line the declaration is another one, and the user has yet to write theirs."""
    rest = (declaration.text or b"")[annotation.end_byte - declaration.start_byte :]
    return _ON_THE_NEXT_LINE.match(rest) is not None
