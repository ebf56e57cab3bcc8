"""Reads the generic signatures and descriptors of class files (JVMS 4.7.9.1)."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from jdrift.java.types import SELF, Type, array_of, as_bound

PRIMITIVES = {
    **{"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int"},
    **{"J": "long", "F": "float", "D": "double", "V": "void"},
}
_MARKS = re.compile("[<>;]")
_NAME = re.compile(r"[^<;:.]+")

Link = Callable[[str], Type | None]
"""Finds a class by its qualified name."""


@dataclass(frozen=True)
class GenericSignature:
    type_parameters: tuple[str, ...]
    bounds: tuple[Type | None, ...]
    parameters: tuple[Type | None, ...]
    types: tuple[Type | None, ...]
    """A class's supertypes, a field's type, or a method's result and then its exceptions."""


def parse_signature(text: str, link: Link = Type) -> GenericSignature:
    reader = _SignatureReader(text.replace("^", ""), link)
    variables = reader.type_parameters()
    parameters = reader.types_until(")") if reader.take("(") else ()
    return GenericSignature(
        tuple(variables), tuple(variables.values()), parameters, reader.types_until("")
    )


def supertypes_in(signature: str) -> list[str]:
    """Splits a class's signature at depth 0, leaving out its type parameters."""
    found, start, depth = [], 0, 0
    for mark in _MARKS.finditer(signature):
        depth += (mark[0] == "<") - (mark[0] == ">")
        if not depth and (mark[0] == ";" or signature[start] == "<"):
            found.append(signature[start : mark.end()])
            start = mark.end()
    return [part for part in found if not part.startswith("<")]


def dotted(binary_name: str) -> str:
    return binary_name.replace("/", ".").replace("$", ".")


@dataclass
class _SignatureReader:
    rest: str
    link: Link

    def take(self, mark: str) -> bool:
        found = self.rest[:1] == mark
        self.rest = self.rest[found:]
        return found

    def name(self) -> str:
        if not (match := _NAME.match(self.rest)):
            raise ValueError("a signature lacks a name")
        self.rest = self.rest[match.end() :]
        return match[0]

    def type_parameters(self) -> dict[str, Type | None]:
        """Each with its bound, if it has just one."""
        found = {}
        if self.take("<"):
            while not self.take(">"):
                name, bounds = self.name(), []
                while self.take(":"):
                    if not self.rest.startswith(":"):
                        bounds.append(self.type())
                found[name] = bounds[0] if len(bounds) == 1 else None
        return found

    def types_until(self, end: str) -> tuple[Type | None, ...]:
        types = []
        while not self.take(end):
            types.append(self.type())
        return tuple(types)

    def type(self) -> Type | None:
        kind, self.rest = self.rest[0], self.rest[1:]
        if kind in PRIMITIVES:
            return Type(PRIMITIVES[kind])
        if kind in "+-":
            return as_bound(self.type())
        if kind == "[":
            return array_of(self.type())
        if kind == "*":
            return SELF
        name = dotted(self.name())
        arguments = self.types_until(">") if self.take("<") else ()
        while self.take("."):
            name += "." + self.name()
            arguments = self.types_until(">") if self.take("<") else ()
        self.take(";")
        if kind == "T":
            return Type(name, is_variable=True)
        raw = self.link(name)
        if not (raw and arguments):
            return raw
        own = raw.declaration
        is_self = [one == own.self_type for one in own.type_parameters] if own else []
        pairs = enumerate(arguments)
        kept = (None if one == SELF and not any(is_self[at : at + 1]) else one for at, one in pairs)
        return replace(raw, arguments=tuple(kept))
