"""Which classes can be named after `new`, `throws` or `extends`, or to begin a value."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from jdrift.java import flags
from jdrift.java.resolve.chains import may_lead_to
from jdrift.java.resolve.conversions import is_assignable, is_numeric
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of, has_flag, hierarchy_of
from jdrift.java.resolve.overloads import next_parameters
from jdrift.java.resolve.positions import chain_from
from jdrift.java.symbols.binary import BinaryClass
from jdrift.java.syntax import parts
from jdrift.java.types import (
    ARRAY,
    BOOLEAN,
    CONSTRUCTOR,
    INT,
    STRING,
    THROWABLE,
    VOID,
    Type,
    sure,
    unboxed,
)

Suits = Callable[[Type], bool]
"""Whether a class may be named at some place."""

_MOST_NESTED = 30


def bound_on(written: Node, types: Expressions) -> tuple[Suits, str] | None:
    """What javac requires of the type in a clause, and a description of such a type."""
    parent, clause, *_ = *types.names.around(written), None
    assert parent
    if parent.type in ("catch_type", "throws"):
        return lambda one: is_assignable(one, THROWABLE), "a Throwable"
    if parent.type == "superclass":
        closed = flags.FINAL | flags.INTERFACE | flags.ENUM
        return lambda one: not has_flag(one, closed), "a class that can be extended"
    if clause and clause.type in ("super_interfaces", "extends_interfaces"):
        return lambda one: not class_of(one) or has_flag(one, flags.INTERFACE), "an interface"
    return None


def or_a_nested_one(suits: Suits) -> Suits:
    """For a name that may go on, as `Map` does in `Map.Entry`."""

    def may_begin(outer: Type) -> bool:
        return any(one is None or suits(one) for one in _with_nested(outer))

    return may_begin


def can_be_created(creation: Node, types: Expressions) -> Suits:
    """Whether `new` and a class's name are likely to begin a value that suits this place."""
    value = chain_from(creation, types)
    wanted, vantage = _wanted_classes(value, types), types.names.vantage(creation)
    # A method that is not known may take an array of any class.
    is_an_argument = types.names.around(value)[0].type == "argument_list"
    is_unknown_call = is_an_argument and not _required(value, types)
    elements = [_innermost(one) for one in types.inference.expected(value) if one.name == ARRAY]

    def suits(type_: Type) -> bool:
        if any(is_assignable(type_, one) for one in elements) or is_unknown_call:
            return True
        if has_flag(type_, flags.INTERFACE):  # An anonymous class may implement it.
            return not wanted or any(is_assignable(type_, one) for one in wanted)
        owner = hierarchy_of(type_)
        # An anonymous class may call a protected constructor.
        may_extend = not has_flag(type_, flags.FINAL)
        has_constructor = any(
            vantage.sees(one, owner) or (may_extend and one.member.flags & flags.PROTECTED)
            for one in owner.methods(CONSTRUCTOR)
        )
        is_open = not owner.ancestors[0].declaration.is_complete
        if has_flag(type_, flags.ENUM) or not (has_constructor or is_open):
            return False
        return not wanted or _leads_to(type_, wanted, True, types)

    return suits


def can_begin_a_value(name: Node, types: Expressions) -> Suits:
    """Whether a class's static members are likely to lead to a value that suits this place."""
    wanted = _wanted_classes(chain_from(name, types), types)
    enclosing = {one.name for one in types.names.enclosing_classes(name)}  # as in `Outer.this`
    return lambda one: not wanted or one.name in enclosing or _leads_to(one, wanted, False, types)


def _innermost(array: Type | None) -> Type | None:
    while array and array.name == ARRAY:
        array = array.arguments[0]
    return array


def _wanted_classes(value: Node, types: Expressions) -> list[Type]:
    """Empty where an operator could give what is wanted, since any operand may then come first."""
    wanted = _required(value, types)
    is_operated = any(
        is_numeric(one)
        or unboxed(one) == BOOLEAN
        or any(is_assignable(result, one) for result in (STRING, INT))
        for one in wanted
    )
    return [] if is_operated else wanted


def _required(value: Node, types: Expressions) -> list[Type]:
    """The types of which the value must have one. Empty if any of them is not known."""
    parent, *around = types.names.around(value)
    while parent.type == "ternary_expression" and parent.children[0] != value:
        value, parent = parent, around.pop(0)
    options = [types.inference.wanted(value)]
    if parent.type == "argument_list":
        call, use = around[0], types.use(around[0])
        earlier = types.arguments(call)[: parts(parent).index(value)]
        methods = use.named if use.has_every_overload(call) else []
        options = [one for method in methods for one in next_parameters(method, earlier)]
    known = [one for one in options if one and sure(one) and one != VOID]
    return known if len(known) == len(options) else []


def _leads_to(start: Type, wanted: list[Type], is_created: bool, types: Expressions) -> bool:
    known, key = types.names.classes.chains, (start.name, (*wanted,), is_created)
    if key not in known:
        known[key] = may_lead_to(start, wanted, is_created)
    return known[key]


def _with_nested(outer: Type) -> Iterator[Type | None]:
    """The class and those inside it. None stands for any that are not known."""
    queue: list[Type | None] = [outer]
    for one in queue:
        owner = hierarchy_of(one)
        yield sure(one)
        if not owner.is_complete or len(queue) > _MOST_NESTED:
            yield None
            return
        inner = map(owner.nested, owner.nested_names())
        queue += [nested for nested in inner if nested not in queue and not _is_hidden(nested)]


def _is_hidden(nested: Type | None) -> bool:
    """A private class of a jar or of the JDK, which only its own library can name."""
    declaration = class_of(nested)
    return isinstance(declaration, BinaryClass) and has_flag(nested, flags.PRIVATE)
