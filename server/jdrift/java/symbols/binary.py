"""A compiled class. Each member is decoded when it is first asked for."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from jdrift.java import flags
from jdrift.java.availability import ALWAYS, ApiAvailability
from jdrift.java.symbols.signatures import Link, parse_signature
from jdrift.java.types import Member, Type

# The JVM never reads a generic signature, so obfuscators garble them.
_GARBLED = ValueError, IndexError, RecursionError


class Entry(NamedTuple):
    """A member, or a supertype."""

    signature: str
    flags: int = 0
    availability: ApiAvailability = ALWAYS
    parameter_names: tuple[str, ...] = ()


class Stub(NamedTuple):
    """Plain data, which names other classes only as signatures do."""

    name: str
    package: str
    flags: int
    availability: ApiAvailability
    type_parameters: Sequence[str]
    supertypes: Sequence[Entry]
    permitted: Sequence[str]
    nested: Collection[str]
    fields: Mapping[str, Sequence[Entry]]
    methods: Mapping[str, Sequence[Entry]]
    self_type: str | None = None
    targets: Collection[str] | None = None


class BinaryClass:
    is_complete = True

    def __init__(self, stub: Stub, link: Link) -> None:
        self.name, self.package, self.flags, self.availability, self.type_parameters = stub[:5]
        self.method_names, self.field_names = stub.methods.keys(), stub.fields.keys()
        self.nested_names, self.self_type, self.targets = stub.nested, stub.self_type, stub.targets
        self._stub = stub
        self._link = link
        self._members: dict[tuple[str, bool], list[Member]] = {}

    @cached_property
    def supertypes(self) -> list[tuple[Type | None, ApiAvailability]]:
        return [(self._supertype(one), one.availability) for one in self._stub.supertypes]

    def _supertype(self, entry: Entry) -> Type | None:
        try:
            return parse_signature(entry.signature, self._link).types[0]
        except _GARBLED:
            return None

    @property
    def permitted(self) -> list[Type | None]:
        return [self._link(name) for name in self._stub.permitted]

    def methods(self, name: str) -> list[Member]:
        return self._decoded(name, True) if name in self._stub.methods else []

    def signatures(self, name: str) -> list[str]:
        """In the order of `methods`."""
        return [one.signature for one in self._stub.methods.get(name, ())]

    def fields(self, name: str) -> list[Member]:
        return self._decoded(name, False) if name in self._stub.fields else []

    def nested(self, name: str) -> Type | None:
        return self._link(f"{self.name}.{name}") if name in self.nested_names else None

    def _decoded(self, name: str, is_method: bool) -> list[Member]:
        if (name, is_method) not in self._members:
            entries = (self._stub.methods if is_method else self._stub.fields)[name]
            self._members[name, is_method] = [self._member(name, one, is_method) for one in entries]
        return self._members[name, is_method]

    def _member(self, name: str, entry: Entry, is_method: bool) -> Member:
        try:
            parsed = parse_signature(entry.signature, self._link)
            result, *throws = parsed.types
        except _GARBLED:
            takes_anything = (None,) if is_method else None
            return Member(name, None, entry.flags | flags.VARARGS * is_method, takes_anything)
        parameters = parsed.parameters if is_method else None
        return Member(
            name,
            result,
            entry.flags,
            parameters,
            parsed.type_parameters,
            tuple(throws),
            entry.parameter_names if len(entry.parameter_names) == len(parsed.parameters) else (),
            entry.availability,
            parsed.bounds,
        )
