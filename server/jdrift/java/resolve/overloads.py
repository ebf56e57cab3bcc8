"""Which overloads a call may mean. One is ruled out only where it surely does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from jdrift.java.resolve.hierarchy import class_of, hierarchy_of
from jdrift.java.types import ARRAY, BOXES, OBJECT, Member, Type, boxed

_NUMERIC_ORDER = ["byte", "short", "char", "int", "long", "float", "double"]
_UNBOXED = {box: primitive for primitive, box in BOXES.items()}
_SUPERTYPES_OF_ARRAYS = {OBJECT.name, "java.io.Serializable", "java.lang.Cloneable"}


@dataclass(frozen=True)
class Argument:
    type: Type | None
    is_function: bool = False
    """A lambda or a method reference, which has no type of its own."""


def parameters_for(member: Member, arguments: Sequence[Argument]) -> list[Type | None] | None:
    """One for each argument, with varargs spread out; None if they do not fit."""
    forms = [list(member.parameters)]
    if member.is_varargs and (rest := member.parameters[-1]):
        fixed = list(member.parameters[:-1])
        forms.append(fixed + [rest.arguments[0]] * (len(arguments) - len(fixed)))
    for form in forms:
        if len(form) == len(arguments) and all(map(may_pass, arguments, form)):
            return form
    return None


def may_pass(argument: Argument, parameter: Type | None) -> bool:
    if parameter is None or parameter.is_variable:
        return True
    if argument.is_function:
        wanted = hierarchy_of(parameter)
        may_inherit_one = parameter.source is not None and not wanted.is_whole
        return may_inherit_one or wanted.function() is not None
    given = argument.type
    if given is None or given.is_variable:
        return True
    if parameter.is_primitive:
        primitive = _UNBOXED.get(given.name, given.name)
        if primitive in _NUMERIC_ORDER and parameter.name in _NUMERIC_ORDER:
            return _NUMERIC_ORDER.index(primitive) <= _NUMERIC_ORDER.index(parameter.name)
        return primitive == parameter.name
    if ARRAY in (given.name, parameter.name):
        return _may_pass_array(given, parameter)
    hierarchy = hierarchy_of(boxed(given))
    return any(hierarchy.as_a(parameter.name)) or not (hierarchy.is_whole and class_of(parameter))


def infer(parameter: Type | None, given: Type | None, bindings: dict[str, Type | None]) -> None:
    """Binds the type variables in `parameter` that are still free."""
    if parameter is None or given is None:
        return
    if parameter.is_variable:
        bindings[parameter.name] = bindings.get(parameter.name) or boxed(given)
    elif parameter.arguments:
        if given.name != parameter.name:
            views = hierarchy_of(given).as_a(parameter.name)
            given = next((view.type for view in views), None)
        for inner, actual in zip(
            parameter.arguments, given.arguments if given else (), strict=False
        ):
            infer(inner, actual, bindings)


def _may_pass_array(given: Type, parameter: Type) -> bool:
    if given.name != parameter.name:
        return parameter.name in _SUPERTYPES_OF_ARRAYS
    [element], [wanted] = given.arguments, parameter.arguments
    if element and wanted and (element.is_primitive or wanted.is_primitive):
        return element == wanted
    return may_pass(Argument(element), wanted)
