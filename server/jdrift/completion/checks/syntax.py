"""Text that is not Java, or not where it stands."""

import re

from jdrift.completion.checks.violation import Violation
from jdrift.java.insertion import InsertionReader, ParseResult
from jdrift.java.sites import Site, SiteKind

# U+FFFD stands for bytes that were decoded wrongly.
_CONTENT = (
    r"""(?:[^"\\\n\r\ufffd]|\\[btnfrs"'\\0-7]|\\u+(?!000[aAdD]|0022|005[cC])[0-9a-fA-F]{4})*+"""
)
# javac reads a Unicode escape even in a comment, and fails on one that is malformed.
_BREAKS_A_COMMENT = re.compile(r"\*/|\\u|[\n\r\ufffd]")
_STRING = re.compile(rf'{_CONTENT}"?')
_STRING_SO_FAR = re.compile(rf'{_CONTENT}(?:"|\\(?:u+[0-9a-fA-F]{{0,3}})?)?')


def violation(text: str, reading: ParseResult, reader: InsertionReader) -> Violation | None:
    """Where the code around it is broken already, it need only parse by itself."""
    alone = reading.alone
    is_broken = alone and (
        alone.error_bytes or (text.endswith((";", "}")) and not reader.in_file("").error_bytes)
    )
    return Violation(0) if is_broken else None


def violation_in_text(text: str, site: Site, may_go_on: bool) -> Violation | None:
    """A text may not leave its string or its comment, nor hold an escape that Java lacks."""
    if site.kind == SiteKind.COMMENT:
        return Violation(0) if _BREAKS_A_COMMENT.search(site.before[-1:] + text) else None
    pattern = _STRING_SO_FAR if may_go_on else _STRING
    return None if pattern.fullmatch(site.typed_string + text) else Violation(0)
