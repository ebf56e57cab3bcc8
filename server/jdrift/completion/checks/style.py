"""What a model may not write. Each rule says where a text first breaks it, if it does."""

import re
from collections.abc import Iterable
from dataclasses import replace

from jdrift.completion.checks.violation import Violation
from jdrift.java.import_lines import IMPORT
from jdrift.java.lexer import first_comment, mask
from jdrift.java.sites import Site

_SAME_MEMBER_THRICE = re.compile(r"(\.[\w$]+(?:\(\))?)(\1\1)(?![\w$])")
_EMPTY_BODY = re.compile(r"\)\s*\{\s*\}")
_CONSTRUCTOR = re.compile(r"\s*(?:@\w+\s+)*(?:(?:public|protected|private)\s+)?([A-Z][\w$]*)\(")
_CLASS = re.compile(r"\b(?:class|record)\s+([\w$]+)")
_STUB = re.compile(
    r"\{\s*(?:return\s+|throw\s+new\s+(?=Unsup))((?:null|0L?|false|\"\")\s*;|UnsupportedOperation)"
)


def violation(text: str, site: Site, controls: Iterable[str]) -> Violation | None:
    offsets = (
        _skipped_line(text, site),
        first_comment(text),
        _control_token(text, controls),
        _loop(text),
        _repeated_import(text, site),
        _stub(text, site),
        foreign_constructor(text, site),
    )
    return min((Violation(offset) for offset in offsets if offset is not None), default=None)


def _skipped_line(text: str, site: Site) -> int | None:
    """After an indent or a space, the user wants code here and not further down."""
    at_a_gap = not site.line_before.strip() or (site.statement and site.before[-1] in " \t")
    return 0 if at_a_gap and text.lstrip(" \t").startswith("\n") else None


def _control_token(text: str, controls: Iterable[str]) -> int | None:
    return min((text.index(token) for token in controls if token in text), default=None)


def _repeated_import(text: str, site: Site) -> int | None:
    begun = site.line_before
    found = IMPORT.search(begun + text) if not site.braces else None
    if found and found.groups("") in IMPORT.findall(mask(site.before + site.after)):
        return max(0, found.start(2) + found[2].rfind(".") + 1 - len(begun))
    return None


def _stub(text: str, site: Site) -> int | None:
    """A body that is empty, or only gives some value. Once the user begins one, it is meant."""
    code = mask(text)
    if empty := _EMPTY_BODY.search(site.before[-1:] + code):
        return max(0, empty.end() - len(site.before[-1:]) - 1)
    brace = site.braces[-1].offset if site.braces else len(site.before)
    is_a_methods = site.is_in_code and not replace(site, braces=site.braces[:-1]).is_in_code
    typed = mask(site.before[brace:]) if is_a_methods else ""
    stub = _STUB.search(typed + code) if is_a_methods or not site.is_in_code else None
    is_the_models = stub and stub.start(1) >= len(typed) and (stub.start() == 0 or not typed)
    return stub.start(1) - len(typed) if stub and is_the_models else None


def foreign_constructor(text: str, site: Site) -> int | None:
    """A constructor with another class's name, which parses but does not compile."""
    typed = site.before[site.start :]
    if site.is_in_code or not (site.braces and (found := _CONSTRUCTOR.match(typed + text))):
        return None
    owner = _CLASS.search(
        mask(site.before[site.braces[-1].statement_start : site.braces[-1].offset])
    )
    is_foreign = owner and owner[1] != found[1] and found.end() > len(typed)
    return max(0, found.start(1) - len(typed)) if is_foreign else None


def _loop(text: str) -> int | None:
    """As in `node.next().next().next()`, which a small model would write without end."""
    loop = _SAME_MEMBER_THRICE.search(mask(text))
    return loop.start(2) if loop else None
