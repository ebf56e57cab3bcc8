"""Beginnings that the code around the cursor asks for, and that a model cannot see."""

from collections import Counter

from jdrift.completion.analysis import Analysis
from jdrift.index.view import View
from jdrift.java.lexer import is_name
from jdrift.java.types import BOXES, OBJECT

_MOST_TYPES = 3
_LONGEST_TYPE = 14


def seeds_at(analysis: Analysis) -> list[str]:
    """The likeliest first: the declaration of a variable that is used below."""
    if not (undeclared := analysis.undeclared):
        return []
    name, use = next(iter(undeclared.items()))
    expected = analysis.reader.in_file("").types.inference.expected(use)
    types = [
        *_declared_elsewhere(analysis.view, name),
        *(str(one) for one in expected if one != OBJECT),
    ]
    if name[1:] and analysis.reader.classes.import_for(capitalised := name[0].upper() + name[1:]):
        types.append(capitalised)
    return [f"{type_} {name} =" for type_ in list(dict.fromkeys(types))[:_MOST_TYPES]]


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
