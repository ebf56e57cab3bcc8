"""Types and members, alike for the JDK's classes and for those in source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from jdrift.java.lifetime import ALWAYS, Lifetime

ARRAY = "[]"
CONSTRUCTOR = "<init>"
BOXES = {
    "boolean": "java.lang.Boolean",
    "byte": "java.lang.Byte",
    "char": "java.lang.Character",
    "short": "java.lang.Short",
    "int": "java.lang.Integer",
    "long": "java.lang.Long",
    "float": "java.lang.Float",
    "double": "java.lang.Double",
}


@dataclass(frozen=True)
class Type:
    """Wherever one is expected, None stands for unknown. A wildcard is its bound."""

    name: str
    """Qualified with dots; or a primitive, a type variable, or ARRAY."""
    arguments: tuple["Type | None", ...] = ()
    is_variable: bool = False
    source: "Class | None" = field(default=None, compare=False, repr=False)
    """Its declaration, unless that is in the JDK."""

    @property
    def is_primitive(self) -> bool:
        return self.name in BOXES


OBJECT = Type("java.lang.Object")
STRING = Type("java.lang.String")
# An element type that cannot be resolved is still no primitive.
_SOME_CLASS = Type("?")
Bindings = Mapping[str, Type | None]


@dataclass(frozen=True)
class Member:
    result: Type | None
    """A field's type, or what a method returns."""
    parameters: tuple[Type | None, ...] = ()
    type_parameters: tuple[str, ...] = ()
    is_varargs: bool = False
    is_static: bool = False
    is_abstract: bool = False
    lifetime: Lifetime = ALWAYS


class Class(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def lifetime(self) -> Lifetime: ...
    @property
    def is_interface(self) -> bool: ...
    @property
    def type_parameters(self) -> Sequence[str]: ...
    @property
    def supertypes(self) -> Sequence[tuple[Type | None, Lifetime]]: ...
    @property
    def method_names(self) -> Sequence[str]: ...

    def methods(self, name: str) -> Sequence[Member]: ...
    def fields(self, name: str) -> Sequence[Member]: ...
    def nested(self, name: str) -> Type | None: ...


def array_of(element: Type | None, dimensions: int = 1) -> Type | None:
    for _ in range(dimensions):
        element = Type(ARRAY, (element or _SOME_CLASS,))
    return element


def boxed(type_: Type) -> Type:
    return Type(BOXES[type_.name]) if type_.is_primitive else type_


def substitute(type_: Type | None, bindings: Bindings) -> Type | None:
    """A variable without a binding becomes unknown."""
    if type_ is None or type_.is_variable:
        return type_ and bindings.get(type_.name)
    arguments = tuple(substitute(argument, bindings) for argument in type_.arguments)
    return Type(type_.name, arguments, source=type_.source) if arguments else type_
