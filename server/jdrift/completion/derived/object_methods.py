"""`equals`, `hashCode` and `toString`, over this class's fields, as other classes write them."""

import re
from collections.abc import Iterator

from jdrift.completion.derived.matching import rest_of
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.derived.owner import Field, Owner, remembered
from jdrift.completion.derived.precedents import Precedent
from jdrift.completion.derived.signature import Signature, code_of, name_for
from jdrift.java import flags
from jdrift.java.lexer import is_name, words
from jdrift.java.resolve.hierarchy import has_flag
from jdrift.java.types import BOXES

_RESULTS = {"equals": "boolean", "hashCode": "int", "toString": "String"}
_PARTNERS = {"equals": "hashCode", "hashCode": "equals"}
_NEAREST, _MOST_FIELDS = 6, 60
_Counted = tuple[RuleOption, int]
"""With the number of the nearest classes that write it so."""

# An opening is all that `equals` does before it compares fields. In it `$o` is the parameter,
# `$T` the class, and `$t` a variable named after the class.
_WITH_A_PATTERN = "return $o instanceof $T other &&"
_WITH_A_CAST = """if (this == $o) {\nreturn true;\n}
if ($o == null || getClass() != $o.getClass()) {\nreturn false;\n}\n$T that = ($T) $o;\nreturn"""
_IN_ANY_OPENING = {*words(_WITH_A_PATTERN + _WITH_A_CAST), "final", "var", "$t"}
_EQUALS = re.compile(
    r"(\w+)\)\s*\{\s*(.*\breturn(?: \1 instanceof \S+ \w+\s*&&)?)([^;]*);\s*\}", re.DOTALL
)
_OTHER = re.compile(r"(?:instanceof [\w.$]+(?: ?<[?, ]*>)? |(?=\w+ = \())(\w+)")
_GUARDS = re.compile(r"(?:if ?\([^;]*;(?:\s*\})?\s*)+")

_USUAL_STRING = Precedent('{ return "X{a=" + a + ", b=" + b + "}"; }')
_LABELLED_FIELD = re.compile(r"\b(\w+)(\W*\"\W*(?:append\()?(?:this\.)?)\1\b")
_QUOTE = re.compile(r"""'(?=" \+)| \+ '\\''""")
_CALLS = {"getClass", "getSimpleName", "toString", "append", "add", "toStringHelper", "class"}
_IN_ANY_STRING = {*_CALLS, "return", "this", "new", "final", "var", "StringBuilder"}


def names(owner: Owner, begun: str) -> list[RuleOption]:
    return _names(owner)


@remembered
def _names(owner: Owner) -> list[RuleOption]:
    has = {one.signature.name for one in owner.methods if _is_of_object(one.signature)}
    is_beside_one = any(one and _is_of_object(one.signature) for one in owner.neighbours)
    options = []
    for name, result in _RESULTS.items():
        lombok = {"Data", "Value", "EqualsAndHashCode" if name in _PARTNERS else "ToString"}
        is_final = any(one.member.flags & flags.FINAL for one in owner.hierarchy.methods(name))
        if not (name in has or is_final or owner.annotations & lombok):
            facts = {"has_partner": _PARTNERS.get(name) in has, "is_beside_one": is_beside_one}
            facts |= {"is_equals": name == "equals", "is_to_string": name == "toString"}
            text = f"@Override public {result} {name}("
            options.append(RuleOption("object_method.name", text, facts))
    return options


def parameters(owner: Owner, written: Signature) -> Iterator[RuleOption]:
    if _RESULTS.get(written.name) != written.result or written.parameters:
        return
    if written.name != "equals":
        yield RuleOption("object_method.parameters", ")", {"is_empty": True})
        return
    used = [one[1] for one in _nearest_equals(owner)] or ["o"]
    for name in dict.fromkeys((*used, "o", "obj", "other")):
        facts = {"habit": used.count(name) / len(used), "is_nearest": name == used[0]}
        yield RuleOption("object_method.parameters", f"Object {name})", facts)


def bodies(owner: Owner, signature: Signature, written: str) -> Iterator[RuleOption]:
    if not (_is_of_object(signature) and owner.name and owner.fields):
        return
    # `equals` and `hashCode` must agree on their fields.
    partner = _PARTNERS.get(signature.name)
    used = words(" ".join(one.body for one in owner.methods if one.signature.name == partner))
    agreed = [owner.fields[one] for one in dict.fromkeys(used) if one in owner.fields]
    fields = agreed or [one for one in owner.fields.values() if not one.is_transient]
    if not 0 < len(fields) <= _MOST_FIELDS:
        return
    if signature.name == "equals":
        options = _equals(owner, fields, signature.names[0], written)
    else:
        options = (_hash_codes if signature.name == "hashCode" else _to_strings)(owner, fields)
    alike: dict[tuple[str, ...], list[_Counted]] = {}
    for one, count in options:
        if rest := rest_of(one.text, f"{written} "):
            alike.setdefault(tuple(words(rest)), []).append((one.continued(rest), count))
    for key, counted in alike.items():
        one, habit = counted[0][0], sum(count for _, count in counted) / _NEAREST
        utilities = tuple(f"java.util.{name}" for name in ("Objects", "Arrays") if name in key)
        facts = {"habit": habit, "is_agreed": bool(agreed), "has_one_field": len(fields) == 1}
        one = one.continued(None, **facts, is_last=key.count(";") == 1)
        yield one._replace(imports=one.imports + utilities)


def _is_of_object(method: Signature) -> bool:
    takes = ["Object"] if method.name == "equals" else []
    return _RESULTS.get(method.name) == method.result and method.types == takes


def _nearest_equals(owner: Owner) -> list[re.Match[str]]:
    nearby = owner.precedents.like("boolean equals (", most=_NEAREST)
    return [found for one in nearby if (found := _EQUALS.search(one.text))]


def _equals(owner: Owner, fields: list[Field], given: str, written: str) -> Iterator[_Counted]:
    own = re.sub(r"\w+(?=[,>])", "?", owner.type)
    meanings = {"$o": given, "$T": own, "$t": name_for(owner.name, [given])}
    found = [(opening, one[3], 1) for one in _nearest_equals(owner) if (opening := _opening(one))]
    usual = _WITH_A_PATTERN if owner.target.language.java >= 16 else _WITH_A_CAST
    for opening, tests, count in found or [(usual, "Objects", 0)]:
        opening = re.sub(r"\$\w", lambda mark: meanings[mark[0]], opening)
        if rest_of(opening, f"{written} ") is None:  # the user began in another way
            if "getClass" not in written and "instanceof" not in written:
                continue
            cast = "" if _OTHER.search(written) else f"{own} that = ({own}) {given};\n"
            opening = f"{written}\n{cast}return"
        that = _OTHER.findall(opening)[0]
        joint = [*re.findall(r"\s*&&\s*", tests), "\n&& " if len(fields) > 2 else " && "][0]
        this = "this." * ("this." in tests or given in owner.fields or that in owner.fields)
        is_direct = ".equals(" in tests and "Objects" not in tests
        forms = ((_comparison(owner, one, is_direct), one.name) for one in fields)
        text = joint.join(form.format(this + name, f"{that}.{name}") for form, name in forms)
        yield RuleOption("object_method.equals", f"{opening} {text};"), count
        if guards := _GUARDS.match(opening):
            yield RuleOption("object_method.guards", guards[0].strip(), {"is_partial": True}), count


def _opening(equals: re.Match[str]) -> str | None:
    """None unless it would serve any class."""
    opening = re.sub(rf"\b{equals[1]}\b", "$o", equals[2])
    opening = re.sub(r"\b[A-Z][\w.]*(<[?, ]*>)?", "$T", opening)
    if not (other := _OTHER.search(opening)):
        return None
    if other[1] not in _IN_ANY_OPENING:
        opening = re.sub(rf"(?<!\$)\b{other[1]}\b", "$t", opening)
    return opening if {*filter(is_name, words(opening))} <= _IN_ANY_OPENING else None


def _comparison(owner: Owner, field: Field, is_direct: bool) -> str:
    is_enum = any(has_flag(one.result, flags.ENUM) for one in owner.declaration.fields(field.name))
    if field.type in ("float", "double"):
        return field.type.title() + ".compare({0}, {1}) == 0"
    if field.type in BOXES or is_enum:
        return "{0} == {1}"
    if field.type.endswith("]"):
        return "Arrays.equals({0}, {1})"
    if is_direct:
        return "{0}.equals({1})"
    is_old = owner.target.java < 7
    return "({0} == null ? {1} == null : {0}.equals({1}))" if is_old else "Objects.equals({0}, {1})"


def _hash_codes(owner: Owner, fields: list[Field]) -> Iterator[_Counted]:
    nearby = [one.text for one in owner.precedents.like("int hashCode ( ) {", most=_NEAREST)]
    this = "this." * (2 * sum("this." in one for one in nearby) > len(nearby))
    values = ", ".join(_of_an_array("hashCode", one, this + one.name) for one in fields)
    forms = ["Objects.hash(#)", "Objects.hashCode(#)", "#.hashCode()"]
    if owner.target.java < 7:
        forms = ["Arrays.hashCode(new Object[] {#})", "#.hashCode()"]
    if fields[1:] or fields[0].type in BOXES:
        forms = forms[:1]
    elif "(" in values:
        forms = ["#"]
    for form in forms:
        count = sum(max(form.split("#"), key=len) in one for one in nearby)
        count += _NEAREST * (not nearby and form == forms[0])
        yield RuleOption("object_method.hash_code", f"return {form.replace('#', values)};"), count


def _to_strings(owner: Owner, fields: list[Field]) -> Iterator[_Counted]:
    nearby = owner.precedents.like("String toString ( ) {", most=_NEAREST)
    for precedent in (*nearby, _USUAL_STRING):
        if option := _to_string(owner, fields, precedent):
            yield option, _NEAREST * (not nearby) if precedent is _USUAL_STRING else 1


def _to_string(owner: Owner, fields: list[Field], precedent: Precedent) -> RuleOption | None:
    """What stands before, between and after the precedent's fields, around this class's."""
    body = precedent.text.partition("{")[2][:-1].strip()
    plain = _QUOTE.sub("", body)
    items = list(_LABELLED_FIELD.finditer(plain))
    if len(items) < min(2, len(fields)):
        return None
    head, middle, tail = plain[: items[0].start()], items[0][2], plain[items[-1].end() :]
    head = re.sub(r'(?<=")[A-Z]\w*|\b[A-Z]\w*(?=\.class)', owner.name, head, count=1)
    joint = plain[items[0].end() : items[1].start()] + middle if items[1:] else ""
    frame = code_of(head + middle + joint + tail).replace("this.", "")
    declared = {owner.name, *re.findall(r"(\w+) =", frame)}
    free = {*re.findall(r"(?<![.\w])\w+", frame)} - declared - _IN_ANY_STRING
    imports = precedent.imports_of(free | _CALLS)
    if len(precedent.imports_of(free)) < len(free) or {*re.findall(r"\.(\w+)", frame)} - _CALLS:
        return None
    pieces = []
    for one in fields:
        piece = one.name + _of_an_array("toString", one, middle + one.name)
        is_quoted = plain != body and one.type == "String" and '" +' in middle
        pieces.append(piece.replace('"', "'\"") + r" + '\''" if is_quoted else piece)
    text = head + joint.removesuffix(middle).join(pieces) + tail
    return RuleOption("object_method.to_string", text, imports=imports)


def _of_an_array(method: str, field: Field, text: str) -> str:
    """`text` ends in the field."""
    is_array = field.type.endswith("]")
    return re.sub(r"[\w.$]+$", rf"Arrays.{method}(\g<0>)", text) if is_array else text
