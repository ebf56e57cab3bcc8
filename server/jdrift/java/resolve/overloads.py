"""Which overloads a call may mean. One is ruled out only where it surely does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass

from jdrift.java import flags
from jdrift.java.resolve.conversions import is_assignable, surely_fits
from jdrift.java.resolve.hierarchy import Inherited, has_flag, hierarchy_of
from jdrift.java.types import ARRAY, NULL, Type, boxed, sure

Parameters = Sequence[Type | None]


@dataclass(frozen=True)
class Argument:
    type: Type | None
    is_function: bool = False
    """A lambda or a method reference, which has no type of its own."""
    arity: int | None = None
    """Of a lambda."""


def parameters_for(method: Inherited, arguments: Sequence[Argument]) -> list[Type | None] | None:
    """As declared, one for each argument, with varargs spread out; None if they do not fit."""
    is_varargs = bool(method.member.flags & flags.VARARGS)
    declared = _forms(method.member.parameters or (), is_varargs, len(arguments))
    seen = _forms(method.parameters, is_varargs, len(arguments))
    for form, wanted in zip(declared, seen, strict=True):
        if len(form) == len(arguments) and all(map(may_pass, arguments, wanted)):
            return form
    return None


def next_parameters(method: Inherited, arguments: Sequence[Argument]) -> list[Type | None]:
    """The types that an argument after these may have."""
    forms = _forms(method.parameters, bool(method.member.flags & flags.VARARGS), len(arguments) + 1)
    longer = (form for form in forms if len(form) > len(arguments))
    return [form[len(arguments)] for form in longer if all(map(may_pass, arguments, form))]


def may_pass(argument: Argument, parameter: Type | None) -> bool:
    if not argument.is_function:
        return is_assignable(argument.type, parameter)
    if (parameter := sure(parameter)) is None:
        return True
    wanted = hierarchy_of(parameter)
    if not (function := wanted.function):
        may_be_narrower = parameter.is_bound and has_flag(parameter, flags.INTERFACE)
        return may_be_narrower or (parameter.declaration is not None and not wanted.is_complete)
    return argument.arity in (None, len(function.member.parameters or ()))


def most_specific(fitting: list[Inherited], arguments: Sequence[Argument]) -> list[Inherited]:
    """Without those that are overridden, or that the arguments surely do not mean."""
    distinct: list[Inherited] = []
    for method in fitting:
        alike = next((at for at, one in enumerate(distinct) if _overrides(one, method)), None)
        if alike is None:
            distinct.append(method)
        elif _may_give_narrower(method, distinct[alike]):
            distinct[alike] = method
    given = [sure(argument.type) for argument in arguments]
    if len(distinct) == 1 or not all(one and hierarchy_of(boxed(one)).is_whole for one in given):
        return distinct
    known = [one for one in distinct if all(one.erased)]
    # Java first tries without boxing and varargs.
    strict = [one for one in known if _takes_as_they_are(one.erased, given)]
    best = [a for a in strict if all(_takes_as_they_are(b.erased, a.erased) for b in strict)]
    is_settled = len(known) == len(distinct) or (best and best[0].erased == given)
    return best if best and is_settled else distinct


def infer(
    parameter: Type | None, given: Type | None, bindings: dict[str, list[Type | None]]
) -> None:
    """Notes what the type variables in `parameter` stand for here."""
    if parameter is None or given == NULL:
        return
    if parameter.is_variable:
        is_guess = given is None or given.is_guess
        bindings.setdefault(parameter.name, []).append(
            given if is_guess else given and boxed(given)
        )
    elif parameter.arguments:
        if given and given.name != parameter.name:
            given = next((view.type for view in hierarchy_of(given).as_a(parameter.name)), None)
        for at, inner in enumerate(parameter.arguments):
            infer(
                inner,
                given.arguments[at] if given and at < len(given.arguments) else None,
                bindings,
            )


def _forms(parameters: Parameters, is_varargs: bool, count: int) -> list[list[Type | None]]:
    if not (is_varargs and parameters):
        return [list(parameters)]
    *fixed, rest = parameters
    element = rest.arguments[0] if rest and rest.name == ARRAY else None
    return [list(parameters), fixed + [element] * (count - len(fixed))]


def _overrides(method: Inherited, other: Inherited) -> bool:
    def names(types: Parameters) -> list[str | None]:
        return [
            str(one) if one and one.name == ARRAY else one.name if one else None for one in types
        ]

    return method.owner is not other.owner and names(method.parameters) == names(other.parameters)


def _may_give_narrower(method: Inherited, nearer: Inherited) -> bool:
    """Of one method that is inherited along two lines, the narrower result counts."""
    is_overridden = hierarchy_of(nearer.owner.type).is_a(method.owner.type.name)
    is_settled = nearer.result == method.result or surely_fits(nearer.result, method.result)
    return not (is_overridden or is_settled or nearer.result is None)


def _takes_as_they_are(parameters: Parameters, given: Parameters) -> bool:
    return len(parameters) == len(given) and all(
        wanted and one and wanted.is_primitive == one.is_primitive and is_assignable(one, wanted)
        for wanted, one in zip(parameters, given, strict=True)
    )
