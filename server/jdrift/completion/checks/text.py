"""The checks in a string or in a comment: level, syntax and secrets. No text there has a type."""

from dataclasses import replace

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.checks import secrets, syntax
from jdrift.completion.checks.violation import Violation
from jdrift.completion.search import Extent
from jdrift.java.sites import SiteKind

_FIRST_WITH_A_SPACE_ESCAPE = 15
# Models have read Eclipse's placeholder so often that they take it for the likeliest comment.
_PLACEHOLDER = "TODO Auto"


def check_text(candidate: Candidate, analysis: Analysis) -> Candidate | None:
    """Returns the candidate with its sound prefixes, or None."""
    text = candidate.text
    if not text:
        return candidate
    if text.isspace() or text_violation(text, analysis, Extent.FINISHED):
        return None
    sound = (one for one in candidate.prefixes if not analysis.secrets.are_revealed_by(one.text))
    return replace(candidate, prefixes=tuple(sound))


def text_violation(text: str, analysis: Analysis, extent: Extent) -> Violation | None:
    if not text:
        return None
    return (
        syntax.violation_in_text(text, analysis.site, may_go_on=extent is Extent.PART_WAY)
        or _too_new(text, analysis)
        or _placeholder(text, analysis)
        or (None if extent is Extent.PART_WAY else secrets.violation_in_text(text, analysis))
    )


def _placeholder(text: str, analysis: Analysis) -> Violation | None:
    typed = analysis.site.line_before
    return Violation(0) if _PLACEHOLDER in typed + text and _PLACEHOLDER not in typed else None


def _too_new(text: str, analysis: Analysis) -> Violation | None:
    if analysis.site.kind != SiteKind.STRING:
        return None
    is_old = analysis.target and analysis.target.java < _FIRST_WITH_A_SPACE_ESCAPE
    escapes = (analysis.site.typed_string + text).replace("\\\\", "")
    return Violation(0) if is_old and "\\s" in escapes else None
