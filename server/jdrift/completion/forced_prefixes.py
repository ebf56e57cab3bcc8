"""Beginnings that the code around the cursor asks for, and that a model cannot see."""

from collections import Counter

from jdrift.completion.analysis import Analysis
from jdrift.completion.habits import var_weight
from jdrift.index.view import View
from jdrift.java.lexer import is_name, words
from jdrift.java.resolve.assignment import is_target
from jdrift.java.types import BOXES, OBJECT
from jdrift.java.unassigned import unassigned_field, unassigned_locals
from jdrift.java.undeclared import type_mismatches_below

_MOST_PREFIXES = 3
_FIRST_WITH_VAR = 10
_LONGEST_TYPE = 14


def forced_prefixes_at(analysis: Analysis) -> list[str]:
    """The likeliest first: a declaration, or else an assignment, that the code around lacks."""
    site, reader = analysis.site, analysis.reader
    if analysis.undeclared:
        return _declarations(analysis)
    # A catch block is likelier to leave than to assign.
    headers = (site.before[one.statement_start : one.offset] for one in site.braces[-1:])
    if site.statement or all(words(header)[:1] == ["catch"] for header in headers):
        return []
    unassigned = [*unassigned_locals(reader), unassigned_field(reader.in_file(""))]
    return [f"{name} =" for name in unassigned if name][:_MOST_PREFIXES]


def _declarations(analysis: Analysis) -> list[str]:
    reader, (name, use) = analysis.reader, next(iter(analysis.undeclared.items()))
    expressions = reader.in_file("").types
    expected = expressions.inference.expected(use)
    types = [
        *_declared_elsewhere(analysis.view, name),
        *(str(one) for one in expected if one != OBJECT),
    ]
    if name[1:] and reader.classes.import_for(capitalised := name[0].upper() + name[1:]):
        types.append(capitalised)
    tried = list(dict.fromkeys(types))[: 2 * _MOST_PREFIXES]
    types = [
        one for one in tried if not type_mismatches_below(reader.in_file(f"{one} {name};"), {name})
    ]
    if (
        not types
        and reader.classes.target.java >= _FIRST_WITH_VAR
        and var_weight(analysis.view) > 1
    ):
        types = ["var"]
    # One that is assigned below may need no value.
    sign = "" if is_target(use, expressions.names.around(use)[0]) else " ="
    return [f"{type_} {name}{sign}" for type_ in types[:_MOST_PREFIXES]]


def _declared_elsewhere(view: View, name: str) -> list[str]:
    """The types that the project gives a variable of this name, the commonest first."""
    types: Counter[str] = Counter()
    ids, word = view.code.ids, view.lexicon.word
    for at in view.places_of(view.ids([name]))[::-1][:200].tolist():
        start, depth = at - 1, 0
        while at - start < _LONGEST_TYPE and start > 0:
            last = word(int(ids[start]))
            depth += (last in (">", "]")) - (last in ("<", "["))
            if not depth and last not in ("<", "["):
                break
            start -= 1
        first = word(int(ids[start]))
        is_a_type = is_name(first) and (first[0].isupper() or first in (*BOXES, "var"))
        if is_a_type and not depth and word(int(ids[at + 1])) in ("=", ";", ",", ")", ":"):
            types[view.lexicon.one_line(view.code, start, at)] += 1
    return [type_ for type_, _ in types.most_common()]
