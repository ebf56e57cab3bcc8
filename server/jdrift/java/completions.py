"""The names that can be written at a place, and which of them suit it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.class_completions import never_suits
from jdrift.java.diagnostics.annotations import annotated_elements
from jdrift.java.import_lines import IMPORT
from jdrift.java.insertion import Insertion, InsertionReader
from jdrift.java.lexer import KEYWORDS, is_identifier, mask, words
from jdrift.java.resolve.class_uses import (
    bound_on,
    can_be_created,
    can_begin_a_value,
    or_a_nested_one,
)
from jdrift.java.resolve.classes import Classes
from jdrift.java.resolve.clues import ANNOTATIONS
from jdrift.java.resolve.conversions import surely_fits
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited, class_of, has_flag, hierarchy_of
from jdrift.java.resolve.imports import is_obscure
from jdrift.java.resolve.overloads import Argument, may_pass
from jdrift.java.resolve.positions import SELECTIONS, has_instance, is_value
from jdrift.java.resolve.switches import labels_of, selector_of
from jdrift.java.resolve.targets import is_applicable
from jdrift.java.syntax import CLASS_BODIES, child_of_type, parts, text_of
from jdrift.java.types import ARRAY, BOXES, Type, sure

PLACEHOLDER = "$"
# The first ending is nearly always the one, and a place that does not parse is left open.
_ATTEMPTS = 2
_ENDS_A_TYPE = re.compile(r"(?:[\w?>\]]>|\]|\.\.\.)\s+[\w$]*$")
_IN_A_HEADER = "@", "extends", "implements", "throws"
_METHODS = ("method_declaration", "constructor_declaration")
_ACCESSOR = re.compile(r"^(?:get|is|set|with)(?=[A-Z])")
ALWAYS_LISTED = KEYWORDS | {"record", "sealed", "non", "val"}
"""The words that are allowed wherever a simple name may stand."""


@dataclass(frozen=True)
class Completions:
    names: frozenset[str] = frozenset()
    fitting: frozenset[str] = frozenset()
    """The names whose type is expected there."""
    may_begin: Callable[[str], bool] = lambda prefix: True
    """Whether a name that is not listed may begin so."""
    members: tuple[Inherited, ...] = ()
    """The receiver's members after a dot, or the enum's constants at a `case`."""
    expected: tuple[Type, ...] = ()
    unused: frozenset[str] = frozenset()
    """Locals and parameters that nothing uses yet."""
    alike: frozenset[str] = frozenset()
    """The names that resemble that of the parameter or variable which gets the value."""
    deprecated: frozenset[str] = frozenset()
    has_warning: Callable[[str], bool] = lambda name: False
    """Whether a whole, unlisted name is of no class, or of one that is unlikely to suit."""
    rules_out: Callable[[str], bool] = lambda name: False
    """Whether javac would reject such a name there. Each of these has a warning too."""
    is_required: bool = False
    """Nothing but a name can stand there."""

    def allows(self, name: str) -> bool:
        return name in self.names or (self.may_begin(name) and not self.rules_out(name))


ANYTHING = Completions()


def no_other(prefix: str) -> bool:
    return False


def completions_at(reader: InsertionReader, head: str) -> Completions:
    """For a name that begins where `head`, written at the cursor, ends; or that is partly typed."""
    site = reader.site
    statement = site.before[site.start :] + head
    written = words(statement + PLACEHOLDER)[:-1]
    previous = written[-1] if written else ""
    if written[:1] == ["import"]:
        return _in_an_import(reader, written[1:])
    if _ENDS_A_TYPE.search(statement) or is_identifier(previous):
        return ANYTHING
    is_call = previous in (".", "new", "", ";", "{", "}") and site.rest_of_line[:1] != ["("]
    insertion = reader.in_file(head + PLACEHOLDER + "()" * is_call, _ATTEMPTS)
    if insertion.error_bytes and previous in _IN_A_HEADER:  # The declaration is not written yet.
        insertion = reader.read_beginning(head + PLACEHOLDER).in_file
    if insertion.error_bytes and is_call and previous == ".":  # a nested class, as in `Map.Entry`
        insertion = reader.in_file(head + PLACEHOLDER, _ATTEMPTS)
    at = insertion.start + len(head.encode())
    node = insertion.tree.root_node.descendant_for_byte_range(at, at + 1)
    is_sound = node and node.type in ("identifier", "type_identifier") and not insertion.error_bytes
    found = _at(node, insertion) if node and is_sound else ANYTHING
    if previous not in (".", "::", "case", "class", "interface", "enum", "package"):
        tests = partial(_is_no_class, reader.classes), found.has_warning, found.rules_out
        found = replace(found, has_warning=lambda name: any(test(name) for test in tests))
    is_required = found.is_required or previous in (".", "::", "new")
    return replace(found, names=found.names | insertion.unread_names, is_required=is_required)


def _is_no_class(classes: Classes, name: str) -> bool:
    return name[0].isupper() and not name.isupper() and not classes.has_class(name)


def _at(node: Node, insertion: Insertion) -> Completions:
    types = insertion.types
    parent, *around = types.names.around(node)
    if parent.type == "switch_label":
        return _labels(around[2], node, types)
    if parent.type == "object_creation_expression":
        return _created(node, parent, types)
    if parent.type in ANNOTATIONS:
        return _annotations(node, parent, insertion)
    if bound := bound_on(node, types):
        return Completions(rules_out=never_suits(or_a_nested_one(bound[0]), node, types))
    if parent.type == "argument_list" and not types.use(around[0]).has_room_for(
        around[0], parts(parent).index(node)
    ):
        return Completions(may_begin=no_other)
    if parent.type == "scoped_type_identifier":
        owner = hierarchy_of(types.names.type_written(parent.children[0]))
        return (
            Completions(frozenset(owner.nested_names()), may_begin=no_other)
            if owner.is_complete
            else ANYTHING
        )
    if parent.type in SELECTIONS and parent.children[0] != node:
        return _with_namesakes(_members(parent, types), parent.children[0], types)
    if parent.type == "method_invocation":
        return _simple_names(node, parent, types)
    return _simple_names(node, node, types) if is_value(node, parent) else ANYTHING


def _members(selection: Node, types: Expressions) -> Completions:
    receiver = types.receiver_of(selection)
    if receiver is None:
        return ANYTHING
    if receiver.is_primitive and types.type_of(selection.children[0]):
        return Completions(may_begin=no_other) if sure(receiver) else ANYTHING
    owner, target = hierarchy_of(receiver), types.names.classes.target
    is_class = not types.type_of(selection.children[0]) and not child_of_type(selection, "super")
    is_reference = selection.type == "method_reference"
    members = [
        one
        for one in types.visible(selection, owner, owner.members)
        if (
            one.member.parameters is not None
            if is_reference
            else one.member.is_static == is_class or _is_own(selection)
        )
    ]
    names = {one.member.name for one in members}
    if is_class:
        names |= (
            {"new"}
            if is_reference
            else {"class", *owner.nested_names(), *_own_words(selection, receiver, types)}
        )
    elif not is_reference and any(owner.nested_names()):
        names.add("new")
    expected = types.inference.expected(selection)
    fitting = _fitting(((one.member.name, one.result) for one in members), expected)
    # What the level lacks stays a name, so that the guard can say why, and give the older way.
    members = [one for one in members if not one.lacking(target)]
    may_begin = no_other if owner.is_complete else ANYTHING.may_begin
    current = {one.member.name for one in members if not one.member.flags & flags.DEPRECATED}
    deprecated = (
        frozenset(one.member.name for one in members if one.owner.type.declaration) - current
    )
    alike = _alike(names, selection, types)
    return Completions(
        frozenset(names),
        fitting,
        may_begin,
        tuple(members),
        tuple(expected),
        alike=alike,
        deprecated=deprecated,
    )


def _with_namesakes(found: Completions, receiver: Node, types: Expressions) -> Completions:
    """Until a class is imported, the members of every class with its name are allowed."""
    names = types.names
    if (
        receiver.type != "identifier"
        or types.variable(receiver)
        or not names.needs_import(receiver)
    ):
        return found
    namesakes = names.classes.namesakes(text_of(receiver))
    owners = [hierarchy_of(one) for one in namesakes if not is_obscure(one, names.classes)]
    if len(owners) < 2:
        return found
    others = {one.member.name for owner in owners for one in owner.members if one.member.is_static}
    return replace(found, names=found.names.union(others, *map(Hierarchy.nested_names, owners)))


def _is_own(selection: Node) -> bool:
    return selection.children[0].type in ("this", "super")


def _own_words(selection: Node, named: Type, types: Expressions) -> list[str]:
    """The keywords that may follow a class's name, as in `Outer.this` and `Base.super`."""
    enclosing = map(hierarchy_of, types.names.enclosing_classes(selection))
    return ["this", "super"] if any(one.is_a(named.name) for one in enclosing) else []


def _labels(switch: Node, node: Node, types: Expressions) -> Completions:
    selector = sure(selector_of(switch, types))
    if not (declaration := class_of(selector)) or not declaration.is_complete:
        return ANYTHING
    used = {words(text_of(label))[0] for label in labels_of(switch) if label != node}
    if not declaration.flags & flags.ENUM:
        cases = {one.simple_name for one in declaration.permitted if one}
        return Completions(frozenset(cases), frozenset(cases - used))
    members = (one for one in hierarchy_of(selector).members if one.member.flags & flags.ENUM)
    unused = tuple(one for one in members if one.member.name not in used)
    constants = frozenset(one.member.name for one in unused)
    others = (
        {"null", "default", declaration.name.rpartition(".")[2]}
        if types.names.classes.target.java >= 21
        else set()
    )
    # What the level lacks stays a name, so that the guard can say why it is vetoed.
    usable = tuple(one for one in unused if not one.lacking(types.names.classes.target))
    fitting = frozenset(one.member.name for one in usable)
    return Completions(constants | (others - used), fitting, no_other, usable, is_required=True)


def _created(node: Node, creation: Node, types: Expressions) -> Completions:
    names, expected = types.names, types.inference.expected(creation)
    suits = can_be_created(creation, types)
    is_unlikely = never_suits(or_a_nested_one(suits), node, types)
    elements = (one.arguments[0] if one.name == ARRAY else one for one in expected)
    concrete = (one for one in elements if one and not has_flag(one, flags.ABSTRACT))
    fitting = {one.simple_name for one in concrete if not class_of(one) or suits(one)}
    nested, is_open = names.member_classes(creation)
    is_invented = partial(_is_no_class, names.classes)
    nested = set(filter(is_invented, nested))  # The others are judged once they are written.
    return Completions(
        frozenset({*BOXES, *fitting, *nested}),
        frozenset(fitting),
        names.class_may_begin(creation),
        expected=tuple(expected),
        has_warning=is_unlikely,
        rules_out=ANYTHING.rules_out if is_open else is_invented,
    )


def _annotations(node: Node, annotation: Node, insertion: Insertion) -> Completions:
    types, elements = insertion.types, annotated_elements(annotation, insertion)
    suits = or_a_nested_one(lambda one: is_applicable(one, elements))
    return Completions(
        frozenset({"interface"}),
        may_begin=types.names.class_may_begin(node),
        # A word in capitals is a constant's name, unless a class such as `GET` has it.
        has_warning=lambda name: name.isupper() and not types.names.classes.namesakes(name),
        rules_out=never_suits(suits, node, types),
    )


def _simple_names(node: Node, value: Node, types: Expressions) -> Completions:
    """`value` is the expression that the name stands for."""
    names, expected = types.names, types.inference.expected(value)
    around = names.around(node)
    local = types.variables.in_scope(node, around)
    found: list[tuple[str, Type | None]] = [
        (name, types.local_type(one) if expected else None) for name, one in local.items()
    ]
    vantage = names.vantage(node)
    for body in (scope for scope in around if scope.type in CLASS_BODIES):
        is_static = not has_instance(node, body, types)
        found += [
            (one.member.name, one.result if expected else None)
            for one in names.hierarchy(body).members
            if (one.member.is_static or not is_static) and vantage.sees(one)
        ]
    found += [(name, None) for name in (*names.statically_imported(), *names.classes.static_names)]
    listed = frozenset({*(name for name, _ in found), *ALWAYS_LISTED})
    is_open = not names.knows_every_member(node) or _may_begin_a_lambda(value, expected, types)

    is_a_class = names.class_may_begin(node)

    def may_begin(prefix: str) -> bool:
        return is_open or not prefix[0].islower() or is_a_class(prefix)

    owner = next((one for one in reversed(around) if one.type in _METHODS), None)
    counts = Counter(words(text_of(owner)))
    unused = frozenset(name for name in local if counts[name] == 1)
    alike = _alike((name for name, _ in found), value, types)
    fitting = _fitting(found, expected)
    is_unlikely = never_suits(can_begin_a_value(value, types), node, types)
    return Completions(
        listed, fitting, may_begin, (), tuple(expected), unused, alike, has_warning=is_unlikely
    )


def _alike(names: Iterable[str], value: Node, types: Expressions) -> frozenset[str]:
    wanted = {_stem(name) for name in types.inference.recipient_names(value) if len(name) > 1}
    return frozenset(name for name in names if _stem(name) in wanted) if wanted else frozenset()


def _stem(name: str) -> str:
    return _ACCESSOR.sub("", name).lower()


def _may_begin_a_lambda(value: Node, expected: list[Type], types: Expressions) -> bool:
    """Whether a lambda may begin there, whose parameters could have any name."""
    parent = types.names.around(value)[0]
    if parent.type == "parenthesized_expression":
        outer = types.names.around(parent)[0]
        return not outer.type.endswith("_statement") or outer.type == "return_statement"
    if parent.type in (
        "binary_expression",
        "unary_expression",
        "array_access",
        "expression_statement",
    ):
        return False
    if parent.type == "argument_list":
        return types.inference.may_take_a_function(value)
    return not expected or any(may_pass(Argument(None, is_function=True), one) for one in expected)


def _fitting(named: Iterable[tuple[str, Type | None]], expected: list[Type]) -> frozenset[str]:
    pairs = named if expected else ()
    return frozenset(
        name for name, type_ in pairs if any(surely_fits(type_, one) for one in expected)
    )


def _in_an_import(reader: InsertionReader, written: list[str]) -> Completions:
    classes, is_static = reader.classes, written[:1] == ["static"]
    outer = "".join(written[is_static:]).removesuffix(".")
    if owner := classes.qualified(outer):
        hierarchy = hierarchy_of(owner)
        statics = (
            one.member.name for one in hierarchy.members if is_static and one.member.is_static
        )
        names, is_closed = {*hierarchy.nested_names(), *statics}, hierarchy.is_complete
    else:
        names = {*classes.children_of(outer), *(() if written else ("static", "module"))}
        is_closed = classes.classpath.dependencies.is_whole or f"{outer}.".startswith("java.")
    source = mask(reader.site.before + reader.site.after)
    names -= {
        name.rpartition(".")[2]
        for _, name in IMPORT.findall(source)
        if name.rpartition(".")[0] == outer and not is_static
    }
    return Completions(frozenset(names), may_begin=no_other if is_closed else ANYTHING.may_begin)
