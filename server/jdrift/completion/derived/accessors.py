"""Getters and setters, named and ordered as the others are."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from jdrift.completion.derived.options import RuleOption
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.signature import Signature, read_signature
from jdrift.java import flags

_PREFIX = re.compile(r"(?:get|is|set|with)(?=[A-Z])")
_GETTERS = "( ) { return _ ; }", "( ) { return this . _ ; }"
_ASSIGNMENT_OR_DECLARATION = re.compile(r"this\.\w+ =[^;]*;|(?<!return)(?<=[\w>\]]) \w+")
_RETURNED = re.compile(r"\breturn (this\.)?(\w+);")
_MOST_FIELDS = 30


class AccessorStyle(NamedTuple):
    is_setter: bool
    prefix: str
    is_chained: bool = False
    """It returns `this`."""

    def name(self, field: Field) -> str:
        stem, prefix = field.name, self.prefix
        if field.type == "boolean":
            stem, prefix = re.sub("^is(?=[A-Z])", "", stem), prefix.replace("get", "is")
        return prefix + stem[:1].upper() + stem[1:] if prefix else field.name


_GETTER, _SETTER, _BUILDER = (
    AccessorStyle(False, "get"),
    AccessorStyle(True, "set"),
    AccessorStyle(True, "", True),
)
_FORMS = [
    _GETTER,
    AccessorStyle(False, ""),
    _SETTER,
    *(AccessorStyle(True, x, True) for x in ("", "set", "with")),
]


def names(owner: Owner, begun: str) -> list[RuleOption]:
    """A form that nobody here uses must be begun."""
    return [one for one in _names(owner) if begun or one.facts["habit"]]


@remembered
def _names(owner: Owner) -> list[RuleOption]:
    if owner.is_a(flags.RECORD) or not (owner.name and owner.fields):
        return []
    order = {one: at for at, one in enumerate(owner.fields.values())}
    existing = _existing(owner)
    beside = (one and _accessed(owner, one.signature) for one in owner.neighbours)
    above, below = (order[one] if one else None for one in beside)
    has = {(_accessed(owner, one), bool(one.parameters)) for one in existing}
    returned = {name for _, name in _RETURNED.findall(owner.code)}
    assigned = set(re.findall(r"(?<![\w>\]] )\b(\w+) [-+|]?= ", owner.code))
    read = set(re.findall(r"\w+", _ASSIGNMENT_OR_DECLARATION.sub("", owner.code)))
    votes = [("public" in one.lead) * 2 - 1 for one in existing if "@Override" not in one.lead]
    access = "public" * (sum(votes) + owner.is_a(flags.PUBLIC) > 0)
    options = []
    for form in _FORMS:
        lacking = [one for one in order if _lacks(owner, one, form)]
        habits = _habits(owner, form.is_setter) if lacking else [form]
        others = sum(one == form.is_setter for _, one in has) / len(order)
        nearest = sorted(lacking, key=lambda one: abs(order[one] - (above or below or 0)))
        for field in nearest[:_MOST_FIELDS]:
            at = order[field]
            facts = {
                "habit": habits.count(form) / len(habits),
                "rivals": math.log(len(lacking)),
                "others_have": others,
                "has_another": (field, form.is_setter) in has,
                "is_unused": field.name not in (assigned if form.is_setter else read),
                "is_returned": field.name in returned,
                "is_first": field == lacking[0],
                "by_its_partner": at == (above if form.is_setter else below),
                "after_previous": above == at - 1,
                "before_next": below == at + 1,
            }
            result = owner.type if form.is_chained else "void" if form.is_setter else field.type
            kind = "accessor.setter" if form.is_setter else "accessor.getter"
            options.append(RuleOption(kind, f"{access} {result} {form.name(field)}(", facts))
    return options


def parameters(owner: Owner, written: Signature) -> Iterator[RuleOption]:
    if written.parameters or "static" in written.lead or not (field := _accessed(owner, written)):
        return
    is_setter = written.result in ("void", owner.type) and written.result != field.type
    if all(len(m.parameters or ()) != is_setter for m in owner.declaration.methods(written.name)):
        text = f"{field.type} {field.name})" if is_setter else ")"
        yield RuleOption("accessor.parameters", text, {"is_setter": is_setter})


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[RuleOption]:
    named, result = _accessed(owner, signature), signature.result
    if not signature.parameters:
        types = result, re.sub(r"^Optional<(.*)>$", r"\1", result)
        alike = [one for one in owner.fields.values() if one.type in types]
        for one in [named] if named and named in alike else alike[:3]:
            value = "this." * _returns_with_this(owner) + one.name
            value = value if one.type == result else f"Optional.ofNullable({value})"
            facts = {"is_named": one == named, "is_alone": len(alike) == 1}
            facts["is_related"] = one.name.lower() in signature.name.lower()
            facts["is_wrapped"] = one.type != result
            yield RuleOption("accessor.get", f"return {value};", facts)
    elif result == "void" or any(result == str(one.type) for one in owner.hierarchy.ancestors):
        given, *others = signature.parameters
        field = named or owner.fields.get(given.name)
        if field and field.type == given.type and not (field.is_final or others):
            line = f"{owner.target_of(field, signature)} = {given.name};"
            lines = [line] * (f"{field.name} = " not in written)
            yield RuleOption(
                "accessor.set", "\n".join(lines + ["return this;"] * (result != "void"))
            )


def _accessed(owner: Owner, signature: Signature) -> Field | None:
    return _by_accessor(owner).get(signature.name.lower()) if signature.result else None


@remembered
def _by_accessor(owner: Owner) -> dict[str, Field]:
    return {form.name(one).lower(): one for form in _FORMS for one in owner.fields.values()}


def _existing(owner: Owner) -> list[Signature]:
    return [one.signature for one in owner.methods if _accessed(owner, one.signature)]


def _lacks(owner: Owner, field: Field, form: AccessorStyle) -> bool:
    """An inherited one is left to the rule for overrides."""
    counts = (len(one.member.parameters or ()) for one in owner.hierarchy.methods(form.name(field)))
    return not (form.is_setter and field.is_final) and form.is_setter not in counts


@remembered
def _habits(owner: Owner, is_setter: bool) -> list[AccessorStyle]:
    """The forms of this class's getters or setters, or else of the nearest."""
    is_builder = owner.name.endswith("Builder")
    usual = _GETTER if not is_setter else _BUILDER if is_builder else _SETTER
    setters = ") { this . _ = _ ; return this" if is_builder else "void _ ( _ _ ) { this ."
    found = [one for one in _existing(owner) if bool(one.parameters) == is_setter]
    if not found:
        nearby = owner.precedents.like(*([setters] if is_setter else _GETTERS))
        found = [s for one in nearby if (s := read_signature(one.text.partition("{")[0]))]
    return [_form_of(one) for one in found] or [usual]


def _form_of(accessor: Signature) -> AccessorStyle:
    prefix = found[0].replace("is", "get") if (found := _PREFIX.match(accessor.name)) else ""
    is_setter = bool(accessor.parameters)
    return AccessorStyle(is_setter, prefix, is_setter and accessor.result != "void")


@remembered
def _returns_with_this(owner: Owner) -> bool:
    found = [bool(this) for this, name in _RETURNED.findall(owner.code) if name in owner.fields]
    found = found or ["this." in one.text for one in owner.precedents.like(*_GETTERS)]
    return 2 * sum(found) > len(found)
