"""The table's reader. A class is decoded when it is first asked for.

Each line is a class's name, a tab, and JSON: [lifetime, is an interface, type parameters,
supertypes, fields, methods]. A supertype is [signature, lifetime]; the members of one name are a
list of [signature, modifiers, lifetime].
"""

import json
import lzma
from functools import cache
from importlib.resources import files
from typing import Any

from jdrift.java.jdk.signatures import parse_signature
from jdrift.java.lifetime import Lifetime
from jdrift.java.types import Member, Type

TABLE_FILE = "apis.tsv.xz"
STATIC, VARARGS, INTERFACE, ABSTRACT = 0x0008, 0x0080, 0x0200, 0x0400


class JdkClass:
    def __init__(self, name: str, row: str) -> None:
        lifetime, self.is_interface, self.type_parameters, supertypes, *members = json.loads(row)
        self._fields, self._methods = members
        self.name = name
        self.lifetime = Lifetime(*lifetime)
        self.supertypes = [
            (parse_signature(signature).types[0], Lifetime(*lifetime))
            for signature, lifetime in supertypes
        ]
        self.method_names = list(self._methods)

    def methods(self, name: str) -> list[Member]:
        return [_member(*entry) for entry in self._methods.get(name, ())]

    def fields(self, name: str) -> list[Member]:
        return [_member(*entry) for entry in self._fields.get(name, ())]

    def nested(self, name: str) -> Type | None:
        return jdk_type(f"{self.name}.{name}")


def jdk_type(name: str) -> Type | None:
    return Type(name) if name in _rows() else None


def jdk_class(name: str) -> JdkClass | None:
    return _decoded(name) if name in _rows() else None


@cache
def jdk_packages() -> dict[str, list[str]]:
    """The classes of each."""
    packages: dict[str, list[str]] = {}
    for name in _rows():
        if (package := name.rpartition(".")[0]) not in _rows():
            packages.setdefault(package, []).append(name)
    return packages


@cache
def _rows() -> dict[str, str]:
    text = lzma.decompress((files(__package__) / TABLE_FILE).read_bytes()).decode()
    return dict(line.split("\t") for line in text.splitlines())


@cache
def _decoded(name: str) -> JdkClass:
    return JdkClass(name, _rows()[name])


def _member(signature: str, modifiers: int, lifetime: Any) -> Member:
    return _cached_member(signature, modifiers, Lifetime(*lifetime))


@cache
def _cached_member(signature: str, modifiers: int, lifetime: Lifetime) -> Member:
    parsed = parse_signature(signature)
    return Member(
        parsed.types[0],
        parsed.parameters,
        parsed.type_parameters,
        is_varargs=bool(modifiers & VARARGS),
        is_static=bool(modifiers & STATIC),
        is_abstract=bool(modifiers & ABSTRACT),
        lifetime=lifetime,
    )
