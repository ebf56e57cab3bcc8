"""The next of a run of like lines: the one above, for the next field, parameter or constant."""

import re

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.surroundings import around_the_statement, node_at
from jdrift.java.diagnostics import errors_in, warnings_in
from jdrift.java.insertion import InsertionReader
from jdrift.java.lexer import KEYWORDS, is_name, tokens, words
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.resolve.switches import selector_of
from jdrift.java.syntax import field_text, parts

_PREFIX = re.compile(r"^(?:get|set|with|is)(?=[A-Z])")
_NEARBY = 1000


def run(analysis: Analysis) -> list[RuleOption]:
    site = analysis.site
    *_, earlier, last, indent = f"\n\n{site.before[: site.start][-_NEARBY:]}".split("\n")
    is_a_run = last.endswith(";") and not indent.strip() and _shape(earlier) == _shape(last)
    if len(site.braces) < 2 or not is_a_run:
        return []
    return continuing(site.before[site.start :], around_the_statement(_lines, analysis))


def _shape(line: str) -> list[str]:
    return [one for one in words(line) if one in KEYWORDS or not (is_name(one) or one[0] == '"')]


def _lines(reader: InsertionReader, analysis: Analysis) -> list[RuleOption]:
    site = reader.site
    *_, third, earlier, last, indent = f"\n\n\n{site.before[-_NEARBY:]}".split("\n")
    start, facts = site.start - len(f"{last}\n{indent}"), {"is_long": _shape(third) == _shape(last)}
    block = site.before[site.braces[-1].offset :] + site.after[:_NEARBY].partition("}")[0]
    for old, new in zip(words(earlier), tokens(last), strict=False):
        if old == new.text or not is_name(old) or _renamed(earlier, old, new.text) != last:
            continue
        node = node_at(reader, start + new.start)
        is_a_name = node and node.type == "identifier"
        family = _family(node, reader.in_file("", 1).types) if node and is_a_name else []
        later = family[family.index(new.text) + 1 :] if new.text in family else []
        lines = (_renamed(last, new.text, one).strip() for one in later)
        if line := next((one for one in lines if one not in block), None):
            written = reader.in_file(line, 1)
            if not (written.error_bytes or errors_in(written) or warnings_in(written)):
                return [RuleOption("run.line", line, facts)]
    return []


def _family(name: Node, types: Expressions) -> list[str]:
    """It and its like, in the order of their declarations."""
    parent, *around = types.names.around(name)
    if parent.type == "switch_label":
        selector = class_of(selector_of(around[2], types))
        return list(selector.field_names) if selector else []
    is_selected = name in (parent.child_by_field_name("name"), parent.child_by_field_name("field"))
    is_member = is_selected and parent.type in ("method_invocation", "field_access")
    meant = types.use(parent) if is_member else types.variable(name)
    if isinstance(meant, Node):
        holder = types.names.around(meant)[1]
        return [field_text(o, "name") for o in parts(holder) if o.type == "formal_parameter"]
    if not (meant and meant.named):
        return []
    member, owner = meant.named[0].member, meant.named[0].owner.declaration
    if member.parameters is None:
        return [n for n in owner.field_names if owner.fields(n)[0].is_static == member.is_static]
    return [n for n in owner.method_names if _PREFIX.findall(n) == _PREFIX.findall(member.name)]


def _renamed(line: str, old: str, new: str) -> str:
    """In each of its spellings: `firstName`, `getFirstName` and `FIRST_NAME`."""
    spellings = dict(zip(_spellings(old), _spellings(new), strict=True))
    lower, capitalised, upper = map(re.escape, _spellings(old))
    pattern = rf"\b{lower}\b|(?:(?<=[a-z])|\b){capitalised}\b|(?<![A-Z]){upper}\b"
    return re.sub(pattern, lambda found: spellings[found[0]], line)


def _spellings(name: str) -> tuple[str, str, str]:
    stem = _PREFIX.sub("", name)
    stem = stem.title().replace("_", "") if stem.isupper() else stem[:1].upper() + stem[1:]
    upper = name if name.isupper() else re.sub(r"\B(?=[A-Z])", "_", stem).upper()
    return stem[:1].lower() + stem[1:], stem, upper
