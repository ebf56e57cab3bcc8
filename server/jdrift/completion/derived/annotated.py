"""Which derived members can follow the annotations that the user has written."""

import re

from jdrift.completion.derived.options import Rule
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.completion.derived.signature import split_lead
from jdrift.java.resolve import targets
from jdrift.java.types import Type

_NAME = re.compile(r"@([\w.]+)")
_ACCESSOR = re.compile(r"[^(){}]*\([^(),]*\)\s*\{\s*(?:return (?:this\.)?\w+;|this\.\w+ =)")


def may_follow(owner: Owner, lead: tuple[str, ...], kind: str) -> bool:
    """`kind` is that of a rule's option, such as `constructor.name`."""
    rule = Rule(kind.partition(".")[0])
    names = (found[1] for one in lead if (found := _NAME.match(one)))
    return all(_allows(owner, name, rule, "@Override" in lead) for name in names)


@remembered
def _allows(owner: Owner, name: str, rule: Rule, overrides: bool) -> bool:
    annotation = _annotation(owner, name)
    if rule == Rule.CONSTRUCTOR:
        return targets.is_applicable(annotation, targets.CONSTRUCTOR)
    if not targets.is_applicable(annotation, targets.METHOD):
        return False
    if rule == Rule.OVERRIDE or overrides or targets.is_applicable(annotation, targets.FIELD):
        return True
    # An annotation that no field can have, such as `@Test` or `@Bean`, gives a method a job of its
    # own. An accessor follows it only where the project has it on accessors.
    uses = owner.precedents.like(f"@ {name.rpartition('.')[2]}", depth=1)
    members = (split_lead(one.text)[1] for one in uses)
    return rule == Rule.ACCESSOR and any(map(_ACCESSOR.match, members))


def _annotation(owner: Owner, name: str) -> Type | None:
    names = owner.names
    return names.qualified(name) if "." in name else names.type_named(name, owner.inside)
