"""What a file's uses of a name say about the class that it means, before it is imported."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of, has_flag, hierarchy_of
from jdrift.java.resolve.imports import Clue
from jdrift.java.resolve.names import FileNames
from jdrift.java.resolve.overloads import parameters_for
from jdrift.java.resolve.positions import is_receiver
from jdrift.java.resolve.targets import annotates_the_line_below, elements_at, is_applicable
from jdrift.java.syntax import CLASS_BODIES, field_text, parts, text_of
from jdrift.java.types import CONSTRUCTOR, Type, sure

ANNOTATIONS = "annotation", "marker_annotation"
_MOST_USES = 8
_QUALIFIED = ("scoped_type_identifier", "scoped_identifier")
# Every class or every enum has these members, so they speak for none.
_COMMON_MEMBERS = frozenset(
    {"new", "this", "super", "equals", "hashCode", "toString", "getClass"}
    | {"values", "valueOf", "name", "ordinal", "compareTo"}
)


def clues_in(names: FileNames, name: str) -> list[Clue]:
    """From the statement that is being written, and the first uses in the rest of the file."""
    start, end = names.fresh or (0, 0)
    uses = sorted(names.uses_of(name), key=lambda one: not start <= one.start_byte < end)
    types, clues = Expressions(names), list[Clue]()
    for use in uses[:_MOST_USES]:
        is_fresh = start <= use.start_byte < end
        clues += [
            clue._replace(is_binding=clue.is_binding and not is_fresh)
            for evidence, clue in _clues(use, types)
            # What follows the insertion may have been made up for the parser.
            if not is_fresh or evidence.end_byte <= end
        ]
        for member in _members_of_variables(use, types):
            # The suggestion's own members may be unfinished, and must not vouch for themselves.
            if not start <= member.start_byte <= end:
                clues += _has_member(text_of(member), may_be_of_an_instance=True)
    return clues


def _clues(use: Node, types: Expressions) -> Iterator[tuple[Node, Clue]]:
    """Each clue with the code that gives it."""
    parent, *around = types.names.around(use)
    if parent.type in ANNOTATIONS:
        yield use, Clue(_is_annotation, is_place=True, is_binding=True)
        is_decided = annotates_the_line_below(parent, around[1]) if around[1:] else False
        elements = elements_at(around, is_decided)
        yield use, Clue(lambda type_: is_applicable(type_, elements), is_place=True)
        for argument in parts(parent.child_by_field_name("arguments")):
            key = argument.child_by_field_name("key")
            yield key or argument, _has_element(text_of(key) or "value")
    elif is_receiver(use, parent) or parent.type in _QUALIFIED:
        member = _selected(parent)
        for clue in _has_member(text_of(member), parent.type == "method_reference"):
            yield member, clue
        yield use, Clue(lambda type_: not _is_annotation(type_))
    elif use.type == "type_identifier" and parent.type != "class_literal":
        yield use, Clue(lambda type_: not _is_annotation(type_), is_place=True)
        if parent.type == "generic_type":
            yield parent, _has_type_parameters(len(parts(parts(parent)[-1])))
            parent = around[0]
        yield from _of_a_declaration(parent, types)


def _of_a_declaration(holder: Node, types: Expressions) -> Iterator[tuple[Node, Clue]]:
    if holder.type == "object_creation_expression":
        given = types.arguments(holder)

        def can_be_made(type_: Type) -> bool:
            constructors = hierarchy_of(type_).methods(CONSTRUCTOR)
            return any(parameters_for(one, given) is not None for one in constructors)

        if holder.children[-1].type != "class_body":
            yield holder, Clue(can_be_made)
    for declarator in holder.children_by_field_name("declarator"):
        value = declarator.child_by_field_name("value")
        is_known = value and not field_text(value, "type").startswith(field_text(holder, "type"))
        if value and is_known and (assigned := sure(types.type_of(value))):
            yield value, _is_a_supertype_of(assigned)


def _selected(selection: Node) -> Node:
    return selection.child_by_field_name("name") or selection.children[-1]


def _members_of_variables(use: Node, types: Expressions) -> Iterator[Node]:
    """For the `Role` of `Role role`, the `title` of `role.title()` and of `this.role.title()`."""
    names = types.names
    written = parent if (parent := names.around(use)[0]).type == "generic_type" else use
    holder = names.around(written)[0]
    if written not in map(holder.child_by_field_name, ("type", "right")):
        return
    if holder.type == "method_declaration":
        return
    for declarator in holder.children_by_field_name("declarator") or [holder]:
        variable = declarator.child_by_field_name("name")
        if variable and not declarator.child_by_field_name("dimensions"):
            selections = _selections_from(variable, _body_with_field(holder, names), types)
            yield from map(_selected, islice(selections, _MOST_USES))


def _body_with_field(declaration: Node, names: FileNames) -> Node | None:
    """None if the declaration is of a local variable."""
    around = names.around(declaration)
    if declaration.type in ("field_declaration", "constant_declaration"):
        return next((one for one in around if one.type in CLASS_BODIES), None)
    is_component = declaration.type == "formal_parameter" and around[1].type == "record_declaration"
    return around[1].child_by_field_name("body") if is_component else None


def _selections_from(variable: Node, body: Node | None, types: Expressions) -> Iterator[Node]:
    """It goes by syntax, since resolving a field would need the class that is being chosen."""
    for use in types.names.uses_of(text_of(variable)):
        around = types.names.around(use)
        follows_this = around[0].type == "field_access" and around[0].children[0] != use
        receiver, selection = around[:2] if follows_this else (use, around[0])
        if selection.has_error or not is_receiver(receiver, selection):
            continue
        local = {} if follows_this else types.variables.declarations(use, around)
        scope = next((one for one in around if one.id in local or one.type in CLASS_BODIES), None)
        if scope and local.get(scope.id, scope) in (variable, body):
            yield selection


def _is_annotation(type_: Type) -> bool:
    return has_flag(type_, flags.ANNOTATION)


def _has_element(name: str) -> Clue:
    return Clue(lambda type_: bool(hierarchy_of(type_).methods(name)), is_telling=name != "value")


def _has_member(name: str, may_be_of_an_instance: bool) -> list[Clue]:
    """A class that surely lacks the member is ruled out, and one that surely has it is likely."""

    def has_it(type_: Type) -> bool:
        owner = hierarchy_of(type_)
        members = *owner.methods(name), *owner.fields(name)
        is_usable = any(one.member.is_static or may_be_of_an_instance for one in members)
        return is_usable or bool(owner.nested(name))

    def may_have_it(type_: Type) -> bool:
        is_keyword = name in ("new", "this", "super")
        return is_keyword or has_it(type_) or not hierarchy_of(type_).is_complete

    possible = Clue(may_have_it, is_binding=True)
    return [possible] if name in _COMMON_MEMBERS else [possible, Clue(has_it, is_telling=True)]


def _has_type_parameters(count: int) -> Clue:
    """A count of 0 is the diamond, which suits any generic class."""

    def fits(type_: Type) -> bool:
        own = len(declaration.type_parameters) if (declaration := class_of(type_)) else 0
        return own == count if count else own > 0

    return Clue(fits, is_binding=True)


def _is_a_supertype_of(assigned: Type) -> Clue:
    return Clue(lambda type_: hierarchy_of(assigned).is_a(type_.name), is_telling=True)
