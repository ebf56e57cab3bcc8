"""The cases that a switch over an enum or a sealed type still lacks."""

import math
import re

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import RuleOption, continuing
from jdrift.completion.derived.precedents import Precedents
from jdrift.completion.derived.signature import code_of, name_for
from jdrift.completion.derived.surroundings import around_the_statement, opened_by_the_last_brace
from jdrift.java import flags
from jdrift.java.insertion import InsertionReader
from jdrift.java.lexer import words
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.resolve.switches import is_an_expression, labels_of, selector_of
from jdrift.java.syntax import text_of
from jdrift.java.types import Type, sure

_SWITCH = re.compile(r"\bswitch\s*\([^{;]*\)\s*$")
_ENDS_A_CASE = re.compile(r"(\b(break|return|throw|yield|continue)\b[^;]*;|^\{|\})\s*$")
_MOST_LABELS = 200


def case(analysis: Analysis) -> list[RuleOption]:
    site = analysis.site
    brace, typed = site.braces[-1], site.before[site.start :]
    is_in_a_switch = _SWITCH.search(site.before, brace.statement_start, brace.offset)
    if not (is_in_a_switch and "case".startswith(typed[:4])):
        return []
    return continuing(typed, around_the_statement(_labels, analysis))


def _labels(reader: InsertionReader, analysis: Analysis) -> list[RuleOption]:
    site, insertion, level = reader.site, reader.in_file("", 1), reader.classes.target.language
    block, types = opened_by_the_last_brace(reader), insertion.types
    switch = block and block.parent
    if not (switch and (selector := class_of(sure(selector_of(switch, types))))):
        return []
    if selector.flags & flags.ENUM:
        fields = (selector.fields(name)[0] for name in selector.field_names)
        cases = {
            one.name: RuleOption("case.label", one.name)
            for one in fields
            if one.flags & flags.ENUM and one.availability.includes(reader.classes.target)
        }
    else:
        subtypes = selector.permitted if level.java >= (17 if level.preview else 21) else ()
        cases = {one.simple_name: _pattern(one, switch, types) for one in subtypes if one}
    labels = labels_of(switch)
    # This switch's own marks decide, and then the nearest other's.
    marks = [text_of(one.parent.next_sibling) for one in labels if one.parent]
    places = Precedents(analysis.view, level.java, ()).places
    is_usual = is_an_expression(switch) or places("case _ ->")[-1:] >= places("case _ :")[-1:]
    mark = " ->" if ("->" in marks if marks else is_usual and level.java >= 14) else ":"
    used = {word: one for one in labels for word in words(text_of(one)) if word in cases}
    order, left = list(cases), [one for one in cases if one not in used]
    above = [order.index(name) for name, one in used.items() if one.start_byte < insertion.start]
    later = order[above[-1] + 1 :] if above else order
    following = [one for one in later if one not in used][:1]
    is_over = mark != ":" or _ENDS_A_CASE.search(code_of(site.before[site.braces[-1].offset :]))
    facts = {"rivals": math.log(len(left) or 1), "is_in_a_case": not is_over}
    return [
        cases[one].continued(f"case {cases[one].text}{mark}", **facts, is_next=one in following)
        for one in dict.fromkeys(following + left[:_MOST_LABELS])
    ]


def _pattern(type_: Type, switch: Node, types: Expressions) -> RuleOption:
    """A nested class is named through the one around it, unless it is in scope."""
    declaration, names = class_of(type_), types.names
    package = f"{declaration.package}." if declaration and declaration.package else ""
    is_in_scope = names.import_of(type_.simple_name, switch) == type_.name
    written = type_.simple_name if is_in_scope else type_.name.removeprefix(package)
    outermost = written.partition(".")[0]
    imports = () if names.import_of(outermost, switch) else (package + outermost,)
    wildcards = ", ".join("?" * len(declaration.type_parameters if declaration else ()))
    name = name_for(type_.simple_name, types.variables.in_scope(switch, names.around(switch)))
    text = f"{written}<{wildcards}>".removesuffix("<>")
    return RuleOption("case.label", f"{text} {name}", imports=imports)
