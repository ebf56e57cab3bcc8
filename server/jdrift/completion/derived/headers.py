"""Fits the rules' headers to a user who has other modifiers, `final` parameters or line breaks."""

import re
from collections.abc import Iterator

from jdrift.completion.derived import accessors, constructors, object_methods, overrides
from jdrift.completion.derived.annotated import may_follow
from jdrift.completion.derived.matching import rest_of
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.completion.derived.signature import (
    ACCESS,
    access_in,
    read_signature,
    split_lead,
    split_list,
)
from jdrift.java.lexer import trailing_name

RULES = constructors, accessors, object_methods, overrides
"""Each has `names`, `parameters` and `bodies`."""
_FIRST_PARAMETER = re.compile(r"\b(?:public|protected|private)\b[^(){};=]*\(\s*(final\b)?\s*\w")
_WIDEST_LIST = 80


def names(owner: Owner, lead: tuple[str, ...], rest: str, indent: str) -> Iterator[RuleOption]:
    """Up to the opening parenthesis. `rest` is what is typed after the `lead`."""
    modifiers = [one for one in lead if one[0] != "@"]
    if {"static", "abstract", "native"} & {*modifiers} or "=" in rest:
        return
    has_override, is_annotated = "@Override" in lead, any(map(_is_other_annotation, lead))
    facts = {**_position(owner), "has_override": has_override, "is_annotated": is_annotated}
    may_annotate = not lead and rest[:1] in ("", "@")
    begun = _name_begun(rest)
    for option in (one for rule in RULES for one in rule.names(owner, begun)):
        usual, text = split_lead(option.text)
        wanted = access_in(usual)
        access = access_in(lead) if modifiers else _access_begun(rest, wanted)
        head = f"{access} " if access and not modifiers else ""
        if "@Override" in usual:
            is_allowed = access in (wanted, "public")
            if not (modifiers or has_override) and rest[:1] in ("", "@"):
                head = f"@Override\n{indent}{head}"
        elif option.kind.startswith("constructor"):
            is_allowed = not has_override and access == wanted and modifiers in ([], [access])
            if annotations := list(filter(_is_other_annotation, usual)):
                is_allowed, head = may_annotate, f"{annotations[0]}\n{indent}{head}"
        else:
            is_allowed = not has_override
        is_allowed = is_allowed and may_follow(owner, lead, option.kind)
        if is_allowed and (left := rest_of(head + text, rest)) is not None:
            letters = len(text.rpartition(" ")[2]) - len(left)
            typed = {"departs": access != wanted, "in_type": len(left) < len(text)}
            typed |= {"in_name": letters > 0, "far_in_name": letters > 3}
            skips = facts["skips_annotation"] or bool(option.facts.get("skips_annotation"))
            typed["skips_annotation"] = skips and not (lead or rest or head[:1] == "@")
            yield option.continued(left, **facts | typed)


def parameters(owner: Owner, lead: tuple[str, ...], rest: str, indent: str) -> list[RuleOption]:
    """With the closing parenthesis, where they are the last. `indent` is for a long list."""
    head, _, listed = rest.partition("(")
    *finished, current = split_list(listed)
    if not (signature := read_signature(f"{' '.join(lead)} {head}({','.join(finished)})")):
        return []
    modifiers, current = split_lead(current)
    is_usual = "final" in split_lead(finished[-1])[0] if finished else _has_final_parameters(owner)
    has_final = "final" in modifiers
    final = "final " * (has_final or ("final".startswith(current) if current else is_usual))
    options = []
    for option in (one for rule in RULES for one in rule.parameters(owner, signature)):
        if option.text == ")":
            options += [] if finished or modifiers else [option]
            continue
        comma = f",\n{indent}" if "\n" in listed or len(option.text) > _WIDEST_LIST else ", "
        text = comma.join(final + one.strip() for one in split_list(option.text))
        options.append(option.continued(text.removeprefix("final ") if has_final else text))
    gap, found = " " * rest.endswith(","), continuing(current, options)
    return [one.continued(gap + one.text, is_later=bool(finished)) for one in found]


def throws(owner: Owner, typed: str) -> list[RuleOption]:
    head, _, tail = typed.rpartition(")")
    signature = read_signature(f"{head})")
    clauses = overrides.throws(owner, signature) if signature else ()
    options = continuing(f"){tail}", (one.continued(f") {one.text}") for one in clauses))
    return [one for one in options if one.text]


def _name_begun(rest: str) -> str:
    """Not a word of the result's type, nor of the type parameters before it."""
    head, name = rest.removesuffix(trailing_name(rest)), trailing_name(rest)
    is_after_a_type = head[-1:].isspace() and head.count("<") == head.count(">")
    is_after_parameters = head[:1] == "<" and not re.search(r">\s+\w", head)
    return name if is_after_a_type and not is_after_parameters else ""


def _access_begun(rest: str, usual: str) -> str:
    if rest[:1] == "@" or usual.startswith(rest) or not rest:
        return usual
    return next((one for one in ACCESS if one.startswith(rest)), "")


def _is_other_annotation(word: str) -> bool:
    return word[0] == "@" and word != "@Override"


@remembered
def _position(owner: Owner) -> dict[str, bool]:
    above, below = ([one.type for one in side] for side in (owner.above, owner.below))
    beside = (word for one in owner.neighbours if one for word in one.signature.lead)
    return {
        "is_first_method": not {"method_declaration", "constructor_declaration"} & {*above},
        "after_constructor": above[-1:] == ["constructor_declaration"],
        "before_constructor": "constructor_declaration" in below,
        "before_field": below[:1] == ["field_declaration"],
        "is_last": not below,
        "inherits_unknown": not owner.hierarchy.is_whole,
        "skips_annotation": any(map(_is_other_annotation, beside)),
    }


@remembered
def _has_final_parameters(owner: Owner) -> bool:
    if not (found := _FIRST_PARAMETER.findall(owner.code)):
        nearby = owner.precedents.like("public void _ (", depth=0)
        found = _FIRST_PARAMETER.findall(" ".join(one.text for one in nearby))
    return 2 * found.count("final") > len(found)
