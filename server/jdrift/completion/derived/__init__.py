"""What the code around the cursor determines, so that no model has to guess it."""

from jdrift.completion.analysis import Analysis
from jdrift.completion.boundary import is_finished
from jdrift.completion.derived.arguments import arguments
from jdrift.completion.derived.cases import case
from jdrift.completion.derived.file_header import file_header
from jdrift.completion.derived.matching import up_to_what_follows
from jdrift.completion.derived.members import member
from jdrift.completion.derived.names import likely_names
from jdrift.completion.derived.options import Derived, Rule, RuleOption, weighed
from jdrift.completion.derived.runs import run
from jdrift.completion.derived.type_arguments import type_arguments
from jdrift.completion.filters.closing_brace import with_closing_line
from jdrift.java.lexer import words
from jdrift.java.sites import Site, SiteKind

__all__ = ["Derived", "Rule", "choices_at", "derive"]

_MOST, _LEAST_PROBABILITY = 8, 0.01


def derive(analysis: Analysis) -> list[Derived]:
    """The likeliest first."""
    found = _likeliest(choices_at(analysis), analysis.site)
    return found + likely_names(analysis, 1 - sum(one.probability for one in found))


def choices_at(analysis: Analysis) -> list[list[RuleOption]]:
    """Each rule's options."""
    rules = (member, run, case, arguments) if analysis.site.braces else (file_header,)
    return list(filter(None, (rule(analysis) for rule in (type_arguments, *rules))))


def _likeliest(choices: list[list[RuleOption]], site: Site) -> list[Derived]:
    found, left = dict[str, Derived](), 1.0
    for proposed in map(weighed, choices):
        # Each rule divides what the ones before it leave.
        for one in proposed:
            if text := _in_place(one.text, site):
                same = found.get(text, one._replace(text=text, probability=0))
                found[text] = same._replace(probability=same.probability + left * one.probability)
        left *= 1 - sum(one.probability for one in proposed)
    ranked = sorted(found.values(), key=lambda one: -one.probability)[:_MOST]
    likeliest = [
        _with_own_imports(one, site) for one in ranked if one.probability >= _LEAST_PROBABILITY
    ]
    names = {one.text.partition("(")[0] for one in likeliest if "(" in one.text}
    return [
        one._replace(is_finished=one.text not in names and not _stops_short(one.text, site))
        for one in likeliest
    ]


def _stops_short(text: str, site: Site) -> bool:
    return site.is_in_code and bool(site.brackets) and not is_finished(site, text)


def _in_place(text: str, site: Site) -> str:
    """After an opening brace, on a line of its own."""
    text = up_to_what_follows(text, site)
    if not text.strip() or site.statement or not site.line_before.strip():
        return text.strip() and text
    if site.kind != SiteKind.BLOCK:
        return " " * site.before.endswith(":") + text if site.before.rstrip().endswith(":") else ""
    return with_closing_line(f"\n{site.indent}{text}", site)


def _with_own_imports(one: Derived, site: Site) -> Derived:
    names = words(site.before[site.start :] + one.text)
    return one._replace(
        imports=tuple(sorted({x for x in one.imports if x.rpartition(".")[2] in names}))
    )
