"""A constructor takes what its superclass needs and what its fields lack, and assigns it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from jdrift.completion.derived.options import RuleOption
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.precedents import Precedent
from jdrift.completion.derived.signature import (
    ACCESS,
    Signature,
    Variable,
    access_in,
    code_of,
    listed,
    named,
    read_signature,
)
from jdrift.java import flags
from jdrift.java.lexer import words
from jdrift.java.resolve.hierarchy import Inherited
from jdrift.java.types import BOXES, CONSTRUCTOR

_HABITUAL, _MOST_PARAMETERS = 5, 40
_LOMBOK = {"AllArgsConstructor", "RequiredArgsConstructor", "Value", "Data", "Builder"}
_ASSIGNMENT = re.compile(r"this\.(\w+) = ([^;\n]+);")
_PLAIN_OR_CHECKED = re.compile(r"#|[\w.]*(?:NonNull|NotNull)\(#(?:, \"[^\"]*\")?\)")


class ValueTemplate(NamedTuple):
    """Of an assigned value, with `#` for the parameter."""

    text: str = "#"
    imports: tuple[str, ...] = ()

    def of(self, name: str, value: str) -> str:
        text = re.sub(r'"[^"]*"', lambda message: message[0].replace("#", name), self.text)
        return text.replace("#", value)


def names(owner: Owner, begun: str) -> list[RuleOption]:
    return _names(owner)


@remembered
def _names(owner: Owner) -> list[RuleOption]:
    if not owner.name or owner.is_a(flags.RECORD) or owner.annotations & _LOMBOK:
        return []
    existing, inherited = _existing(owner), _inherited(owner)
    is_utility = not (owner.fields or owner.declaration.supertypes) and " static " in owner.code
    takes_some = bool(inherited) and all(one.parameters for one, _ in inherited)
    is_needed = not existing and (takes_some or any(one.is_final for one in _unset(owner)))
    facts = {"is_needed": is_needed, "has_one": bool(existing), "is_utility": is_utility}
    facts["has_nothing_to_take"] = not (takes_some or is_utility or _unset(owner))
    facts["inherits_more"] = len(inherited) > len(existing)
    usual = own = next((one for one in ACCESS if owner.is_a(flags.OF_KEYWORD[one])), "")
    if existing or owner.is_a(flags.ENUM):
        usual = access_in(existing[0].lead if existing else ())
    elif is_utility or _builder(owner) or owner.is_a(flags.ABSTRACT):
        usual = "protected" if owner.is_a(flags.ABSTRACT) else "private"
    nearest = _nearest(owner)[:_HABITUAL]
    habits = [access_in(one.lead) for one, _ in nearest]
    annotation, imports = _annotation(owner)
    is_made_here = bool(re.search(rf"\breturn new {re.escape(owner.name)}\b", owner.code))
    options = []
    for one in ("", "private") if owner.is_a(flags.ENUM) else ("", *ACCESS):
        more: dict[str, float] = {"is_usual": one == usual, "like_class": one == own, **facts}
        more["habit"] = habits.count(one) / _HABITUAL
        more["has_factory"] = is_made_here and one == "private"
        more["is_nested_and_public"] = owner.is_nested and one == "public"
        more["is_nested_and_bare"] = owner.is_nested and not one
        plain = RuleOption("constructor.name", f"{one} {owner.name}(", more)
        options.append(plain.continued(skips_annotation=bool(annotation)))
        if annotation and not existing and one == habits[0]:
            text = f"{annotation} {plain.text}"
            options.append(RuleOption("constructor.annotated", text, facts, imports))
    return options


def _annotation(owner: Owner) -> tuple[str, tuple[str, ...]]:
    """Such as `@Inject`, where most of the nearest have it."""
    nearest = _nearest(owner)[:_HABITUAL]
    for signature, precedent in nearest:
        for word in signature.lead:
            is_usual = 2 * sum(word in one.lead for one, _ in nearest) > len(nearest)
            if is_usual and (imports := precedent.imports_of([word[1:]])):
                return word, imports
    return "", ()


def parameters(owner: Owner, written: Signature) -> Iterator[RuleOption]:
    if written.result or written.name != owner.name:
        return
    unset, builder, existing = _unset(owner)[:_MOST_PARAMETERS], _builder(owner), _existing(owner)
    finals = [one for one in unset if one.is_final]
    lists: dict[tuple[Variable, ...], RuleOption] = {}
    if builder:
        lists[Variable(builder, "builder"),] = RuleOption("constructor.builder", "")
    for base, classes in _inherited(owner) or [(written._replace(parameters=()), ())]:
        for fields in (finals, unset):
            facts = {"has_others": bool(existing), "has_builder": bool(builder)}
            facts |= {"has_mutable": fields != finals, "is_long": len(fields) > 4}
            every = *base.parameters, *(f.variable for f in fields if f.name not in base.names)
            lists.setdefault(every, RuleOption("constructor.parameters", "", facts, classes))
    for every, option in lists.items():
        left = [one for one in every if one.name not in written.names]
        if not any(one.types == [*written.types, *(v.type for v in left)] for one in existing):
            departs = every[: len(written.parameters)] != written.parameters
            yield option.continued(listed(left), departs=departs)
    # In any other order, one at a time.
    order = [None, *(one.name for one in unset)]
    for previous, one in zip(order, unset, strict=False):
        if one.name not in written.names:
            facts = {"is_next": previous == [None, *written.names][-1]}
            yield RuleOption("constructor.parameter", " ".join(one.variable), facts)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[RuleOption]:
    if signature.result or signature.name != owner.name or "this (" in written:
        return
    call, passed = _super_call(owner, signature)
    assigned = re.findall(r"(\w+) = ", written)
    free = [one for one in owner.fields.values() if not (one.is_final and one.has_value)]
    free = [one for one in free if one.name not in assigned]
    pairs = ((field, _value(owner, field, one)) for one in signature.parameters for field in free)
    values = {field: value for field, value in pairs if value}
    by_name = len(values)
    values |= _by_type(signature, free, {*passed, *words(written), *owner.fields})
    lacks_one = any(one.is_final and one not in values for one in free)
    used = {*passed, *words(" ".join([written, *values.values()]))}
    facts = {"is_partial": lacks_one or (call is None and not written)}
    facts |= {"has_unused": not {*signature.names} <= used, "has_others": bool(_existing(owner))}
    facts["by_type"] = len(values) > by_name
    options: dict[str, RuleOption] = {}
    for forms in (
        {one: _form(owner, one) for one in values},
        dict.fromkeys(values, ValueTemplate()),
    ):
        lines = [call] if call and not written else []
        for field, value in values.items():
            lines.append(
                f"{owner.target_of(field, signature)} = {forms[field].of(field.name, value)};"
            )
        imports = tuple(one for form in forms.values() for one in form.imports)
        departs = bool(assigned) and bool(imports) != bool(re.search(r"= [\w. ]+\(", written))
        more = {**facts, "is_unusual": bool(options), "is_checked": bool(imports)}
        whole = RuleOption(
            "constructor.body", "\n".join(lines), more | {"departs": departs}, imports
        )
        start = whole._replace(kind="constructor.start", text="".join(lines[:1]))
        options = {start.text: start.continued(is_partial=True), whole.text: whole} | options
    yield from options.values()


def _value(owner: Owner, field: Field, parameter: Variable) -> str | None:
    """The parameter, if it has the field's name and type; or that field of a builder."""
    if (parameter.type.replace("...", "[]"), parameter.name) == field.variable:
        return parameter.name
    builder = owner.declaration.nested(parameter.type) if "Builder" in parameter.type else None
    others = builder.declaration.fields(field.name) if builder and builder.declaration else ()
    is_there = any(one.written == " ".join(field.variable) for one in others)
    return f"{parameter.name}.{field.name}" if is_there else None


def _by_type(signature: Signature, fields: list[Field], taken: set[str]) -> dict[Field, str]:
    """For a parameter with another name, the one field of its type that has no parameter."""
    spare = [one for one in signature.parameters if one.name not in taken]
    values = {}
    for given in spare:
        alike = [
            one for one in fields if one.type == given.type and one.name not in signature.names
        ]
        if len(alike) == sum(one.type == given.type for one in spare) == 1:
            values[alike[0]] = given.name
    return values


def _super_call(owner: Owner, signature: Signature) -> tuple[str | None, list[str]]:
    """The longest that the parameters can fill. Empty if none is needed, None if none fits."""
    inherited = sorted((one for one, _ in _inherited(owner)), key=lambda one: -len(one.parameters))
    for base in inherited:
        kept = owner.fields.keys() - base.names
        free = [one for one in signature.parameters if one.name not in kept]
        passed: list[str] = []
        for wanted in base.parameters:
            alike = [one.name for one in free if one.type == wanted.type and one.name not in passed]
            passed += [wanted.name] if wanted.name in alike else alike[:1]
        if len(passed) == len(base.parameters) and base.throws in signature.throws:
            return f"super({', '.join(passed)});" * bool(passed), passed
    return None if inherited else "", []


@remembered
def _inherited(owner: Owner) -> list[tuple[Signature, tuple[str, ...]]]:
    """The constructors of the superclass."""
    if not owner.node.child_by_field_name("superclass"):
        return []
    parent = owner.hierarchy.ancestors[1]
    every = (Inherited(one, parent) for one in parent.declaration.methods(CONSTRUCTOR))
    spelled = filter(None, map(owner.spelled, filter(owner.may_use, every)))
    return [(named(signature), classes) for signature, classes in spelled]


def _existing(owner: Owner) -> list[Signature]:
    return [one.signature for one in owner.methods if not one.signature.result]


def _unset(owner: Owner) -> list[Field]:
    return [one for one in owner.fields.values() if not one.has_value]


def _builder(owner: Owner) -> str:
    return min((n for n in owner.declaration.nested_names if n.endswith("Builder")), default="")


def _form(owner: Owner, field: Field) -> ValueTemplate:
    """As others of its type are assigned, or else as most objects are."""
    forms = [] if field.type in BOXES else _nearest_forms(owner)
    alike = [form for type_, form in forms if type_ == field.type.partition("<")[0]]
    general = [form for _, form in forms if _PLAIN_OR_CHECKED.fullmatch(form.text)]
    return Counter(alike[:5] or general[:9] or [ValueTemplate()]).most_common(1)[0][0]


@remembered
def _nearest(owner: Owner) -> list[tuple[Signature, Precedent]]:
    """Constructors that assign fields."""
    nearby = owner.precedents.like(") { this . _ =", most=16)
    read = ((read_signature(one.text.partition("{")[0]), one) for one in nearby)
    return [(signature, one) for signature, one in read if signature and not signature.result]


@remembered
def _nearest_forms(owner: Owner) -> list[tuple[str, ValueTemplate]]:
    """With the raw type of the parameter. Only those that need nothing but imports."""
    found = []
    for signature, one in _nearest(owner):
        given, values = signature.parameters, dict(_ASSIGNMENT.findall(one.text))
        for type_, name in (p for p in given if p.name in values and p.type not in BOXES):
            text = re.sub(rf"\b{re.escape(name)}\b", "#", values[name])
            free = set(re.findall(r"(?<![.\w])\w+", code_of(text))) - {"new"}
            imports = one.imports_of(free)
            if "#" in text and not re.search(r"[#)]\.", text) and len(imports) == len(free):
                found.append((type_.partition("<")[0], ValueTemplate(text, imports)))
    return found
