"""The next line of a run of like lines: the one above, for the next field, parameter or constant."""

import re

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import Derived, Option, continuing, weighed
from jdrift.completion.derived.surroundings import around_the_statement
from jdrift.java.diagnostics import doubts_in, errors_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.lexer import KEYWORDS, is_name, tokens, words
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.resolve.switches import selector_of
from jdrift.java.syntax import field_text, parts

_PREFIX = re.compile(r"(?:get|set|with|is)(?=[A-Z])|")


def run(analysis: Analysis) -> list[Derived]:
    site = analysis.site
    *above, indent = site.before[max(0, site.start - 1000) : site.start].split("\n")[-4:]
    if len(site.braces) < 2 or len(above) < 2 or indent.strip() or not above[-1].endswith(";"):
        return []
    if _shape(above[-1]) != _shape(above[-2]):
        return []
    return weighed(
        continuing(site.before[site.start :], around_the_statement(_next_lines, analysis))
    )


def _shape(line: str) -> list[str]:
    return [
        "" if one not in KEYWORDS and (is_name(one) or one[0] == '"') else one
        for one in words(line)
    ]


def _next_lines(reader: InsertionReader, analysis: Analysis) -> list[Option]:
    *_, third, earlier, last, indent = ["", *reader.site.before[-1000:].split("\n")]
    third, earlier, last = third.strip(), earlier.strip(), last.strip()
    insertion = reader.in_file("", 1)
    start = insertion.start - len(f"{last}\n{indent}".encode())
    found: dict[str, Option] = {}
    for old, new in zip(tokens(earlier), tokens(last), strict=False):
        if (
            old.text == new.text
            or not is_name(new.text)
            or _renamed(earlier, old.text, new.text) != last
        ):
            continue
        at = start + len(last[: new.start].encode())
        node = insertion.tree.root_node.descendant_for_byte_range(at, at + 1)
        family = _family(node, insertion.types) if node and node.type == "identifier" else []
        if new.text not in family:
            continue
        index, block = (
            family.index(new.text),
            reader.site.before[reader.site.braces[-1].offset :] + reader.site.after[:1000],
        )
        lines = (_renamed(last, new.text, one) for one in family[index + 1 :])
        if (line := next((one for one in lines if one not in block), None)) and line not in found:
            facts = {
                "is_in_order": family[index - 1] == old.text,
                "is_third": _shape(third) == _shape(last),
            }
            written = reader.in_file(line, 1)
            if not (written.damage or errors_in(written) or doubts_in(written)):
                found[line] = Option("run.line", line, facts)
    return list(found.values())


def _family(name: Node, types: Expressions) -> list[str]:
    """It and its like, in the order of their declarations."""
    parent, *around = types.names.around(name)
    if parent.type == "switch_label":
        selector = class_of(selector_of(around[2], types))
        return list(selector.field_names) if selector else []
    is_selected = name in (parent.child_by_field_name("name"), parent.child_by_field_name("field"))
    meant = (
        types.use(parent)
        if is_selected and parent.type in ("method_invocation", "field_access")
        else types.variable(name)
    )
    if isinstance(meant, Node):
        declared = meant.parent and meant.parent.parent
        return (
            [field_text(one, "name") for one in parts(declared)]
            if declared and declared.type == "formal_parameters"
            else []
        )
    if not (meant and meant.named):
        return []
    member, owner = meant.named[0].member, meant.named[0].owner.declaration
    if member.parameters is None:
        return [
            one for one in owner.field_names if owner.fields(one)[0].is_static == member.is_static
        ]
    return [one for one in owner.method_names if _prefix(one) == _prefix(member.name)]


def _prefix(name: str) -> str:
    return found[0].replace("is", "get") if (found := _PREFIX.match(name)) else ""


def _renamed(line: str, old: str, new: str) -> str:
    """In each of its spellings: `firstName`, `getFirstName` and `FIRST_NAME`."""
    spellings = dict(zip(_spellings(old), _spellings(new), strict=True))
    lower, capitalised, upper = map(re.escape, _spellings(old))
    pattern = rf"\b{lower}\b|(?:(?<=[a-z])|\b){capitalised}\b|(?<![A-Z]){upper}\b"
    return re.sub(pattern, lambda found: spellings[found[0]], line)


def _spellings(name: str) -> tuple[str, str, str]:
    stem = re.sub(r"^(?:get|set|with|is)(?=[A-Z])", "", name)
    stem = stem.title().replace("_", "") if stem.isupper() else stem[:1].upper() + stem[1:]
    upper = name if name.isupper() else re.sub(r"\B(?=[A-Z])", "_", stem).upper()
    return stem[:1].lower() + stem[1:], stem, upper
