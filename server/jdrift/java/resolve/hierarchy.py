"""Supertypes and inherited members."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest

from jdrift.java import flags
from jdrift.java.availability import ALWAYS, ApiAvailability, Target
from jdrift.java.symbols.jdk import jdk_class
from jdrift.java.symbols.synthetic import ARRAY_CLASS
from jdrift.java.types import (
    ARRAY,
    CONSTRUCTOR,
    OBJECT,
    SELF,
    Bindings,
    Class,
    Member,
    Type,
    as_bound,
    substitute,
)

# Source that is being typed may inherit in a circle, with arguments that grow.
_MAX_SUPERTYPES = 100
_OBJECTS_METHODS = {("equals", 1), ("hashCode", 0), ("toString", 0)}


@dataclass(frozen=True)
class Ancestor:
    type: Type
    declaration: Class
    availability: ApiAvailability
    """When it became a supertype: ExecutorService became AutoCloseable in Java 19."""

    @cached_property
    def bindings(self) -> Bindings:
        pairs = zip(self.declaration.type_parameters, self.type.arguments, strict=False)
        return {name: as_bound(self.type) if one == SELF else one for name, one in pairs}


@dataclass(frozen=True)
class Inherited:
    """A member, as seen from a type that has it."""

    member: Member
    owner: Ancestor

    @cached_property
    def result(self) -> Type | None:
        return self._seen(self.member.result)

    @property
    def parameters(self) -> list[Type | None]:
        """A variable of the method's own that has no bound is unknown: a call infers it."""
        return [None if one == OBJECT and one and one.is_bound else one for one in self.erased]

    @cached_property
    def erased(self) -> list[Type | None]:
        """Its parameters, with a variable of the method's own as its bound."""
        bounds = dict(zip(self.member.type_parameters, self.member.bounds, strict=False))
        return [
            as_bound(self._seen(bounds[one.name]))
            if one and one.is_variable and one.name in bounds
            else self._seen(one)
            for one in self.member.parameters or ()
        ]

    @property
    def declaration(self) -> str:
        """The member written as Java, without modifiers."""
        member = self.member
        if member.written:
            return member.written
        head = f"{self.result or member.result or OBJECT.simple_name} {member.name}"
        if member.parameters is None:
            return member.name if member.flags & flags.ENUM else head
        types = (
            seen or written or OBJECT
            for seen, written in zip(self.parameters, member.parameters, strict=True)
        )
        pairs = zip_longest(types, member.parameter_names, fillvalue="")
        return f"{head}({', '.join(f'{type_} {name}'.strip() for type_, name in pairs)})"

    def lacking(self, target: Target) -> ApiAvailability | None:
        availabilities = (self.member.availability, self.owner.availability)
        return next(
            (availability for availability in availabilities if not availability.includes(target)),
            None,
        )

    def _seen(self, type_: Type | None) -> Type | None:
        own = dict.fromkeys(self.member.type_parameters)
        return substitute(type_, {**self.owner.bindings, **own} if own else self.owner.bindings)


@dataclass(frozen=True)
class Hierarchy:
    ancestors: list[Ancestor]
    """The type itself, and then the nearest first."""
    is_whole: bool
    """False if a supertype is unknown, so that any member may exist."""

    @cached_property
    def is_complete(self) -> bool:
        """Whether every member is surely known, including generated ones."""
        above = self.ancestors
        return self.is_whole and all(
            a.declaration.is_complete and not a.type.is_guess for a in above
        )

    def methods(self, name: str) -> list[Inherited]:
        """Neither constructors nor an interface's static methods are inherited."""
        own, *others = self.ancestors
        return [Inherited(member, own) for member in own.declaration.methods(name)] + [
            Inherited(member, ancestor)
            for ancestor in (others if name != CONSTRUCTOR else ())
            for member in ancestor.declaration.methods(name)
            if not (member.is_static and ancestor.declaration.flags & flags.INTERFACE)
        ]

    def fields(self, name: str) -> list[Inherited]:
        return [Inherited(m, a) for a in self.ancestors for m in a.declaration.fields(name)]

    @cached_property
    def members(self) -> list[Inherited]:
        """Fields, and then methods, with those that are overridden."""
        return list(self._members())

    def _members(self) -> Iterator[Inherited]:
        classes = [ancestor.declaration for ancestor in self.ancestors]
        for name in dict.fromkeys(name for one in classes for name in one.field_names):
            yield from self.fields(name)
        for name in sorted({name for one in classes for name in one.method_names} - {CONSTRUCTOR}):
            yield from self.methods(name)

    def nested(self, name: str) -> Type | None:
        return next(filter(None, (a.declaration.nested(name) for a in self.ancestors)), None)

    def nested_names(self) -> Iterator[str]:
        return (name for ancestor in self.ancestors for name in ancestor.declaration.nested_names)

    def as_a(self, name: str) -> Iterator[Ancestor]:
        return (ancestor for ancestor in self.ancestors if ancestor.type.name == name)

    def is_a(self, name: str) -> bool:
        return any(self.as_a(name))

    @cached_property
    def function(self) -> Inherited | None:
        """The method that a lambda would implement."""
        if not self.ancestors[0].declaration.flags & flags.INTERFACE:
            return None
        seen = set(_OBJECTS_METHODS)
        for ancestor in self.ancestors:
            for name in ancestor.declaration.method_names:
                members = ancestor.declaration.methods(name)
                for member in members:
                    if member.flags & flags.ABSTRACT and _shape(member) not in seen:
                        return Inherited(member, ancestor)
                seen.update(map(_shape, members))
        return None


def class_of(type_: Type | None) -> Class | None:
    if type_ is None or type_.is_variable:
        return None
    return type_.declaration or (ARRAY_CLASS if type_.name == ARRAY else jdk_class(type_.name))


def has_flag(type_: Type | None, flag: int) -> bool:
    declaration = class_of(type_)
    return bool(declaration and declaration.flags & flag)


def hierarchy_of(type_: Type | None) -> Hierarchy:
    if type_ is None or type_.is_variable:
        return _of_the_jdk(None)
    is_constant = not (type_.declaration or type_.arguments or type_.is_guess)
    return _of_the_jdk(type_) if is_constant else _hierarchy_of(type_)


def _hierarchy_of(type_: Type | None) -> Hierarchy:
    found: dict[tuple[str, ApiAvailability], Ancestor] = {}
    is_whole = True
    queue = [(type_, ALWAYS)]
    for current, availability in queue:
        declaration = class_of(current)
        if current is None or declaration is None or len(found) > _MAX_SUPERTYPES:
            is_whole = False
        elif current.name != OBJECT.name and (current.name, availability) not in found:
            ancestor = found[current.name, availability] = Ancestor(
                current, declaration, availability
            )
            queue += [
                (substitute(parent, ancestor.bindings), availability if since == ALWAYS else since)
                for parent, since in declaration.supertypes
            ]
    root = class_of(OBJECT)
    assert root
    own = type_ if type_ and type_.name == OBJECT.name else OBJECT
    return Hierarchy([*found.values(), Ancestor(own, root, ALWAYS)], is_whole)


_of_the_jdk = lru_cache(maxsize=2000)(_hierarchy_of)


def _shape(method: Member) -> tuple[str, int]:
    return method.name, len(method.parameters or ())
