"""Getters and setters, named and ordered as the others are."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jdrift.completion.derived.options import Option
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.signature import Signature, read_signature
from jdrift.java import flags

_PREFIX = re.compile(r"(get|is|set|with)([A-Z].*)")


class Form(NamedTuple):
    is_setter: bool
    prefix: str
    is_chained: bool = False
    """It returns `this`."""

    def name(self, field: Field) -> str:
        if not self.prefix:
            return field.name
        stem = re.sub("^is(?=[A-Z])", "", field.name) if field.type == "boolean" else field.name
        prefix = "is" if self.prefix == "get" and field.type == "boolean" else self.prefix
        return prefix + stem[0].upper() + stem[1:]


_FORMS = [
    Form(False, "get"),
    Form(False, ""),
    Form(True, "set"),
    *(Form(True, one, True) for one in ("set", "", "with")),
]


def names(owner: Owner, begun: str) -> list[Option]:
    """A form that nobody here uses must be begun."""
    return [one for one in _names(owner) if begun or one.facts["habit"]]


@remembered
def _names(owner: Owner) -> list[Option]:
    if owner.is_a(flags.RECORD) or not owner.name:
        return []
    order = list(owner.fields)
    above, below = (one and _accessed(owner, one.signature) for one in owner.neighbours)
    previous, following = (order.index(one.name) if one else None for one in (above, below))
    has = {
        (field.name, bool(m.signature.parameters))
        for m in owner.methods.values()
        if (field := _accessed(owner, m.signature))
    }
    returned = set(re.findall(r"\breturn (?:this\.)?(\w+);", owner.code))
    assigned = set(re.findall(r"(\w+)\s*[-+|]?=(?!=)", re.sub(r"[\w>\]] \w+ =", "", owner.code)))
    unassigning = re.sub(r"this\.\w+ =[^;]*;|(?<!return)(?<=[\w>\]]) \w+", "", owner.code)
    read = set(re.findall(r"\w+", unassigning))
    leads = [
        one.signature.lead for one in owner.methods.values() if _accessed(owner, one.signature)
    ]
    leads = [one for one in leads if "@Override" not in one]
    access = "public" * (
        2 * sum("public" in one for one in leads) + owner.is_a(flags.PUBLIC) > len(leads)
    )
    options = []
    for form, habit in _habits(owner).items():
        lacking = [one for one in owner.fields.values() if _lacks(owner, one, form)]
        for field in lacking:
            at = order.index(field.name)
            facts = {
                "habit": habit,
                "rivals": math.log(len(lacking)),
                "others_have": sum(setter == form.is_setter for _, setter in has)
                / max(1, len(order) - 1),
                "has_partner": (field.name, not form.is_setter) in has,
                "has_another": (field.name, form.is_setter) in has,
                "is_unused": field.name not in (assigned if form.is_setter else read),
                "is_returned": field.name in returned,
                "is_first": field == lacking[0],
                "partner_above": previous == at,
                "partner_below": following == at,
                "previous_above": previous == at - 1,
                "next_below": following == at + 1,
                "is_misplaced": at < (previous or 0) or (following is not None and following < at),
            }
            result = owner.type if form.is_chained else "void" if form.is_setter else field.type
            kind = "accessor.setter" if form.is_setter else "accessor.getter"
            options.append(Option(kind, f"{access} {result} {form.name(field)}(".lstrip(), facts))
    return options


def parameters(owner: Owner, written: Signature) -> Iterator[Option]:
    if written.parameters or "static" in written.lead or not (field := _accessed(owner, written)):
        return
    is_setter = written.result in ("void", owner.type) and not written.name.startswith(
        ("get", "is")
    )
    if not any(
        len(one.parameters or ()) == is_setter for one in owner.declaration.methods(written.name)
    ):
        text = f"{field.type} {field.name})" if is_setter else ")"
        yield Option(
            "accessor.parameters",
            text,
            {"is_setter": is_setter, "is_final": is_setter and field.is_final},
        )


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[Option]:
    named = _accessed(owner, signature)
    if not signature.parameters:
        inner = re.sub(r"^Optional<(.*)>$", r"\1", signature.result)
        alike = [one for one in owner.fields.values() if one.type in (signature.result, inner)]
        for field in [named] if named in alike else alike[:3]:
            value = "this." * _returns_this(owner) + field.name
            is_wrapped = field.type != signature.result
            facts = {
                "is_named": field == named,
                "is_alone": len(alike) == 1,
                "is_wrapped": is_wrapped,
            }
            facts["is_related"] = (
                field.name.lower() in signature.name.lower()
                or signature.name.lower().removeprefix("get") in field.name.lower()
            )
            facts["is_object_method"] = signature.name in ("toString", "hashCode")
            yield Option(
                "accessor.get",
                f"return Optional.ofNullable({value});" if is_wrapped else f"return {value};",
                facts,
            )
    elif len(signature.parameters) == 1 and signature.result in (
        "void",
        *map(str, (one.type for one in owner.hierarchy.ancestors)),
    ):
        [given] = signature.parameters
        field = named or owner.fields.get(given.name)
        if field and field.type == given.type and not field.is_final:
            is_done = bool(re.search(rf"\b{re.escape(field.name)}\s*=(?!=)", written))
            lines = [f"this.{field.name} = {given.name};"] * (not is_done) + ["return this;"] * (
                signature.result != "void"
            )
            yield Option(
                "accessor.set", "\n".join(lines), {"is_named": bool(named), "is_done": is_done}
            )


def _accessed(owner: Owner, signature: Signature) -> Field | None:
    return _by_accessor(owner).get(signature.name.lower()) if signature.result else None


@remembered
def _by_accessor(owner: Owner) -> dict[str, Field]:
    return {form.name(one).lower(): one for form in _FORMS for one in owner.fields.values()}


def _lacks(owner: Owner, field: Field, form: Form) -> bool:
    """An inherited one is left to the rule for overrides."""
    counts = (len(one.member.parameters or ()) for one in owner.hierarchy.methods(form.name(field)))
    return not (form.is_setter and field.is_final) and form.is_setter not in counts


def _habits(owner: Owner) -> dict[Form, float]:
    """Each form's share of the getters, or of the setters."""
    own = _forms(one.signature for one in owner.methods.values() if _accessed(owner, one.signature))
    is_builder = owner.name.endswith("Builder")
    near = (
        ("( ) { return _ ; }", "( ) { return this . _ ; }"),
        (") { this . _ = _ ; return this",) if is_builder else ("void _ ( _ _ ) { this .",),
    )
    habits = {}
    for is_setter, usual in ((False, _FORMS[0]), (True, _FORMS[4 if is_builder else 2])):
        forms = (
            [one for one in own if one.is_setter == is_setter]
            or _forms(
                read_signature(one.text.partition("{")[0])
                for one in owner.precedents.like(*near[is_setter])
            )
            or [usual]
        )
        habits |= {
            one: forms.count(one) / len(forms) for one in _FORMS if one.is_setter == is_setter
        }
    return habits


def _forms(signatures: Iterable[Signature | None]) -> list[Form]:
    found = []
    for one in filter(None, signatures):
        prefix = match[1].replace("is", "get") if (match := _PREFIX.match(one.name)) else ""
        found.append(
            Form(bool(one.parameters), prefix, bool(one.parameters) and one.result != "void")
        )
    return found


@remembered
def _returns_this(owner: Owner) -> bool:
    own = re.findall(
        r"\{\s*return (this\.)?[a-z]\w*(?<!true)(?<!false)(?<!null)(?<!this);", owner.code
    )
    found = own or [
        "this." * ("this." in one.text)
        for one in owner.precedents.like("( ) { return _ ; }", "( ) { return this . _ ; }")
    ]
    return 2 * found.count("this.") > len(found)
