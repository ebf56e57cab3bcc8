"""The least that has to follow half an expression or type, for it to parse as it is meant."""

import re

from jdrift.java.lexer import mask
from jdrift.java.sites import Site

_AFTER_A_KEYWORD = {"new": [" X()"], "var": [" x", " x : x", " x = x"], "yield": [" x"]}
_LAST_WORD = re.compile(r"(?<![\w$.])\w+$")
_CAPITALISED = re.compile(r"\b[A-Z][\w$]*$")
_ANNOTATION = re.compile(r"@[\w$.]+$")
_LABEL = re.compile(r"case\b")
_RESOURCE = re.compile(r"try\s*\((?:.*;)?\s*(?:final\s+)?[\w$.]+", re.DOTALL)
_CREATION = re.compile(r"\bnew\s+[\w$.]+(?:<[^()]*)?$")
_TYPE_ARGUMENTS = re.compile(r"\b[A-Z][\w$]*<[\w$\s.,?<>\[\]]*$")
_LONGEST = 400


def paddings(site: Site, text: str) -> list[str]:
    """The likeliest first. Brackets, an operand and the statement's end are left to `Repair`."""
    code = mask(site.before[site.start :] + text)[-_LONGEST:].replace("::", ".")
    last = found[0] if (found := _LAST_WORD.search(code)) else ""
    if last in _AFTER_A_KEYWORD:
        return _AFTER_A_KEYWORD[last]
    if last == "record" and not (site.is_in_code or site.brackets):
        return [" X() {}"]
    if _ANNOTATION.search(code):
        return ["", " X x"]
    arguments = found[0] if (found := _TYPE_ARGUMENTS.search(code)) else ""
    closers = ">" * (arguments.count("<") - arguments.count(">"))
    if _CREATION.search(code):
        return [f"{closers}()"]
    if closers:
        return [f"{closers} x"]
    if not _CAPITALISED.search(code) or _LABEL.match(code):
        return []
    # A class's name alone would be taken for a variable's.
    return [" x = x"] if _RESOURCE.fullmatch(code) else [".x", " x"]
