"""Types, members and classes, alike for the JDK, for jars and for sources."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from jdrift.java import flags
from jdrift.java.availability import ALWAYS, ApiAvailability
from jdrift.java.depth import MAX_TYPE_NAMES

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
ELEMENT_TYPES = frozenset(
    {"TYPE", "FIELD", "METHOD", "PARAMETER", "CONSTRUCTOR", "LOCAL_VARIABLE", "ANNOTATION_TYPE"}
    | {"PACKAGE", "TYPE_PARAMETER", "TYPE_USE", "MODULE", "RECORD_COMPONENT"}
)
"""What an annotation's `@Target` can list."""
_UNBOXED = {box: primitive for primitive, box in BOXES.items()}


@dataclass(frozen=True)
class Type:
    """Wherever one is expected, None stands for unknown. A wildcard is its bound."""

    name: str
    """Qualified with dots; or a primitive, a type variable, or ARRAY."""
    arguments: tuple["Type | None", ...] = ()
    is_variable: bool = False
    declaration: "Class | None" = field(default=None, compare=False, repr=False)
    """Unless that is in the JDK."""
    is_bound: bool = field(default=False, compare=False)
    """Of a wildcard, or of a variable that was inferred: the type itself may be another."""
    is_guess: bool = field(default=False, compare=False)
    """Likely enough to judge a level by, but not to call code wrong."""
    size: int = field(default=1, init=False, compare=False, repr=False)
    """How many names it has, with those of its arguments."""

    def __post_init__(self) -> None:
        """A huge type loses its arguments, since each `Map.of(a, a)` would double it."""
        if not self.arguments:
            return
        size = 1 + sum(one.size if one else 1 for one in self.arguments)
        if size > MAX_TYPE_NAMES:
            unknown = _SOME_CLASS if self.name == ARRAY else None
            object.__setattr__(self, "arguments", (unknown,) * len(self.arguments))
            size = 1 + len(self.arguments)
        object.__setattr__(self, "size", size)

    @property
    def is_primitive(self) -> bool:
        return self.name in BOXES

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]

    def __str__(self) -> str:
        """As a programmer would write it."""
        arguments = [str(argument or "?") for argument in self.arguments]
        if self.name == ARRAY:
            return f"{arguments[0]}[]"
        return self.simple_name + (f"<{', '.join(arguments)}>" if any(self.arguments) else "")


OBJECT, STRING = Type("java.lang.Object"), Type("java.lang.String")
BOOLEAN, INT, VOID, NULL = Type("boolean"), Type("int"), Type("void"), Type("null")
THROWABLE = Type("java.lang.Throwable")
# An element type that cannot be resolved is still no primitive.
_SOME_CLASS = Type("?")
SELF = Type("?", is_variable=True)
"""A wildcard for a class's `self_type`, as in `AbstractStringAssert<?>`."""
Bindings = Mapping[str, Type | None]


@dataclass(frozen=True)
class Member:
    name: str
    result: Type | None
    """A field's type, or what a method returns."""
    flags: int = flags.PUBLIC
    parameters: tuple[Type | None, ...] | None = None
    """None for a field."""
    type_parameters: tuple[str, ...] = ()
    throws: tuple[Type | None, ...] = ()
    parameter_names: tuple[str, ...] = ()
    """Where they are known."""
    availability: ApiAvailability = ALWAYS
    bounds: tuple[Type | None, ...] = ()
    """Of its type parameters. None for one that has several."""
    written: str = field(default="", compare=False)
    """Its declaration in source, without modifiers, value or body."""

    @property
    def is_static(self) -> bool:
        return bool(self.flags & flags.STATIC)


class Class(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def package(self) -> str: ...
    @property
    def flags(self) -> int: ...
    @property
    def availability(self) -> ApiAvailability: ...
    @property
    def is_complete(self) -> bool:
        """False if it may have members that are not listed."""

    @property
    def type_parameters(self) -> Sequence[str]: ...
    @property
    def self_type(self) -> str | None:
        """The type parameter that fluent calls return, as in `B extends Builder<B>`."""

    @property
    def supertypes(self) -> Sequence[tuple[Type | None, ApiAvailability]]: ...
    @property
    def permitted(self) -> Sequence[Type | None]:
        """The subtypes of a sealed type."""

    @property
    def targets(self) -> Collection[str] | None:
        """The constants in an annotation type's `@Target`, such as FIELD. None if it has none."""

    @property
    def method_names(self) -> Collection[str]: ...
    @property
    def field_names(self) -> Collection[str]: ...
    @property
    def nested_names(self) -> Collection[str]: ...

    def methods(self, name: str) -> Sequence[Member]: ...
    def fields(self, name: str) -> Sequence[Member]: ...
    def nested(self, name: str) -> Type | None: ...


def array_of(element: Type | None, dimensions: int = 1) -> Type | None:
    for _ in range(dimensions):
        element = Type(ARRAY, (element or _SOME_CLASS,))
    return element


def boxed(type_: Type) -> Type:
    return Type(BOXES[type_.name]) if type_.is_primitive else type_


def unboxed(type_: Type) -> Type:
    return Type(_UNBOXED[type_.name]) if type_.name in _UNBOXED else type_


def as_bound(type_: Type | None) -> Type | None:
    return type_ and replace(type_, is_bound=True)


def substitute(type_: Type | None, bindings: Bindings) -> Type | None:
    """A variable without a binding becomes unknown."""
    if type_ == SELF:
        return SELF
    if type_ is None or type_.is_variable:
        found = type_ and bindings.get(type_.name)
        return as_bound(found) if type_ and type_.is_bound else found
    if not type_.arguments:
        return type_
    if type_.name == ARRAY:
        return array_of(substitute(type_.arguments[0], bindings))
    return replace(type_, arguments=tuple(substitute(one, bindings) for one in type_.arguments))


def sure(type_: Type | None) -> Type | None:
    """None unless code may be called wrong because of it."""
    is_vague = type_ is None or type_.is_variable or type_.is_guess or type_ == _SOME_CLASS
    return None if is_vague else type_
