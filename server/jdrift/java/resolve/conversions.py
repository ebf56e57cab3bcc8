"""Whether a value may become a type (JLS chapter 5). It may, unless it surely cannot."""

from jdrift.java import flags
from jdrift.java.depth import MAX_ARGUMENT_DEPTH
from jdrift.java.resolve.hierarchy import class_of, has_flag, hierarchy_of
from jdrift.java.types import ARRAY, NULL, OBJECT, VOID, Type, boxed, sure, unboxed

_WIDER = {
    "byte": ("short", "int", "long", "float", "double"),
    "short": ("int", "long", "float", "double"),
    "char": ("int", "long", "float", "double"),
    "int": ("long", "float", "double"),
    "long": ("float", "double"),
    "float": ("double",),
    "double": (),
}


def is_numeric(type_: Type) -> bool:
    return unboxed(type_).name in _WIDER


def is_assignable(given: Type | None, wanted: Type | None, depth: int = 0) -> bool:
    """`depth` is how far inside the type arguments of other types these two are."""
    given, wanted = sure(given), sure(wanted)
    if given == VOID:
        return False
    if given is None or wanted is None:
        return True
    if wanted.is_primitive:
        name = unboxed(given).name
        return name == wanted.name or wanted.name in _WIDER.get(name, ())
    return given == NULL or _is_subtype(boxed(given), wanted, depth)


def surely_fits(given: Type | None, wanted: Type | None) -> bool:
    """For ranking: it tells something that a value of this type is wanted."""
    given, wanted = sure(given), sure(wanted)
    if given is None or wanted is None or wanted == OBJECT or not is_assignable(given, wanted):
        return False
    return wanted.is_primitive or hierarchy_of(boxed(given)).is_a(wanted.name)


def is_castable(given: Type | None, wanted: Type | None) -> bool:
    """Also whether the two can be compared with `==`."""
    given, wanted = sure(given), sure(wanted)
    if given is None or wanted is None or is_assignable(given, wanted):
        return True
    if given.is_primitive:
        return wanted.is_primitive and is_numeric(given) and is_numeric(wanted)
    if given in (NULL, VOID) or wanted == NULL:
        return wanted == NULL
    return _may_overlap(given, boxed(wanted))


def _is_subtype(given: Type, wanted: Type, depth: int) -> bool:
    if given.name == wanted.name == ARRAY:
        [element], [other] = given.arguments, wanted.arguments
        if element and other and (element.is_primitive or other.is_primitive):
            return element == other or element.is_variable or other.is_variable
        return is_assignable(element, other, depth)
    hierarchy = hierarchy_of(given)
    if view := next(hierarchy.as_a(wanted.name), None):
        pairs = zip(view.type.arguments, wanted.arguments, strict=False)
        return depth >= MAX_ARGUMENT_DEPTH or all(_may_be_the_same(*p, depth + 1) for p in pairs)
    may_inherit_it = not hierarchy.is_whole and not has_flag(wanted, flags.FINAL)
    return may_inherit_it or class_of(wanted) is None or class_of(given) is None


def _may_be_the_same(one: Type | None, other: Type | None, depth: int) -> bool:
    """Of type arguments."""
    one, other = sure(one), sure(other)
    is_exact = one and other and not (one.is_bound or other.is_bound)
    differs = is_exact and one and other and one.name != other.name
    return not differs and _are_related(one, other, depth)


def _are_related(one: Type | None, other: Type | None, depth: int = 0) -> bool:
    return is_assignable(one, other, depth) or is_assignable(other, one, depth)


def _may_overlap(one: Type, other: Type) -> bool:
    if one.name == other.name == ARRAY:
        return is_castable(one.arguments[0], other.arguments[0])
    one, other = (
        Type(t.name, declaration=t.declaration) if t.name != ARRAY else t for t in (one, other)
    )
    has_an_interface = has_flag(one, flags.INTERFACE) or has_flag(other, flags.INTERFACE)
    is_open = not (has_flag(one, flags.FINAL) or has_flag(other, flags.FINAL))
    return _are_related(one, other) or (has_an_interface and is_open)
