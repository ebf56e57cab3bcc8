"""Inherited methods: the abstract ones, those that sibling classes override, and those begun."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jdrift.completion.derived.matching import rest_of
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.completion.derived.signature import Signature, code_of, listed, named, read_signature
from jdrift.java import flags
from jdrift.java.lexer import KEYWORDS, words
from jdrift.java.resolve.hierarchy import hierarchy_of
from jdrift.java.resolve.overriding import overridable, unimplemented
from jdrift.java.types import CONSTRUCTOR

_OF_OTHER_RULES = "equals", "hashCode", "toString", CONSTRUCTOR
_HEADER = re.compile(r"(?<=[;{}])[^;{}]*?(?<![@\w.])(\w+)\([^;{}]*(?=\{)")
_DELEGATION = re.compile(r"\{\s*(?:return )?((?:this\.)?\w+)\.(\w+)\([\w, ]*\);\s*\}")
_FREE_NAME = re.compile(r"(?<![.\w$])[^\W\d][\w$]*")
_MOST_NAMES, _FEW_FIELDS, _LONGEST_COPY = 40, 3, 200


class Overridable(NamedTuple):
    signature: Signature
    classes: tuple[str, ...]
    is_abstract: bool
    has_names: bool
    """Its parameters' names are not made up."""


@remembered
def names(owner: Owner, begun: str) -> list[RuleOption]:
    siblings, abstract, inherited = _siblings(owner), _abstract(owner), _inherited(owner)
    usual = {*abstract, *(name for one in siblings for name in one)}
    wanted = [one for one in inherited if (one.startswith(begun) if begun else one in usual)]
    previous = above.signature.name if (above := owner.neighbours[0]) else ""
    options: dict[str, RuleOption] = {}
    for name in wanted[:_MOST_NAMES]:
        sequels = sum((previous, name) in pairwise(["", *one]) for one in siblings)
        facts = {
            "siblings": sum(name in one for one in siblings) / max(1, len(siblings)),
            "follows_in_siblings": sequels / max(1, len(siblings)),
            "follows": (previous, name) in pairwise(inherited) or previous == name,
            "is_overloaded": bool(owner.declaration.methods(name)),
            "rivals": math.log(len(abstract) or 1),
            "is_first": name in abstract[:1],
            "may_stay_abstract": owner.is_a(flags.ABSTRACT | flags.ENUM),
        }
        for one in sorted(_open(owner, name), key=lambda one: not one.is_abstract):
            text = f"@Override {' '.join(one.signature.lead)} {one.signature.result} {name}("
            kind = "override.abstract" if one.is_abstract else "override.concrete"
            options.setdefault(text, RuleOption(kind, text, facts, one.classes))
    return list(options.values())


def parameters(owner: Owner, written: Signature) -> Iterator[RuleOption]:
    count = len(written.parameters)
    methods = [o for o in _open(owner, written.name) if o.signature.types[:count] == written.types]
    for one in methods if "static" not in written.lead else ():
        facts = {"has_names": one.has_names, "is_first": one == methods[0]}
        facts["is_passed_over"] = any(other.is_abstract > one.is_abstract for other in methods)
        text = listed(one.signature.parameters[count:])
        yield RuleOption("override.parameters", text, facts, one.classes)


def throws(owner: Owner, written: Signature) -> Iterator[RuleOption]:
    for one in _open(owner, written.name):
        if one.signature.throws and one.signature.types == written.types:
            others = [other[written.name] for other in _siblings(owner) if written.name in other]
            habit = sum("throws" in header for header in others) / len(others) if others else 0.5
            yield RuleOption("override.throws", one.signature.throws, {"habit": habit}, one.classes)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[RuleOption]:
    if signature.name != "equals":
        yield from _delegations(owner, signature, written)
    for method in _open(owner, signature.name):
        if method.signature.types == signature.types:
            yield from _as_others(owner, signature, written, method.is_abstract)


def _as_others(
    owner: Owner, signature: Signature, written: str, is_abstract: bool
) -> Iterator[RuleOption]:
    """What the nearest classes that override it do, where this one could do the same."""
    result = words(signature.result)[-1:]
    nearby = owner.precedents.like(" ".join([*result, signature.name, "("]))
    texts = []
    for header, _, body in (one.text.partition("{") for one in nearby):
        other = read_signature(header)
        if other and "@Override" in other.lead and other.types == signature.types:
            texts.append(_renamed(body[:-1].strip(), other.names, signature.names))
    for text, count in Counter(texts).items():
        is_possible = _is_portable(owner, text, signature) and not (is_abstract and "super" in text)
        if is_possible and (rest := rest_of(text, f"{written} ")):
            facts = {"habit": count / len(texts), "is_repeated": count > 1, "is_common": count > 2}
            yield RuleOption("override.as_others", rest, facts)


def _renamed(body: str, old: list[str], new: list[str]) -> str:
    names = dict(zip(old, new, strict=True))
    return _FREE_NAME.sub(lambda found: names.get(found[0], found[0]), body)


def _is_portable(owner: Owner, body: str, signature: Signature) -> bool:
    """It names only what this class has too, and is no stub."""
    free = {*_FREE_NAME.findall(body)} - (KEYWORDS - {"this", "super"})
    members = {*free - {"this", "super", *signature.names}, *re.findall(r"this\.(\w+)", body)}
    has = (owner.hierarchy.fields(one) or owner.hierarchy.methods(one) for one in members)
    return bool(free) and len(body) <= _LONGEST_COPY and '"' not in body and all(has)


def _delegations(owner: Owner, signature: Signature, written: str) -> Iterator[RuleOption]:
    """The same call on a field: one that its neighbours delegate to, or one of few."""
    calls = ((o.signature.name, _DELEGATION.fullmatch(o.body)) for o in owner.neighbours if o)
    beside = [call[1] for name, call in calls if call and call[2] == name]
    has_few = len(owner.fields) <= _FEW_FIELDS and "@Override" in signature.lead
    for target in dict.fromkeys(beside or (owner.fields if has_few else ())):
        if not written and target not in signature.names and _has(owner, target, signature):
            text = f"{target}.{signature.name}({', '.join(signature.names)});"
            text = text if signature.result == "void" else f"return {text}"
            yield RuleOption("override.delegation", text, {"beside": len(beside)})


def _has(owner: Owner, field: str, method: Signature) -> bool:
    types = (one.result for one in owner.declaration.fields(field.removeprefix("this.")))
    inner = [hierarchy_of(one) for one in types if one and not one.is_primitive]
    usable = (m for one in inner for m in one.methods(method.name) if owner.vantage.sees(m, one))
    return any(
        (one.types, one.result) == (method.types, method.result) and one.throws in method.throws
        for one, _ in filter(None, map(owner.spelled, usable))
    )


@remembered
def _inherited(owner: Owner) -> list[str]:
    every = (name for one in owner.hierarchy.ancestors[1:] for name in one.declaration.method_names)
    return [one for one in dict.fromkeys(every) if one not in _OF_OTHER_RULES]


@remembered
def _abstract(owner: Owner) -> list[str]:
    return [n for n in unimplemented(owner.hierarchy, owner.may_use) if n not in _OF_OTHER_RULES]


@remembered
def _open(owner: Owner, name: str) -> list[Overridable]:
    """Where the supertype's parameters have no names, they get those of a sibling."""
    found = []
    methods = overridable(owner.hierarchy, name, owner.may_use) if name in _inherited(owner) else ()
    for method in methods:
        if not (spelled := owner.spelled(method)):
            continue
        (signature, classes), access = spelled, method.member.flags
        others = filter(None, (read_signature(o[name]) for o in _siblings(owner) if name in o))
        alike = [signature.names, *(one.names for one in others if one.types == signature.types)]
        known = [one for one in alike if "_" not in one][:1]
        lead = tuple(one for one in ("public", "protected") if access & flags.OF_KEYWORD[one])
        signature = named(signature._replace(lead=lead), *known)
        found.append(Overridable(signature, classes, bool(access & flags.ABSTRACT), bool(known)))
    return found


@remembered
def _siblings(owner: Owner) -> list[dict[str, str]]:
    """What the nearest classes with one of its supertypes override: headers, by name."""
    parents = [one.simple_name for one, _ in owner.declaration.supertypes if one]
    forms = "extends #", "implements #", ", # {", "new # ( ) {"
    patterns = (form.replace("#", name) for name in parents for form in forms)
    nearby, inherited = owner.precedents.like(*patterns, most=6, depth=1), {*_inherited(owner)}
    outlines = (_HEADER.finditer(code_of(one.text)) for one in nearby)
    return [{one[1]: one[0] for one in headers if one[1] in inherited} for headers in outlines]
