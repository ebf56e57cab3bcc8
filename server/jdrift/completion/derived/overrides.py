"""Inherited methods: the abstract ones, those that sibling classes override, and those begun."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jdrift.completion.derived.options import Option
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.completion.derived.signature import Signature, code_of, listed, named, read_signature
from jdrift.java import flags
from jdrift.java.resolve.hierarchy import Inherited, hierarchy_of
from jdrift.java.types import ARRAY, CONSTRUCTOR, OBJECT

_OWN_RULE = ("equals", "hashCode", "toString", CONSTRUCTOR)
_HEADER = re.compile(r"(?<=[;{}])[^;{}]*?(?<![@\w.])(\w+)\([^;{}]*(?=\{)")
_DELEGATION = re.compile(r"\{\s*(?:return )?((?:this\.)?\w+)\.(\w+)\([\w, ]*\);\s*\}")
_MOST = 40


class Overridable(NamedTuple):
    signature: Signature
    classes: tuple[str, ...]
    flags: int
    is_as_declared: bool
    other_names: list[str]
    """What the siblings call its parameters."""


@remembered
def names(owner: Owner, begun: str) -> list[Option]:
    siblings, above = _siblings(owner), owner.neighbours[0]
    previous = above.signature.name if above else ""
    inherited = _inherited_names(owner)
    wanted = [
        one
        for one in inherited
        if (
            one.startswith(begun)
            if begun
            else one in _abstract(owner) or any(one in s for s in siblings)
        )
    ]
    abstract = _abstract(owner)
    options = []
    for name in wanted[:_MOST]:
        for text, methods in _by_head(owner, name).items():
            is_abstract = any(one.flags & flags.ABSTRACT for one in methods)
            facts = {
                "siblings": sum(name in one for one in siblings) / max(1, len(siblings)),
                "follows_in_siblings": sum(
                    (previous, name) in pairwise(["", *one]) for one in siblings
                )
                / max(1, len(siblings)),
                "follows": (previous, name) in pairwise(inherited) or previous == name,
                "is_overloaded": bool(owner.declaration.methods(name)),
                "is_beside_one": any(
                    one and "@Override" in one.signature.lead for one in owner.neighbours
                ),
            }
            if is_abstract:
                facts |= {
                    "rivals": math.log(len(abstract) or 1),
                    "is_first": name in abstract[:1],
                    "may_stay": owner.is_a(flags.ABSTRACT | flags.ENUM),
                }
            classes = tuple(one for one in methods[0].classes if one.rpartition(".")[2] in text)
            options.append(
                Option(
                    "override.abstract" if is_abstract else "override.concrete",
                    text,
                    facts,
                    classes,
                )
            )
    return options


def parameters(owner: Owner, written: Signature) -> Iterator[Option]:
    count = len(written.parameters)
    methods = [
        one
        for one in _open(owner, written.name)
        if _types(one.signature)[:count] == _types(written)
    ]
    has_abstract = any(one.flags & flags.ABSTRACT for one in methods)
    for one in methods if "static" not in written.lead else ():
        facts = {
            "is_passed_over": has_abstract and not one.flags & flags.ABSTRACT,
            "rivals": math.log(len(methods)),
        }
        facts |= {"is_empty": not one.signature.parameters, "is_first": one == methods[0]}
        facts |= {
            "is_as_declared": one.is_as_declared,
            "siblings_agree": one.other_names == one.signature.names,
        }
        yield Option(
            "override.parameters", listed(one.signature.parameters[count:]), facts, one.classes
        )
        if one.other_names[count:] and one.other_names[count:] != one.signature.names[count:]:
            renamed = named(one.signature, one.other_names).parameters[count:]
            yield Option("override.renamed", listed(renamed), facts, one.classes)


def throws(owner: Owner, written: Signature) -> Iterator[Option]:
    for one in _open(owner, written.name):
        if one.signature.throws and _types(one.signature) == _types(written):
            others = [
                sibling[written.name] for sibling in _siblings(owner) if written.name in sibling
            ]
            habit = sum("throws" in header for header in others) / len(others) if others else 0.5
            yield Option("override.throws", one.signature.throws, {"habit": habit}, one.classes)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[Option]:
    """The same call on a field: one that its neighbours delegate to, or one of few."""
    calls = (
        (one.signature.name, _DELEGATION.fullmatch(one.body)) for one in owner.neighbours if one
    )
    beside = [call[1] for name, call in calls if call and call[2] == name]
    few = list(owner.fields) if len(owner.fields) <= 3 and "@Override" in signature.lead else []
    for target in dict.fromkeys(beside or few) if not written else ():
        fields = owner.declaration.fields(name := target.removeprefix("this."))
        type_ = fields[0].result if fields and name not in signature.names else None
        inner = hierarchy_of(type_) if type_ and not type_.is_primitive else None
        vantage = owner.names.vantage(owner.inside)
        methods = (
            (one for one in inner.methods(signature.name) if vantage.sees(one, inner))
            if inner
            else ()
        )
        if any(
            (_types(one), one.result) == (_types(signature), signature.result)
            and one.throws in signature.throws
            for one, _ in filter(None, map(owner.spelled, methods))
        ):
            call = f"{target}.{signature.name}({', '.join(signature.names)});"
            yield Option(
                "override.delegation",
                "return " * (signature.result != "void") + call,
                {"beside": len(beside)},
            )


def _types(signature: Signature) -> list[str]:
    return [one.type.replace(" ", "") for one in signature.parameters]


def _by_head(owner: Owner, name: str) -> dict[str, list[Overridable]]:
    found: dict[str, list[Overridable]] = {}
    for one in _open(owner, name):
        access = (
            "public "
            if one.flags & flags.PUBLIC
            else "protected " * bool(one.flags & flags.PROTECTED)
        )
        found.setdefault(f"@Override {access}{one.signature.result} {name}(", []).append(one)
    return found


@remembered
def _inherited_names(owner: Owner) -> list[str]:
    every = (name for one in owner.hierarchy.ancestors[1:] for name in one.declaration.method_names)
    return [one for one in dict.fromkeys(every) if one not in _OWN_RULE]


@remembered
def _abstract(owner: Owner) -> list[str]:
    """The names of the methods that are still to be implemented."""
    holders = [
        one.declaration
        for one in owner.hierarchy.ancestors[1:]
        if one.declaration.flags & flags.ABSTRACT
    ]
    declared = (
        name
        for one in holders
        for name in one.method_names
        if any(m.flags & flags.ABSTRACT for m in one.methods(name))
    )
    return [
        name
        for name in dict.fromkeys(declared)
        if any(one.member.flags & flags.ABSTRACT for one in _nearest(owner, name))
    ]


@remembered
def _nearest(owner: Owner, name: str) -> list[Inherited]:
    """Of each shape the one that counts, unless this class has it."""
    if name in _OWN_RULE:
        return []
    vantage, own = owner.names.vantage(owner.inside), owner.hierarchy.ancestors[0]
    methods = [
        one
        for one in owner.hierarchy.methods(name)
        if vantage.sees(one) and not one.lacking(owner.target)
    ]
    # A class's method wins over an interface's, and a default over an abstract one.
    methods.sort(
        key=lambda one: (
            one.owner.declaration.flags & flags.INTERFACE
            and 1 + (one.member.flags & flags.ABSTRACT)
        )
    )
    found: list[Inherited] = []
    for method in methods:
        found += [method] * (not any(_is_alike(method, one) for one in found))
    return [
        one
        for one in found
        if one.owner is not own
        and not one.member.flags & (flags.STATIC | flags.FINAL | flags.PRIVATE)
    ]


def _is_alike(one: Inherited, other: Inherited) -> bool:
    return len(one.parameters) == len(other.parameters) and all(
        not (a and b)
        or (a.name == b.name and (a.name != ARRAY or str(a) == str(b) or "?" in f"{a}{b}"))
        for a, b in zip(one.parameters, other.parameters, strict=True)
    )


@remembered
def _open(owner: Owner, name: str) -> list[Overridable]:
    found = []
    for method in _nearest(owner, name):
        if spelled := owner.spelled(method):
            signature, classes = spelled
            others = (read_signature(one[name]) for one in _siblings(owner) if name in one)
            alike = (one.names for one in others if one and len(one.names) == len(signature.names))
            theirs, is_known = next(alike, []), "_" not in signature.names
            found.append(
                Overridable(named(signature), classes, method.member.flags, is_known, theirs)
            )
    return found


@remembered
def _siblings(owner: Owner) -> list[dict[str, str]]:
    """The headers of the nearest classes with one of its supertypes, by name."""
    parents = [one.simple_name for one, _ in owner.declaration.supertypes if one and one != OBJECT]
    forms = ("extends {}", "implements {}", ", {} {{", "new {} ( ) {{")
    patterns = [
        form.format(name) for name in parents if name not in ("Enum", "Record") for form in forms
    ]
    nearby = owner.precedents.like(*patterns, most=6, depth=1)
    outlines = (
        {one[1]: one[0] for one in _HEADER.finditer(code_of(sibling.text))} for sibling in nearby
    )
    inherited = set(_inherited_names(owner))
    return [{name: header for name, header in one.items() if name in inherited} for one in outlines]
