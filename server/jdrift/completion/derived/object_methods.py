"""`equals`, `hashCode` and `toString`, over this class's fields, as other classes write them."""

import re
from collections.abc import Iterator

from jdrift.completion.derived.matching import rest_of
from jdrift.completion.derived.options import Option
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.precedents import Precedent
from jdrift.completion.derived.signature import Signature, name_for
from jdrift.java import flags
from jdrift.java.lexer import is_name, mask, words
from jdrift.java.resolve.hierarchy import has_flag
from jdrift.java.types import BOXES

_RESULTS = {"equals": "boolean", "hashCode": "int", "toString": "String"}
_LOMBOK = {"equals": "EqualsAndHashCode", "hashCode": "EqualsAndHashCode", "toString": "ToString"}
_OBJECTS, _ARRAYS = "java.util.Objects", "java.util.Arrays"

# In an opening, `$o` is the parameter, `$T` the class, and `$t` a variable named after the class.
_WITH_A_PATTERN = "return $o instanceof $T other &&"
_WITH_A_CAST = (
    "if (this == $o) {\nreturn true;\n}\nif ($o == null || getClass() != $o.getClass()) {\nreturn false;\n}\n"
    "$T that = ($T) $o;\nreturn"
)
_EQUALS = re.compile(
    r"(\w+)\)\s*\{\s*(.*\breturn(?: \1 instanceof \S+ \w+\s*&&)?)([^;]*);\s*\}", re.DOTALL
)
_OTHER = re.compile(r"instanceof [\w.$]+(?: ?<[?, ]*>)? (\w+)|(\w+) = \(")
_OPENING_WORDS = {
    "if",
    "this",
    "return",
    "true",
    "false",
    "null",
    "getClass",
    "instanceof",
    "final",
    "var",
    "$o",
    "$T",
    "$t",
    "that",
    "other",
}
_FRAME_WORDS = {
    "return",
    "this",
    "new",
    "final",
    "var",
    "class",
    "getClass",
    "getSimpleName",
    "toString",
}
_FRAME_WORDS |= {"StringBuilder", "append", "add", "toStringHelper", "omitNullValues"}
_ITEM = re.compile(r"\b(\w+)(\W*\"\W*(?:append\()?(?:this\.)?)\1\b")
_QUOTE = re.compile(r"""'(?=" \+)| \+ '\\''""")


@remembered
def names(owner: Owner, begun: str) -> list[Option]:
    has = {
        one
        for one in _RESULTS
        if any(len(m.parameters or ()) == (one == "equals") for m in owner.declaration.methods(one))
    }
    beside = {one.signature.name for one in owner.neighbours if one}
    options = []
    for name, result in _RESULTS.items():
        is_final = any(one.member.flags & flags.FINAL for one in owner.hierarchy.methods(name))
        if not (
            name in has or is_final or owner.annotations.keys() & {"Data", "Value", _LOMBOK[name]}
        ):
            partner = {"equals": "hashCode", "hashCode": "equals"}.get(name)
            facts = {
                "has_partner": partner in has,
                "is_beside_one": bool(beside & has),
                "has_fields": bool(owner.fields),
            }
            facts |= {"is_to_string": not partner, "is_equals": name == "equals"}
            options.append(
                Option("object_method.name", f"@Override public {result} {name}(", facts)
            )
    return options


def parameters(owner: Owner, written: Signature) -> Iterator[Option]:
    if _RESULTS.get(written.name) == written.result and not written.parameters:
        if written.name != "equals":
            yield Option("object_method.parameters", ")", {"is_empty": True})
            return
        used = [
            found[1] for one in _equals_nearby(owner) if (found := _EQUALS.search(one.text))
        ] or ["o"]
        for name in dict.fromkeys((*used, "o", "obj", "other")):
            facts = {"habit": used.count(name) / len(used), "is_nearest": name == used[0]}
            yield Option("object_method.parameters", f"Object {name})", facts)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[Option]:
    name, types = signature.name, [one.type for one in signature.parameters]
    if (
        _RESULTS.get(name) != signature.result
        or types != ["Object"] * (name == "equals")
        or not owner.name
    ):
        return
    fields, is_agreed = _fields(owner, name)
    if not fields:
        return
    facts = {
        "is_agreed": is_agreed,
        "is_subclass": bool(owner.node.child_by_field_name("superclass")),
    }
    facts["has_one_field"] = len(fields) == 1
    options = (
        _equals(owner, fields, signature.names[0], written)
        if name == "equals"
        else _hash_codes(owner, fields)
        if name == "hashCode"
        else _to_strings(owner, fields)
    )
    merged: dict[tuple[str, ...], Option] = {}
    for one in options:
        if rest := rest_of(one.text, f"{written} "):
            same = merged.setdefault(
                key := tuple(words(rest)),
                one.continued(rest, habit=0, is_last=rest.count(";") == 1, **facts),
            )
            merged[key] = same.continued(
                same.text, habit=same.facts["habit"] + one.facts.get("habit", 0)
            )
    yield from merged.values()


def _fields(owner: Owner, name: str) -> tuple[list[Field], bool]:
    """Those that its partner uses, if it has one."""
    partner = {"equals": "hashCode", "hashCode": "equals"}.get(name)
    code = " ".join(one.body for one in owner.methods.values() if one.signature.name == partner)
    used = [owner.fields[one] for one in dict.fromkeys(words(code)) if one in owner.fields]
    return used or [one for one in owner.fields.values() if not one.is_transient], bool(used)


def _equals_nearby(owner: Owner) -> list[Precedent]:
    return owner.precedents.like("boolean equals (", most=6)


def _equals(owner: Owner, fields: list[Field], given: str, written: str) -> Iterator[Option]:
    has_patterns = owner.target.language.java >= 16
    found = [one for one in map(_opening, _equals_nearby(owner)) if one]
    found = [one for one in found if has_patterns or " = (" in one[0]]
    own = re.sub(r"\w+(?=[,>])", "?", owner.type)
    for opening, tests in found or [(_WITH_A_PATTERN if has_patterns else _WITH_A_CAST, "Objects")]:
        opening = (
            opening.replace("$o", given)
            .replace("$T", own)
            .replace("$t", name_for(owner.name, [given]))
        )
        if rest_of(opening, f"{written} ") is None:  # the user began in another way
            cast = f"{own} that = ({own}) {given};\n" * (not _OTHER.search(written))
            if not re.search("getClass|instanceof", written):
                continue
            opening = f"{written}\n{cast}return"
        if not (other := _OTHER.search(opening)):
            continue
        that = other[1] or other[2]
        joint = next(iter(re.findall(r"\s*&&\s*", tests)), "\n&& " if len(fields) > 2 else " && ")
        this = "this." * ("this." in tests or bool({given, that} & owner.fields.keys()))
        is_direct = ".equals(" in tests and "Objects" not in tests
        text = joint.join(
            _comparison(owner, one, this + one.name, f"{that}.{one.name}", is_direct)
            for one in fields
        )
        yield Option(
            "object_method.equals",
            f"{opening} {text};",
            {"habit": 1 / len(found) if found else 0},
            _utilities(text),
        )


def _opening(precedent: Precedent) -> tuple[str, str] | None:
    """All before the comparisons, if it would serve any class; and those."""
    if not (found := _EQUALS.search(precedent.text)):
        return None
    opening = re.sub(r"\b[A-Z][\w.]*(<[?, ]*>)?", "$T", re.sub(rf"\b{found[1]}\b", "$o", found[2]))
    other = _OTHER.search(opening)
    if other and (name := other[1] or other[2]) not in ("that", "other"):
        opening = re.sub(rf"\b{name}\b", "$t", opening)
    is_general = other and {*filter(is_name, words(opening))} <= _OPENING_WORDS
    return (opening, found[3]) if is_general else None


def _comparison(owner: Owner, field: Field, own: str, other: str, is_direct: bool) -> str:
    if field.type in ("float", "double"):
        return f"{field.type.title()}.compare({own}, {other}) == 0"
    if field.type in BOXES or any(
        has_flag(one.result, flags.ENUM) for one in owner.declaration.fields(field.name)
    ):
        return f"{own} == {other}"
    if field.type.endswith("]"):
        return f"Arrays.equals({own}, {other})"
    if is_direct:
        return f"{own}.equals({other})"
    return (
        f"Objects.equals({own}, {other})"
        if owner.target.java >= 7
        else f"({own} == null ? {other} == null : {own}.equals({other}))"
    )


def _hash_codes(owner: Owner, fields: list[Field]) -> Iterator[Option]:
    nearby = [one.text for one in owner.precedents.like("int hashCode ( ) {", most=6)]
    this = "this." * (2 * sum("this." in one for one in nearby) > len(nearby))
    values = [
        f"Arrays.hashCode({this}{one.name})" if one.type.endswith("]") else this + one.name
        for one in fields
    ]
    if owner.target.java < 7:
        texts = {"Arrays.hashCode(": f"Arrays.hashCode(new Object[] {{{', '.join(values)}}})"}
    else:
        texts = {"Objects.hash(": f"Objects.hash({', '.join(values)})"}
    if len(fields) == 1 and fields[0].type not in BOXES:
        texts[".hashCode()"] = values[0] + ".hashCode()" * ("(" not in values[0])
        texts |= (
            {"Objects.hashCode(": f"Objects.hashCode({values[0]})"}
            if owner.target.java >= 7
            else {}
        )
    for mark, text in texts.items():
        habit = sum(mark in one for one in nearby) / max(1, len(nearby))
        yield Option(
            "object_method.hash_code", f"return {text};", {"habit": habit}, _utilities(text)
        )


def _to_strings(owner: Owner, fields: list[Field]) -> Iterator[Option]:
    nearby = owner.precedents.like("String toString ( ) {")
    found = [one for precedent in nearby if (one := _to_string(owner, fields, precedent))]
    usual = Precedent('{ return "X{a=" + a + ", b=" + b + "}"; }')
    for one in found or filter(None, [_to_string(owner, fields, usual)]):
        yield one.continued(one.text, habit=1 / len(nearby) if found else 0)


def _to_string(owner: Owner, fields: list[Field], precedent: Precedent) -> Option | None:
    """What stands before, between and after the precedent's fields, around this class's."""
    body = precedent.text.partition("{")[2][:-1].strip()
    plain = _QUOTE.sub("", body)
    items = list(_ITEM.finditer(plain))
    if len(items) < min(2, len(fields)):
        return None
    head = re.sub(
        r'(?<=")[A-Z]\w*|\b[A-Z]\w*(?=\.class)', owner.name, plain[: items[0].start()], count=1
    )
    joint, tail = (
        plain[items[0].end() : items[1].start()] if items[1:] else "",
        plain[items[-1].end() :],
    )
    middle, pieces = items[0][2], []
    frame = mask(f"{head}{middle}{joint}{middle}{tail}").replace("this.", "")
    free = {*re.findall(r"(?<![.\w])\w+", frame)} - {*re.findall(r"(\w+) =", frame), owner.name}
    imports = precedent.imports_of(free := free - _FRAME_WORDS)
    if len(imports) < len(free) or not {*re.findall(r"\.(\w+)", frame)} <= _FRAME_WORDS:
        return None
    for one in fields:
        is_quoted = plain != body and one.type == "String" and '" +' in middle
        value = (
            middle.replace('"', "'\"") + one.name + r" + '\''" if is_quoted else middle + one.name
        )
        if one.type.endswith("]"):
            value = re.sub(r"[\w.$]+$", r"Arrays.toString(\g<0>)", value)
        pieces.append(one.name + value)
    text = head + joint.join(pieces) + tail
    return Option("object_method.to_string", text, {}, imports + _utilities(text))


def _utilities(text: str) -> tuple[str, ...]:
    return tuple(
        one for one in (_OBJECTS, _ARRAYS) if re.search(rf"\b{one.rpartition('.')[2]}\.", text)
    )
