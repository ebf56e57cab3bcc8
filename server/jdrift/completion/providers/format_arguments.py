"""Proposes the arguments of a message's placeholders, as `, owner` after `"No owner {}"`."""

import math
import re
from collections.abc import Iterator, Sequence

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.derived.options import RuleOption
from jdrift.completion.text.options import likeliest
from jdrift.completion.text.templates import name_parts
from jdrift.java.lexer import is_identifier, words
from jdrift.java.sites import Site

# SLF4J's, and those of `String.format`.
_PLACEHOLDER = re.compile(r"\{\}|%%|%[-#+0,(]*\d*(?:\.\d+)?[sSdfxXbc]")
_WORDS_BEFORE_A_PLACEHOLDER, _NEAREST_VARIABLES = 3, 12


def format_arguments(analysis: Analysis) -> Iterator[Candidate]:
    """The likeliest variable for each placeholder in turn, for as long as one is likely."""
    site = analysis.site
    leads, chosen, chances = placeholder_leads(site), list[str](), [1.0]
    for lead in leads:
        if not (best := likeliest(argument_options(site, lead, chosen))):
            break
        chosen.append(best[0][0].text)
        chances.append(chances[-1] * best[0][1])
    comma = ", " * (site.statement[-1:] != (",",)) or " " * site.before.endswith(",")
    for count, (chance, further) in enumerate(zip(chances[1:], [*chances[2:], 0], strict=False), 1):
        is_finished = count == len(leads) and site.rest_of_line[:1] == [")"]
        text = comma + ", ".join(chosen[:count])
        yield Candidate.by_rule("format_arguments", text, chance - further, (), is_finished)


def placeholder_leads(site: Site) -> list[str]:
    """The text in front of each placeholder, if the cursor follows a message that has some."""
    written = site.statement[:-1] if site.statement[-1:] == (",",) else site.statement
    is_an_argument = site.brackets and written[-2:-1] in (("(",), (",",))
    if not (is_an_argument and written[-1].startswith('"') and site.is_in_code):
        return []
    if site.rest_of_line[:1] not in ([], [")"]) or site.next_token == ",":
        return []
    return _PLACEHOLDER.split(written[-1].replace("%%", ""))[:-1]


def argument_options(site: Site, lead: str, chosen: Sequence[str]) -> list[RuleOption]:
    """The method's variables that were used last. The checks drop one that is out of scope."""
    code = words(site.enclosing_method()[0])
    variables = [
        word
        for previous, word, following in zip(code, code[1:], code[2:], strict=False)
        if is_identifier(word) and word[0].islower() and previous not in (".", "::")
        if following != "(" and word not in site.statement[:1]
    ]
    nearest = list(dict.fromkeys(variables[::-1]))[:_NEAREST_VARIABLES]
    said = name_parts(lead)[-_WORDS_BEFORE_A_PLACEHOLDER:]
    return [
        RuleOption(
            "format_arguments",
            name,
            {
                "is_named_last": bool(said) and said[-1] in name_parts(name),
                "share_named": len({*said} & {*name_parts(name)}) / max(1, len(name_parts(name))),
                "distance": math.log1p(rank),
                "uses": math.log(variables.count(name)),
                "is_passed_already": name in chosen,
                "is_in_the_statement": name in site.statement,
                "is_in_the_header": name in site.header,
                "is_caught": "catch" in site.header and name == site.header[-2],
                "is_a_receiver": f"{name}." in site.before[site.braces[-1].statement_start :],
            },
        )
        for rank, name in enumerate(nearest)
    ]
