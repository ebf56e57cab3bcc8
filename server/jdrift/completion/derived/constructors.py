"""A constructor takes what its superclass needs and what its fields lack, and assigns it."""

import re
from collections import Counter
from collections.abc import Iterator

from jdrift.completion.derived.options import Option
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.signature import (
    ACCESS,
    Signature,
    Variable,
    listed,
    named,
    read_signature,
)
from jdrift.java import flags
from jdrift.java.lexer import mask, words
from jdrift.java.resolve.hierarchy import Inherited
from jdrift.java.types import BOXES, CONSTRUCTOR

_LOMBOK = {"AllArgsConstructor", "RequiredArgsConstructor", "Value", "Data", "Builder"}
_ASSIGNMENT = re.compile(r"this\.(\w+) = ([^;\n]+);")
_NULL_CHECK = re.compile(r"[\w.]*(?:NonNull|NotNull)\(#(?:, \"[^\"]*\")?\)")
_Form = tuple[str, tuple[str, ...]]
"""A value, with `#` for the parameter, and its imports."""
_PLAIN: _Form = "#", ()


@remembered
def names(owner: Owner, begun: str) -> list[Option]:
    if not owner.name or owner.is_a(flags.RECORD) or owner.annotations.keys() & _LOMBOK:
        return []
    existing, inherited = _existing(owner), _inherited(owner)
    is_utility = (
        not (owner.fields or inherited or owner.hierarchy.ancestors[2:])
        and " static " in owner.code
    )
    has_finals = any(one.is_final for one in _unset(owner))
    facts = {
        "is_needed": not existing
        and (has_finals or bool(inherited and all(s.parameters for s, _ in inherited))),
        "has_one": bool(existing),
        "has_fields": bool(_unset(owner)),
        "is_utility": is_utility and not existing,
        "inherits_more": len(inherited) > len(existing),
    }
    own = next((one for one in ACCESS if owner.is_a(flags.OF_KEYWORD[one])), "")
    usual = (
        "private"
        if is_utility or _builder(owner)
        else "protected"
        if owner.is_a(flags.ABSTRACT)
        else own
    )
    if existing:
        usual = next((one for one in existing[0].lead if one in ACCESS), "")
    allowed = ("", "private") if owner.is_a(flags.ENUM) else ("", *ACCESS)
    usual = usual if usual in allowed else ""
    is_nested = owner.node.parent != owner.names.root
    return [
        Option("constructor.name", f"{one} {owner.name}(".lstrip(), facts).continued(
            is_usual=one == usual,
            like_class=one == own,
            is_package=not one,
            is_nested_package=is_nested and not one,
        )
        for one in allowed
    ]


def parameters(owner: Owner, written: Signature) -> Iterator[Option]:
    if written.result or written.name != owner.name:
        return
    unset, inherited = _unset(owner), _inherited(owner)
    finals, builder = [one for one in unset if one.is_final], _builder(owner)
    existing = [[one.type for one in other.parameters] for other in _existing(owner)]
    lists: dict[tuple[Variable, ...], Option] = {}
    for base, classes in inherited or [(written._replace(parameters=()), ())]:
        for fields in (finals, unset):
            facts = {
                "has_others": bool(existing),
                "has_mutable": fields != finals,
                "has_builder": bool(builder),
            }
            facts |= {
                "one_of_several": len(inherited) > 1,
                "is_empty": not (fields or base.parameters),
            }
            facts["is_long"] = len(fields) > 4
            every = (
                *base.parameters,
                *(one.variable for one in fields if one.name not in base.names),
            )
            lists.setdefault(every, Option("constructor.parameters", "", facts, classes))
    if builder:
        lists[Variable(builder, "builder"),] = Option("constructor.builder", "")
    for every, option in lists.items():
        left = [one for one in every if one.name not in written.names]
        if [one.type for one in (*written.parameters, *left)] not in existing:
            departs = every[: len(written.parameters)] != written.parameters
            yield option.continued(listed(left), departs=departs)
    order = list(owner.fields)
    last = max((order.index(one) for one in written.names[-1:] if one in order), default=-1)
    left_over = [one for one in unset if one.name not in written.names]
    following = [one for one in left_over if order.index(one.name) > last][:1]
    for one in left_over:
        facts = {
            "is_next": one in following,
            "is_final": one.is_final,
            "has_builder": bool(builder),
        }
        yield Option("constructor.parameter", f"{one.type} {one.name}", facts)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[Option]:
    if signature.result or signature.name != owner.name or re.search(r"\bthis \(", written):
        return
    call, passed = _super_call(owner, signature)
    first = [call] if call and not written else []
    assigned = set(re.findall(r"(\w+)\s*=(?!=)", written))
    free = [
        one
        for one in owner.fields.values()
        if one.name not in assigned and not (one.is_final and one.has_value)
    ]
    values = {one: value for one in free if (value := _value(owner, one, signature))}
    values = dict(
        sorted(values.items(), key=lambda pair: [*signature.names, pair[1]].index(pair[1]))
    )
    facts = {
        "is_partial": any(one.is_final and one not in values for one in free)
        or (call is None and not written),
        "has_unused": bool(
            {*signature.names} - {*passed, *words(" ".join([written, *values.values()]))}
        ),
        "has_others": bool(_existing(owner)),
        "calls_super": bool(first),
        "is_long": len(values) > 3,
    }
    options: dict[str, Option] = {}
    for forms in ([_form(owner, one) for one in values], [_PLAIN] * len(values)):
        pairs = zip(values.items(), forms, strict=True)
        lines = first + [
            f"this.{one.name} = {_filled(form, one.name, value)};"
            for (one, value), (form, _) in pairs
        ]
        imports = tuple(one for _, needed in forms for one in needed)
        more = {"is_unusual": bool(options), "is_checked": bool(imports)}
        more["departs"] = bool(assigned) and bool(imports) != bool(
            re.search(r"= [\w. ]+\(", written)
        )
        whole = Option("constructor.body", "\n".join(lines), facts | more, imports)
        start = whole._replace(kind="constructor.start").continued(
            "".join(lines[:1]), is_partial=True
        )
        options = {start.text: start, whole.text: whole} | options
    yield from options.values()


def _value(owner: Owner, field: Field, signature: Signature) -> str | None:
    """The parameter of its name and type, or that field of a builder."""
    for one in signature.parameters:
        builder = owner.declaration.nested(one.type) if one.type == _builder(owner) else None
        others = builder.declaration.fields(field.name) if builder and builder.declaration else ()
        if (one.type.replace("...", "[]"), one.name) == field.variable:
            return one.name
        if any(other.written == " ".join(field.variable) for other in others):
            return f"{one.name}.{field.name}"
    return None


def _filled(form: str, name: str, value: str) -> str:
    return re.sub(r'"[^"]*"', lambda found: found[0].replace("#", name), form).replace("#", value)


def _super_call(owner: Owner, signature: Signature) -> tuple[str | None, list[str]]:
    """The longest that the parameters can fill. Empty if none is needed, None if none fits."""
    inherited = sorted((one for one, _ in _inherited(owner)), key=lambda one: -len(one.parameters))
    for base in inherited:
        free = [
            one
            for one in signature.parameters
            if one.name not in owner.fields or one in base.parameters
        ]
        passed: list[str] = []
        for wanted in base.parameters:
            alike = [one.name for one in free if one.type == wanted.type and one.name not in passed]
            passed += [wanted.name] if wanted.name in alike else alike[:1]
        if len(passed) == len(base.parameters) and {*words(base.throws)} <= {
            *words(signature.throws)
        }:
            return f"super({', '.join(passed)});" * bool(passed), passed
    return None if inherited else "", []


@remembered
def _inherited(owner: Owner) -> list[tuple[Signature, tuple[str, ...]]]:
    """The constructors of the superclass."""
    if not owner.node.child_by_field_name("superclass"):
        return []
    parent, vantage = owner.hierarchy.ancestors[1], owner.names.vantage(owner.inside)
    every = (Inherited(one, parent) for one in parent.declaration.methods(CONSTRUCTOR))
    usable = (
        one
        for one in every
        if vantage.sees(one)
        and not one.lacking(owner.target)
        and not one.member.flags & flags.DEPRECATED
    )
    return [
        (named(signature), classes)
        for signature, classes in filter(None, map(owner.spelled, usable))
    ]


def _existing(owner: Owner) -> list[Signature]:
    return [one.signature for one in owner.methods.values() if not one.signature.result]


def _unset(owner: Owner) -> list[Field]:
    return [one for one in owner.fields.values() if not one.has_value]


def _builder(owner: Owner) -> str:
    return min(
        (one for one in owner.declaration.nested_names if one.endswith("Builder")), default=""
    )


def _form(owner: Owner, field: Field) -> _Form:
    """As others of its type are assigned, or else as most objects are."""
    if field.type in BOXES:
        return _PLAIN
    raw, forms = field.type.partition("<")[0], _forms(owner)
    alike = [form for type_, form in forms if type_ == raw]
    general = [form for _, form in forms if form == _PLAIN or _NULL_CHECK.fullmatch(form[0])]
    return Counter(alike[:5] or general[:9] or [_PLAIN]).most_common(1)[0][0]


@remembered
def _forms(owner: Owner) -> list[tuple[str, _Form]]:
    """What the nearest constructors assign, by the parameter's type."""
    found = []
    for one in owner.precedents.like(") { this . _ =", most=16):
        header, _, body = one.text.partition("{")
        signature = read_signature(header)
        types = (
            {p.name: p.type for p in signature.parameters}
            if signature and not signature.result
            else {}
        )
        for name, value in _ASSIGNMENT.findall(body):
            form = re.sub(rf"\b{name}\b", "#", value)
            outer = set(re.findall(r"(?<![.\w])\w+", mask(form))) - {"new"}
            imports = one.imports_of(outer)
            if (
                types.get(name, "int") not in BOXES
                and "#" in form
                and "#." not in form
                and len(imports) == len(outer)
            ):
                found.append((types[name].partition("<")[0], (form, imports)))
    return found
