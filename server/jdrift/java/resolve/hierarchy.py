"""Supertypes and inherited members."""

from collections.abc import Iterator
from dataclasses import dataclass

from jdrift.java.jdk.table import jdk_class
from jdrift.java.lifetime import ALWAYS, Lifetime, Target
from jdrift.java.types import OBJECT, Bindings, Class, Member, Type, substitute

# Source that is being typed may inherit in a circle, with arguments that grow.
_MAX_SUPERTYPES = 100


@dataclass(frozen=True)
class Ancestor:
    type: Type
    declaration: Class
    lifetime: Lifetime
    """Of the inheritance: ExecutorService became AutoCloseable in Java 19."""

    @property
    def bindings(self) -> Bindings:
        return dict(zip(self.declaration.type_parameters, self.type.arguments, strict=False))


@dataclass(frozen=True)
class Candidate:
    """A member, as seen from the type that inherits it."""

    member: Member
    owner: Ancestor

    def lacking(self, target: Target) -> Lifetime | None:
        lifetimes = (self.member.lifetime, self.owner.lifetime)
        return next((lifetime for lifetime in lifetimes if not lifetime.includes(target)), None)


@dataclass(frozen=True)
class Hierarchy:
    ancestors: list[Ancestor]
    """The type itself, and then the nearest first."""
    is_whole: bool
    """False if a supertype is unknown, so that any member may exist."""

    def methods(self, name: str) -> list[Candidate]:
        return [Candidate(m, a) for a in self.ancestors for m in a.declaration.methods(name)]

    def fields(self, name: str) -> list[Candidate]:
        return [Candidate(m, a) for a in self.ancestors for m in a.declaration.fields(name)]

    def nested(self, name: str) -> Type | None:
        return next(filter(None, (a.declaration.nested(name) for a in self.ancestors)), None)

    def as_a(self, name: str) -> Iterator[Ancestor]:
        return (ancestor for ancestor in self.ancestors if ancestor.type.name == name)

    def function(self) -> Candidate | None:
        """The method that a lambda would implement."""
        for ancestor in self.ancestors:
            for name in ancestor.declaration.method_names:
                for member in ancestor.declaration.methods(name) if name != "equals" else ():
                    if member.is_abstract:
                        return Candidate(member, ancestor)
        return None


def class_of(type_: Type | None) -> Class | None:
    if type_ is None or type_.is_variable:
        return None
    return type_.source or jdk_class(type_.name)


def hierarchy_of(type_: Type | None) -> Hierarchy:
    found: dict[tuple[str, Lifetime], Ancestor] = {}
    is_whole = True
    queue = [(type_, ALWAYS)]
    for current, lifetime in queue:
        declaration = class_of(current)
        if current is None or declaration is None or len(found) > _MAX_SUPERTYPES:
            is_whole = False
        elif current != OBJECT and (current.name, lifetime) not in found:
            ancestor = found[current.name, lifetime] = Ancestor(current, declaration, lifetime)
            queue += [
                (substitute(parent, ancestor.bindings), lifetime if since == ALWAYS else since)
                for parent, since in declaration.supertypes
            ]
    root = class_of(OBJECT)
    assert root
    return Hierarchy([*found.values(), Ancestor(OBJECT, root, ALWAYS)], is_whole)
