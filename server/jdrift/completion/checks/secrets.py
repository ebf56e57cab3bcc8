"""Credentials, which a model may have learnt from someone else's code, or read in this file."""

from jdrift.completion.analysis import Analysis
from jdrift.completion.checks.violation import Violation
from jdrift.java.credentials import credentials_in, looks_like_a_key, tells_a_credential
from jdrift.java.lexer import comments_and_literals
from jdrift.java.sites import Site, SiteKind

# The code this near to a string is enough to say whether the string is a password.
_CHARACTERS_BEFORE, _CHARACTERS_AFTER = 600, 200


def violation(text: str, analysis: Analysis) -> Violation | None:
    for one in comments_and_literals(text):
        is_a_string = one[0].startswith('"')
        if looks_like_a_key(one[0]) or (
            is_a_string and analysis.secrets.are_revealed_by(one[0].strip('"'))
        ):
            return Violation(*one.span())
    return None


def violation_in_text(text: str, analysis: Analysis) -> Violation | None:
    """The text is judged with what the user has typed, since half a key matches no pattern."""
    site = analysis.site
    if site.kind == SiteKind.COMMENT:
        whole = site.line_before + text
        is_secret = looks_like_a_key(whole) or tells_a_credential(whole)
    else:
        whole = site.typed_string + text.removesuffix(site.missing_quote)
        # The scanner passes over a very short value, which may still begin a password.
        is_secret = _is_a_credential_here(whole.ljust(3, "x"), site)
    is_secret = is_secret or any(map(analysis.secrets.are_revealed_by, (whole, text)))
    return Violation(0) if is_secret else None


def _is_a_credential_here(value: str, site: Site) -> bool:
    """As any value is in `setPassword("▮")`."""
    quote = len(site.before) - len(site.typed_string) - 1
    line_start = site.before.find("\n", max(0, quote - _CHARACTERS_BEFORE), site.tail_start) + 1
    nearby = site.before[line_start or site.tail_start : quote]
    # Lines from the middle of a comment or a text block could hide the statement from the lexer.
    for before in dict.fromkeys([nearby, site.before[site.tail_start : quote]]):
        code = f'{before}"{value}"{site.code_after[:_CHARACTERS_AFTER]}'
        if any(start == len(before) for start, _ in credentials_in(code, in_comments=False)):
            return True
    return False
