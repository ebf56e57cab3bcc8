"""How a string follows from a name near it, as `due_on` or `dueOn is null` does from `dueOn`."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jdrift.java.string_uses import StringUse

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\WA-Z_]+")
_DATABASE_PACKAGES = re.compile(r"\.(?:persistence|relational|hibernate)\.")
# These annotations give a variable its name in JSON, a request or a query.
_NAMING_ANNOTATION = re.compile(r"(?:Property|Param|Variable|Attribute|Element|Name|Part)$")
_NULL_CHECK = re.compile(r"No[nt]Null$|^no[nt]Null$")


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeader` has the parts `parse`, `http` and `header`."""
    return [part.lower() for part in _NAME_PART.findall(name)]


def _camel_case(name: str) -> str:
    first, *rest = name_parts(name) or [""]
    return first + "".join(map(str.capitalize, rest))


# A name of one word fits several styles, and is then taken for the earliest.
_STYLES: dict[str, Callable[[str], str]] = {
    "as it is": lambda name: name,
    "snake_case": lambda name: "_".join(name_parts(name)),
    "camelCase": _camel_case,
    "kebab-case": lambda name: "-".join(name_parts(name)),
    "dotted.case": lambda name: ".".join(name_parts(name)),
    "plain words": lambda name: " ".join(name_parts(name)),
    "lowercase": lambda name: "".join(name_parts(name)),
    "UPPER_CASE": lambda name: "_".join(name_parts(name)).upper(),
    "PascalCase": lambda name: "".join(map(str.capitalize, name_parts(name))),
    "A sentence": lambda name: " ".join(name_parts(name)).capitalize(),
    "Header-Case": lambda name: "-".join(map(str.capitalize, name_parts(name))),
}


class Template(NamedTuple):
    role: str
    """Which of `StringUse.names` it spells."""
    style: str
    head: str = ""
    tail: str = ""

    def filled(self, use: StringUse) -> str | None:
        name = use.names.get(self.role)
        return self.head + _STYLES[self.style](name) + self.tail if name else None


def templates_of(value: str, use: StringUse) -> Iterator[Template]:
    """Each template that gives this value where it is used."""
    lower = value.lower()
    for role, name in use.names.items():
        if not all(part in lower for part in name_parts(name)):
            continue
        for style, spell in _STYLES.items():
            head, found, tail = value.partition(spell(name) or name)
            if found and not (head[-1:].isalnum() or tail[:1].isalnum()):
                yield Template(role, style, head, tail)


def usual_template(use: StringUse, imports: list[str]) -> Template | None:
    """What most projects write here. `imports` are the file's."""
    if not use.is_in_an_annotation:
        is_a_check = _NULL_CHECK.search(use.callee) and use.slot.position == "2"
        is_a_test = use.callee.startswith("assert")
        return Template("previous argument", "as it is") if is_a_check and not is_a_test else None
    callee, element = use.slot
    named = [one for one in imports if one.endswith(f".{callee}")]
    sources = named or [one for one in imports if one.endswith("*")]
    is_for_a_database = any(map(_DATABASE_PACKAGES.search, sources))
    if element not in ("name", "value"):
        return None
    if callee.startswith("Path") and callee != "Path" and "path variable" in use.names:
        return Template("path variable", "as it is")
    if not (kind := use.annotated[1]):
        return None
    if kind not in ("class", "(") and _NAMING_ANNOTATION.search(callee):
        return Template("annotated", "as it is")
    # Before the annotation is imported, only its `name` hints at a table or a column.
    if is_for_a_database or (element == "name" and not named and kind != "("):
        return Template("annotated", "snake_case")
    return None
