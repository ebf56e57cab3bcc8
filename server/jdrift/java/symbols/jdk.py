"""Every public JDK API with its age, from a table that jdrift_training.jdk_table generates.

Each line is a class's name, a tab, and JSON: [availability, flags, type parameters, supertypes,
permitted subtypes, an annotation's targets, fields, methods]. A supertype is [signature, flags,
availability], and the members of one name are a list of such triples.
"""

import json
import lzma
from functools import cache
from importlib.resources import files
from typing import Any

from jdrift.java.availability import ApiAvailability
from jdrift.java.symbols.binary import BinaryClass, Entry, Stub
from jdrift.java.types import Type

TABLE_FILE = "apis.tsv.xz"


def jdk_type(name: str) -> Type | None:
    return Type(name) if name in _rows() else None


def jdk_class(name: str) -> BinaryClass | None:
    return _decoded(name) if name in _rows() else None


@cache
def jdk_packages() -> dict[str, list[str]]:
    """The simple names of each package's classes."""
    return {name: classes for name, classes in _children().items() if name not in _rows()}


@cache
def jdk_classes() -> dict[str, list[str]]:
    """The packages that have a class of each simple name."""
    packages: dict[str, list[str]] = {}
    for package, classes in jdk_packages().items():
        for name in classes:
            packages.setdefault(name, []).append(package)
    return packages


@cache
def jdk_class_names() -> list[str]:
    """The simple names of all classes, sorted."""
    return sorted(jdk_classes())


@cache
def _children() -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for name in _rows():
        outer, _, simple = name.rpartition(".")
        children.setdefault(outer, []).append(simple)
    return children


@cache
def _rows() -> dict[str, str]:
    text = lzma.decompress((files(__package__) / TABLE_FILE).read_bytes()).decode()
    return dict(line.split("\t") for line in text.splitlines())


@cache
def _decoded(name: str) -> BinaryClass:
    row = json.loads(_rows()[name])
    availability, flags, variables, supertypes, permitted, targets, *members = row
    package = name
    while package in _rows():
        package = package.rpartition(".")[0]
    fields, methods = ({key: _entries(rows) for key, rows in kind.items()} for kind in members)
    nested = _children().get(name, ())
    header = name, package, flags, ApiAvailability(*availability), variables
    stub = Stub(*header, _entries(supertypes), permitted, nested, fields, methods, targets=targets)
    return BinaryClass(stub, Type)


def _entries(rows: list[Any]) -> list[Entry]:
    return [
        Entry(signature, flags, ApiAvailability(*availability))
        for signature, flags, availability in rows
    ]
