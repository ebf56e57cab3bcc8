"""The cases that a switch over an enum or a sealed type still lacks."""

import math
import re

from tree_sitter import Node

from jdrift.completion.analysis import Analysis
from jdrift.completion.derived.options import Derived, Option, continuing, weighed
from jdrift.completion.derived.precedents import Precedents
from jdrift.completion.derived.signature import name_for
from jdrift.completion.derived.surroundings import around_the_statement
from jdrift.java import flags
from jdrift.java.insertion import InsertionReader
from jdrift.java.lexer import mask, words
from jdrift.java.resolve.expressions import Expressions
from jdrift.java.resolve.hierarchy import class_of
from jdrift.java.resolve.switches import is_an_expression, labels_of, selector_of
from jdrift.java.syntax import text_of
from jdrift.java.types import Type, sure

_SWITCH = re.compile(r"\bswitch\s*\([^{;]*\)\s*$")
_LEAVES = re.compile(r"(\b(break|return|throw|yield|continue)\b[^;]*;|^\{|\})\s*$")


def case(analysis: Analysis) -> list[Derived]:
    site = analysis.site
    brace, typed = site.braces[-1], site.before[site.start :]
    if not "case".startswith(typed[:4]) or not _SWITCH.search(
        site.before, brace.statement_start, brace.offset
    ):
        return []
    return weighed(continuing(typed, around_the_statement(_labels, analysis)))


def _labels(reader: InsertionReader, analysis: Analysis) -> list[Option]:
    site, insertion, target = reader.site, reader.in_file("", 1), reader.classes.target.language
    at = len(site.before[: site.braces[-1].offset].encode())
    brace = insertion.tree.root_node.descendant_for_byte_range(at, at + 1)
    if not (brace and brace.parent and (switch := brace.parent.parent)):
        return []
    types = insertion.types
    if not (declaration := class_of(sure(selector_of(switch, types)))):
        return []
    above, labels = mask(site.before[site.braces[-1].offset :]), labels_of(switch)
    # Those of this switch decide, and then the nearest other's.
    marks = [text_of(one.parent.next_sibling) for one in labels if one.parent]
    places = Precedents(analysis.view, target.java, ()).places
    is_usual = is_an_expression(switch) or places("case _ ->")[-1:] >= places("case _ :")[-1:]
    has_arrows = "->" in marks if marks else is_usual and target.java >= 14
    if declaration.flags & flags.ENUM:
        constants = (
            one for one in declaration.field_names if declaration.fields(one)[0].flags & flags.ENUM
        )
        cases = {one: Option("case.label", one) for one in constants}
    elif target.java >= (17 if target.preview else 21):
        cases = {
            one.simple_name: _pattern(one, switch, types) for one in declaration.permitted if one
        }
    else:
        return []
    used = {word: one.start_byte for one in labels for word in words(text_of(one)) if word in cases}
    order = list(cases)
    previous = [order.index(one) for one in used if used[one] < insertion.start][-1:]
    left = [one for one in order if one not in used]
    following = [one for one in left if [order.index(one)] > previous][:1]
    facts = {
        "rivals": math.log(len(left) or 1),
        "is_in_a_case": not has_arrows and not _LEAVES.search(above),
    }
    return [
        cases[one].continued(
            f"case {cases[one].text}{' ->' if has_arrows else ':'}",
            **facts,
            is_next=one in following,
            has_previous=bool(previous) and one in following,
            is_pattern=" " in cases[one].text,
        )
        for one in left
    ]


def _pattern(type_: Type, switch: Node, types: Expressions) -> Option:
    """A nested class is named through the one around it, unless it is in scope."""
    declaration, names = class_of(type_), types.names
    package = f"{declaration.package}." if declaration and declaration.package else ""
    is_in_scope = names.import_of(type_.simple_name, switch) == type_.name
    written = type_.simple_name if is_in_scope else type_.name.removeprefix(package)
    outermost = written.partition(".")[0]
    imports = () if names.import_of(outermost, switch) else (package + outermost,)
    wildcards = ", ".join("?" * len(declaration.type_parameters if declaration else ()))
    taken = types.variables.in_scope(switch, names.around(switch))
    text = f"{written}<{wildcards}>".removesuffix("<>")
    return Option("case.label", f"{text} {name_for(type_.simple_name, taken)}", {}, imports)
