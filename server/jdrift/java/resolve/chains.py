"""Whether a chain of calls that begins with a class's name is likely to reach a wanted type.

Nearly any chain could, as `List.of(day).get(0)` gives a date. So the answer ranks names and
withholds beginnings, and never calls a finished expression wrong.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jdrift.java import flags
from jdrift.java.resolve.conversions import is_assignable
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited, has_flag, hierarchy_of
from jdrift.java.types import ARRAY, BOOLEAN, OBJECT, STRING, VOID, Type, sure, unboxed

_MOST_CALLS = 2
"""After the first value, as in `Instant.now().atZone(zone).toLocalDate()`."""
_MOST_CLASSES = 24
"""A class that leads to more than these is taken to lead anywhere, which bounds the time."""
_CONTAINERS = "java.util.Collection", "java.util.Map"
_CLASS = Type("java.lang.Class")


class _Link(NamedTuple):
    """A class or a value, part of the way along a chain."""

    type: Type
    is_static: bool
    calls_left: int
    is_in_a_container: bool = False
    """Nobody makes a collection only to take a value out, so its generic methods do not count."""


def may_lead_to(start: Type, wanted: Sequence[Type], is_created: bool) -> bool:
    """`is_created` for `new Start(…)`, and otherwise the chain begins with a static member."""
    wanted = [_raw(one) for one in wanted]
    if _fits(start if is_created else _CLASS, wanted):
        return True
    if not is_created and any(map(_is_functional, wanted)):
        return True  # A method reference may follow.
    if not _has_members(start):
        return False
    queue = [_Link(_raw(start), not is_created, _MOST_CALLS + (not is_created))]
    seen = {(start.name, not is_created)}
    for link in queue:
        owner = hierarchy_of(link.type)
        if not owner.is_complete or len(seen) > _MOST_CLASSES:
            return True
        is_contained = link.is_in_a_container or (
            not link.is_static and any(map(owner.is_a, _CONTAINERS))
        )
        # Far along a chain, the JDK always has some generic method, such as `LocalDate.query`.
        is_far = link.calls_left == 1 and not link.type.declaration
        for result, is_static in _steps(owner, link.is_static, not (is_contained or is_far)):
            if result is None or (not is_static and _fits(result, wanted)):
                return True
            calls_left = link.calls_left - (not is_static)
            if calls_left and _has_members(result) and (result.name, is_static) not in seen:
                seen.add((result.name, is_static))
                queue.append(_Link(result, is_static, calls_left, is_contained))
    return False


def _steps(
    owner: Hierarchy, is_static: bool, counts_generics: bool
) -> Iterator[tuple[Type | None, bool]]:
    """What each member gives, and whether that is a nested class. None stands for any type."""
    for one in owner.members:
        if one.member.is_static != is_static or one.owner.type.name == OBJECT.name:
            continue
        if one.member.result is None or (counts_generics and _is_inferred(one)):
            yield None, False
        elif is_static and one.result == BOOLEAN:
            yield None, False  # It may begin a conditional.
        elif one.result and one.result != VOID:
            yield sure(one.result), False
            if one.result.name == ARRAY and (element := sure(one.result.arguments[0])):
                yield element, False
    if is_static:
        yield from ((owner.nested(name), True) for name in owner.nested_names())
        if has_flag(owner.ancestors[0].type, flags.ENUM):
            yield None, False  # So may a constant, as in `Level.HIGH == level ? a : b`.


def _is_functional(type_: Type) -> bool:
    """Whether it may have just one abstract method. `List` has a first one, and many more."""
    owner = hierarchy_of(type_)
    if not (function := owner.function):
        return not owner.is_complete
    names = {one.member.name for one in owner.members} - {function.member.name}
    return not any(
        all(one.member.flags & flags.ABSTRACT for one in owner.methods(name))
        for name in names
        if owner.methods(name)
    )


def _is_inferred(method: Inherited) -> bool:
    """Whether its caller chooses what it gives, as with `requireNonNull` and `Optional.map`."""
    result, own = method.member.result, method.member.type_parameters
    if not (result and own) or result.name == ARRAY:
        return False
    given = (result,) if result.is_variable or method.member.is_static else result.arguments
    return any(one and one.is_variable and one.name in own for one in given)


def _has_members(type_: Type) -> bool:
    """Text and numbers end a chain, though `String.transform` could give anything."""
    return not unboxed(type_).is_primitive and type_.name not in (ARRAY, STRING.name, OBJECT.name)


def _fits(given: Type, wanted: Sequence[Type]) -> bool:
    return any(is_assignable(_raw(given), one) for one in wanted)


def _raw(type_: Type) -> Type:
    return type_ if type_.name == ARRAY else replace(type_, arguments=())
