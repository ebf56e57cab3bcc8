"""A member, part by part: its name, its parameters, and then what it throws or its body.

Each part follows from the header as it is written so far, by the user or by the part before.
"""

import re
from collections.abc import Iterator

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived import accessors, constructors, loggers, object_methods, overrides
from jdrift.completion.derived.matching import indented, rest_of
from jdrift.completion.derived.options import Derived, Option, continuing, weighed
from jdrift.completion.derived.owner import Owner, missing, owner_at, remembered
from jdrift.completion.derived.signature import (
    ACCESS,
    Signature,
    read_signature,
    split_lead,
    split_list,
)
from jdrift.completion.derived.surroundings import from_surroundings, statement_end
from jdrift.java.layout import indent_at
from jdrift.java.lexer import mask, words
from jdrift.java.sites import Bracket, Site

_CLASS_HEADER = re.compile(r"(?<!\.)\b(class|enum|record|interface)\s+[\w$]|\bnew\s[^;{}]*\)\s*$")
_NAME_BEGUN = re.compile(r"[\w$>\]]\s+([\w$]+)$")
_ANY_PARAMETER = re.compile(r"\b(?:public|protected|private)\b[^(){};=]*\(\s*(final\b)?\s*\w")
_HAS_LEFT = re.compile(r"(^|[;}] )(return|throw) [^;]*;$")
_LONGEST_BODY, _WIDEST_LIST = 4000, 80
_WORTH_EXTENDING, _MOST_PARTS = 0.04, 8


def member(analysis: Analysis) -> list[Derived]:
    site = analysis.site
    depth = len(site.braces)
    while depth and not _CLASS_HEADER.search(_header(site, site.braces[depth - 1])):
        depth -= 1
    if not depth:
        return []
    if depth < len(site.braces):
        return _in_the_body(analysis, depth)
    end = statement_end(site)
    if site.after[end:].lstrip().startswith("{"):
        end += _closing(site.after[end:], 0)
    typed = site.before[site.start :]
    owner = from_surroundings(owner_at, analysis, depth, site.start, end)
    # Someone who is directly above a member is adding to that one.
    if owner is None or (
        not site.rest_of_line and re.match(r".*\n[ \t]*[\w@]", site.after) and typed[:1] == "@"
    ):
        return []
    return _extended(owner, typed, site.indent, site.unit)


def _in_the_body(analysis: Analysis, depth: int) -> list[Derived]:
    site = analysis.site
    brace, *inner = site.braces[depth:]
    start = brace.offset - len(_header(site, brace).lstrip())
    signature = read_signature(site.before[start : brace.offset])
    if signature is None or len(site.before) - start > _LONGEST_BODY:
        return []
    end = _closing(site.after, 1 + len(inner))
    below = site.after[:end].strip(" \t\n;)}")
    if (below and signature.result) or not (
        owner := from_surroundings(owner_at, analysis, depth, start, end)
    ):
        return []
    current = inner[0].statement_start if inner else site.start
    written = " ".join(words(site.before[brace.offset + 1 : current] + below))
    indent = indent_at(site.before, start) + site.unit
    options = [
        one._replace(text=indented(one.text, indent, site.unit))
        for one in _bodies(owner, signature, written)
    ]
    return weighed(continuing(site.before[current:], _importable(owner, options)))


@remembered
def _extended(owner: Owner, typed: str, indent: str, unit: str) -> list[Derived]:
    found = []
    for part in weighed(_importable(owner, _next_part(owner, typed, indent, unit)))[:_MOST_PARTS]:
        goes_on = part.share > _WORTH_EXTENDING and re.search(r"[()]$|\bthrows\b[^{]*$", part.text)
        further = _extended(owner, typed + part.text, indent, unit) if goes_on else []
        found += [
            Derived(
                part.text + one.text, part.rule, part.share * one.share, part.imports + one.imports
            )
            for one in further
        ]
        found.append(part._replace(share=part.share * (1 - sum(one.share for one in further))))
    return found


def _next_part(owner: Owner, typed: str, indent: str, unit: str) -> list[Option]:
    lead, rest = split_lead(typed)
    if "(" not in rest or "=" in rest:
        return [*_names(owner, lead, rest, indent), *loggers.declarations(owner, lead, rest)]
    if rest.count("(") > rest.count(")"):
        return _parameters(owner, typed, rest, f"\n{indent}{unit * 2}")
    head, _, tail = typed.rpartition(")")
    if not (signature := read_signature(f"{head})")):
        return []
    options = [one._replace(text=f") {one.text}") for one in overrides.throws(owner, signature)]
    options = [one for one in continuing(f"){tail}", options) if one.text]
    if re.search(r"(^\s*|(Exception|Throwable)\s*)$", tail) and (
        signature := read_signature(typed)
    ):
        gap = "" if typed[-1].isspace() else f"\n{indent}" if _has_braces_below(owner) else " "
        options += [
            one._replace(text=gap + indented(f"{{\n{one.text}\n}}", indent, unit))
            for one in _bodies(owner, signature, "")
            if not one.facts.get("is_partial")
        ]
    return options


def _names(owner: Owner, lead: tuple[str, ...], rest: str, indent: str) -> Iterator[Option]:
    """Up to the opening parenthesis."""
    modifiers = [one for one in lead if one[0] != "@"]
    if {"static", "abstract", "native"} & {*modifiers} or "=" in rest:
        return
    begun = found[1] if (found := _NAME_BEGUN.search(rest)) else ""
    access = next((one for one in modifiers if one in ACCESS), "")
    common = {
        **_position(owner),
        "has_modifier": bool(modifiers),
        "has_override": "@Override" in lead,
    }
    common["is_annotated"] = any(one != "@Override" for one in lead if one[0] == "@")
    common["skips_annotation"] = not (lead or rest) and any(
        word[0] == "@" and word != "@Override"
        for one in owner.neighbours
        if one
        for word in one.signature.lead
    )
    for rule in (constructors, accessors, object_methods, overrides):
        for option in rule.names(owner, begun):
            usual, text = split_lead(option.text)
            is_override, wanted = (
                "@Override" in usual,
                next((one for one in usual if one in ACCESS), ""),
            )
            given = access if modifiers else _access_begun(rest, wanted)
            head = f"{given} " if given and not modifiers else ""
            if is_override and not modifiers and rest[:1] in "@" and "@Override" not in lead:
                head = f"@Override\n{indent}{head}"
            is_allowed = given in (wanted, "public") if is_override else "@Override" not in lead
            if rule is constructors:
                is_allowed &= given == wanted and modifiers in ([], [access])
            if is_allowed and (left := rest_of(head + text, rest)) is not None:
                name = text.rpartition(" ")[2]
                reached = len(name) - len(left)
                facts = {
                    "departs": given != wanted,
                    "in_type": len(left) < len(text),
                    "at_name": reached >= 0,
                }
                yield option.continued(
                    left, **common, **facts, in_name=reached > 0, far_in_name=reached > 3
                )


def _access_begun(rest: str, usual: str) -> str:
    if rest[:1] in "@" or usual.startswith(rest):
        return usual
    return next((one for one in ACCESS if one.startswith(rest)), "")


@remembered
def _position(owner: Owner) -> dict[str, bool]:
    above, below = (
        [one.type.partition("_")[0] for one in side] for side in (owner.above, owner.below)
    )
    return {
        "is_first_method": not {"method", "constructor"} & {*above},
        "after_constructor": above[-1:] == ["constructor"],
        "before_constructor": "constructor" in below,
        "before_field": below[:1] == ["field"],
        "is_last": not below,
        "inherits_unknown": not owner.hierarchy.is_whole,
    }


def _parameters(owner: Owner, typed: str, rest: str, next_line: str) -> list[Option]:
    opened = len(typed) - len(rest) + rest.index("(") + 1
    *finished, current = split_list(typed[opened:])
    if not (signature := read_signature(f"{typed[:opened]}{','.join(finished)})")):
        return []
    lead, current = split_lead(current)
    is_usual = (
        "final" in (lead or split_lead(finished[-1])[0])
        if finished or lead
        else _has_final_parameters(owner)
    )
    is_final = bool(current and "final".startswith(current)) or (
        is_usual and (not current or bool(lead))
    )
    options = []
    for rule in (constructors, accessors, object_methods, overrides):
        for option in rule.parameters(owner, signature):
            pieces = [
                ("final " * (is_final and one != ")")) + one.strip()
                for one in split_list(option.text)
            ]
            is_long = "\n" in typed[opened:] or len(option.text) > _WIDEST_LIST
            text = ("," + (next_line if is_long else " ")).join(pieces)
            if not (finished and text == ")"):
                options.append(
                    option._replace(text=text.removeprefix("final ") if "final" in lead else text)
                )
    gap = " " * typed.endswith(",")
    return [
        one.continued(gap + one.text, is_later=bool(finished))
        for one in continuing(current, options)
    ]


@remembered
def _bodies(owner: Owner, signature: Signature, written: str) -> list[Option]:
    """The statements that follow those which are written, whose tokens are a space apart."""
    if "static" in signature.lead or _HAS_LEFT.search(written):
        return []
    rules = constructors, accessors, object_methods, overrides
    options = (one for rule in rules for one in rule.bodies(owner, signature, written))
    return [one.continued(one.text, has_code=bool(written)) for one in options if one.text]


def _importable(owner: Owner, options: list[Option]) -> list[Option]:
    needs = ((one, missing(owner, one.imports)) for one in options)
    return [one._replace(imports=imports) for one, imports in needs if imports is not None]


@remembered
def _has_final_parameters(owner: Owner) -> bool:
    found = _ANY_PARAMETER.findall(owner.code) or _ANY_PARAMETER.findall(
        " ".join(one.text for one in owner.precedents.like("public void _ ( _ _", depth=0))
    )
    return 2 * found.count("final") > len(found)


def _has_braces_below(owner: Owner) -> bool:
    head = owner.body.prev_sibling
    return bool(head and head.end_point.row < owner.body.start_point.row)


def _header(site: Site, brace: Bracket) -> str:
    return mask(site.before[brace.statement_start : brace.offset])


def _closing(text: str, depth: int) -> int:
    """The end of the brace that closes `depth` open ones, or the first that opens."""
    for found in re.finditer("[{}]", mask(text[:_LONGEST_BODY])):
        depth += 1 if found[0] == "{" else -1
        if not depth:
            return found.end()
    return min(len(text), _LONGEST_BODY)
