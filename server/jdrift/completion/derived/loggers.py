"""A logger for this class, declared as the other classes declare theirs."""

import re
from collections import Counter
from collections.abc import Iterator

from jdrift.completion.derived.options import Option, continuing
from jdrift.completion.derived.owner import Owner, remembered
from jdrift.java import flags
from jdrift.java.lexer import words

_DECLARATION = re.compile(
    r"((?:[a-z]+ )*)([\w.]*Log(?:ger)?) (\w+) =\s([A-Z]\w*\.\w+\((?:\w+\.class(?:\.getName\(\))?|getClass\(\))?\));"
)


def declarations(owner: Owner, lead: tuple[str, ...], rest: str) -> Iterator[Option]:
    for modifiers, type_, name, value, option in _forms(owner):
        written = "".join(f"{one} " for one in lead)
        is_used = f"{name}." in owner.code
        name = found[1] if (found := re.match(rf"{type_}\s+(\w+)[\s=]", rest)) else name
        left = modifiers.removeprefix(written) if modifiers.startswith(written) else ""
        if "static" in (*lead, *left.split()) and "getClass" in value:
            continue
        whole = option.continued(
            f"{left}{type_} {name} = {value};", is_used=is_used, is_first=not owner.above
        )
        options = (
            [whole, whole._replace(text=whole.text.removeprefix(left))]
            if rest and left
            else [whole]
        )
        for one in continuing(rest, options):
            yield one.continued(
                one.text,
                is_static="static" in lead,
                has_type=type_[:3] in rest,
                has_modifier=bool(lead),
            )


@remembered
def _forms(owner: Owner) -> list[tuple[str, str, str, str, Option]]:
    declared = owner.declaration.field_names
    is_inner = owner.node.parent != owner.names.root and not owner.is_a(flags.STATIC)
    if is_inner or any(one.lower() in ("log", "logger") for one in declared):
        return []
    nearby = owner.precedents.like(
        "Logger _ =", "Log _ =", "InternalLogger _ =", "FluentLogger _ ="
    )
    found = [
        (match.groups(), one)
        for one in nearby
        if (match := _DECLARATION.fullmatch(re.sub(r"\w+\.class", f"{owner.name}.class", one.text)))
    ]
    examples = dict(reversed(found))
    return [
        (
            *form,
            Option(
                "logger.declaration",
                "",
                {"habit": count / len(found)},
                examples[form].imports_of(words(" ".join(form))),
            ),
        )
        for form, count in Counter(form for form, _ in found).items()
    ]
