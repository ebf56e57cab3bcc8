"""A block below the cursor that has its body and its closing brace, but no header.

    ▮
        total += price;
    }

Only a line such as `for (int price : prices) {` mends that file, so only such lines are offered.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.checks.violation import Violation
from jdrift.completion.search import Extent, Judge, Result
from jdrift.java.lexer import mask, nesting, tokens, words
from jdrift.java.sites import Site

_WITH_A_CONDITION = frozenset({"if", "for", "while", "switch", "synchronized", "catch"})
_KEYWORDS = _WITH_A_CONDITION | {"else", "do", "try", "finally"}
_GOING_ON = (("else", "if"), ("try", "("))
_COUNTERS = ("int ", "long ")


def lacks_a_header(site: Site) -> bool:
    """Whether the lines below are indented as a body, and end in a brace that nothing opens."""
    if site.is_in_text or not site.is_in_code or site.after.partition("\n")[0].strip():
        return False
    if not _may_begin_a_header(_typed(site)):
        return False
    # After the brace of a lambda, an array or an anonymous class, its statement goes on.
    body = rf"[ \t]*\n(?:[ \t]*\n|{site.indent}[ \t]+\S.*\n)+{site.indent}\}}(?![ \t]*[;,.)])"
    if not re.match(body, site.after):
        return False
    code = mask(site.before + site.after)
    return code.count("}") > code.count("{")


def loop_prefixes(declarations: Iterable[str]) -> Iterator[str]:
    """A variable that the body lacks is probably the loop's: `int i =` gives `for (int i =`."""
    for declaration in declarations:
        variable = declaration.removesuffix(" =")
        if variable.startswith(_COUNTERS):
            yield f"for ({variable} ="
        yield f"for ({variable} :"


@dataclass(frozen=True)
class HeaderJudge:
    """Stops the search at the first word of any other statement, which saves its steps."""

    judge: Judge
    site: Site

    def violation(self, text: str, extent: Extent) -> Violation | None:
        if not _may_begin_a_header(_typed(self.site) + text):
            return Violation(0, next((one.end for one in tokens(text)), None))
        return self.judge.violation(text, extent)

    def scores(self, results: list[Result]) -> list[float]:
        return self.judge.scores(results)


def as_header(candidate: Candidate, analysis: Analysis) -> Candidate | None:
    """Ends the candidate with the block's opening brace. None if it holds no whole header."""
    if not candidate.is_finished:
        return candidate
    if (end := _end_of_header(analysis.site, candidate.text)) is None:
        return None
    header = candidate.text[:end]
    prefixes = tuple(one for one in candidate.prefixes if len(one.text) <= end)
    # The model may have gone on to a body without braces, which is not what is offered.
    is_cut = end < len(candidate.text) and prefixes and prefixes[-1].text == header
    evidence = prefixes[-1].evidence if is_cut else candidate.evidence
    declares_none = analysis.undeclared and analysis.undeclared.keys().isdisjoint(words(header))
    gap = " " * (not (analysis.site.before + header)[-1].isspace())
    return replace(
        candidate,
        text=f"{header}{gap}{{",
        evidence=evidence,
        warnings=int(bool(declares_none)),
        prefixes=prefixes,
    )


def _end_of_header(site: Site, text: str) -> int | None:
    """Where in the text the header ends that the user has begun, or that the text begins."""
    typed = _typed(site)
    written, depth = tokens(typed + text), 0
    if not written or written[0].text not in _KEYWORDS:
        return None
    for token, following in zip(written, [*(one.text for one in written[1:]), ""], strict=True):
        depth += nesting(token.text)
        goes_on = token.text in _WITH_A_CONDITION or (token.text, following) in _GOING_ON
        if not (depth or goes_on):
            is_whole = token.text == ")" or token.text in _KEYWORDS
            rest = (typed + text)[token.end : len(typed)]
            return max(0, token.end - len(typed)) if is_whole and not rest.strip() else None
    return None


def _may_begin_a_header(code: str) -> bool:
    """A last word may still grow, as `wh` does into `while`."""
    if not (written := tokens(code)):
        return True
    first = written[0]
    may_grow = first.end == len(code) and any(one.startswith(first.text) for one in _KEYWORDS)
    return may_grow or first.text in _KEYWORDS


def _typed(site: Site) -> str:
    return site.before[site.start :] if site.statement else ""
