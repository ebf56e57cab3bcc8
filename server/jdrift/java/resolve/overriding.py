"""Which inherited methods a class may override, and which it must (JLS 8.4.8)."""

from collections.abc import Callable

from jdrift.java import flags
from jdrift.java.resolve.hierarchy import Hierarchy, Inherited
from jdrift.java.types import ARRAY, Type

IsUsable = Callable[[Inherited], bool]
_FIXED = flags.STATIC | flags.FINAL | flags.PRIVATE


def overridable(class_: Hierarchy, name: str, is_usable: IsUsable) -> list[Inherited]:
    """Of each signature the method that counts, unless the class has its own."""
    found: list[Inherited] = []
    for method in sorted(filter(is_usable, class_.methods(name)), key=_weakness):
        if not any(_are_alike(method, one) for one in found):
            found.append(method)
    own = class_.ancestors[0]
    return [one for one in found if one.owner is not own and not one.member.flags & _FIXED]


def unimplemented(class_: Hierarchy, is_usable: IsUsable) -> list[str]:
    """The names of those that are abstract."""
    above = (one.declaration for one in class_.ancestors[1:])
    holders = [one for one in above if one.flags & flags.ABSTRACT]
    methods = (m for one in holders for name in one.method_names for m in one.methods(name))
    return [
        name
        for name in dict.fromkeys(one.name for one in methods if one.flags & flags.ABSTRACT)
        if any(one.member.flags & flags.ABSTRACT for one in overridable(class_, name, is_usable))
    ]


def _weakness(method: Inherited) -> int:
    """A class's method wins over an interface's, and a default over an abstract one."""
    is_of_an_interface = method.owner.declaration.flags & flags.INTERFACE
    return 1 + bool(method.member.flags & flags.ABSTRACT) if is_of_an_interface else 0


def _are_alike(one: Inherited, other: Inherited) -> bool:
    ours, theirs = one.parameters, other.parameters
    return len(ours) == len(theirs) and all(map(_may_erase_alike, ours, theirs))


def _may_erase_alike(one: Type | None, other: Type | None) -> bool:
    if one is None or other is None or "?" in (one.name, other.name):
        return True
    if one.name == other.name == ARRAY:
        return _may_erase_alike(one.arguments[0], other.arguments[0])
    return one.name == other.name
