"""Finds keys and passwords in Java, with the patterns and word lists of detect-secrets."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from jdrift.java.lexer import comments_and_literals, is_comment

# How far from a literal a name may stand and still say what the literal is.
_REACH = 120
# Some of the scanner's patterns are quadratic, so a long text is read in overlapping pieces.
_PIECE, _OVERLAP = 600, 200
_RUN = re.compile(r"[\w+/=-]{16,}", re.ASCII)
_HEXADECIMAL = re.compile(r"(?=\d*+[a-fA-F])[0-9a-fA-F]{20,}")
# Bits a character, as the scanner's defaults have them.
_BASE64_ENTROPY, _HEX_ENTROPY = 4.5, 3.0
_OPAQUE = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])[\w+/=.~-]{10,}")
_AUTHORIZATION = re.compile(r"(?:Basic|Bearer) (?=\S*[\d=])[\w+/=.-]{12}")
_WRAPPERS = r"(?:new String\(|\w+\.(?:of|valueOf)\()?"
_TAKE_A_PASSWORD = r"getConnection|Authentication(?:Token)?|basicAuth|Credentials?(?:\.\w+)?"


def without_credentials(text: str, in_comments: bool = True) -> str:
    """A literal that holds one is emptied, and a comment dropped."""
    pieces, done = [], 0
    for found in comments_and_literals(text):
        start, end = found.span()
        if is_comment(found[0]):
            is_secret = in_comments and _comment_holds_one(found[0])
        else:
            around = text[max(0, start - _REACH) : start], text[end : end + _REACH]
            is_secret = found[0][0] == '"' and _is_credential(found[0].strip('"'), *around)
        if is_secret:
            pieces += [text[done:start], " " if is_comment(found[0]) else '""']
            done = end
    return "".join(pieces) + text[done:]


def holds_credential(text: str) -> bool:
    return without_credentials(text) != text


def _comment_holds_one(comment: str) -> bool:
    """It may be prose, or code that is switched off."""
    code = comment[2:].replace("/*", "  ").replace("//", "  ")
    return looks_like_a_key(comment) or without_credentials(code, in_comments=False) != code


def _is_credential(value: str, before: str, after: str) -> bool:
    if len(value) < 3 or value.startswith(("${", "#{")):  # a placeholder
        return False
    scanner, line = _scanner(), before[max(before.rfind(mark) for mark in ";{}") + 1 :]
    named = scanner.name_before.search(line) or scanner.name_after.match(after)
    if named:
        # Recent have tokens, and maps keys.
        is_vague = named["word"].lower() in ("token", "key")
        if not is_vague or _OPAQUE.fullmatch(value[:_PIECE]):
            return True
    is_last = after.removeprefix(".toCharArray()").lstrip().startswith(")")
    return bool(is_last and scanner.login.search(line)) or looks_like_a_key(value)


def looks_like_a_key(text: str) -> bool:
    """By itself, whatever it is called."""
    scanner = _scanner()
    for start in range(0, max(1, len(text) - _OVERLAP), _PIECE - _OVERLAP):
        piece = text[start : start + _PIECE]
        runs = _RUN.findall(piece)
        may_be_a_key = runs or "://" in piece
        if (
            _AUTHORIZATION.search(piece)
            or (("=" in piece or ":" in piece) and scanner.setting.search(piece))
            or (may_be_a_key and any(format.search(piece) for format in scanner.formats))
            or any(map(scanner.is_random, runs))
        ):
            return True
    return False


@dataclass(frozen=True)
class _Scanner:
    formats: list[re.Pattern[str]]
    """Of providers' keys."""
    entropy: Callable[[str], float]
    name_before: re.Pattern[str]
    name_after: re.Pattern[str]
    login: re.Pattern[str]
    """A call whose last argument is a password."""
    setting: re.Pattern[str]
    """Within a URL or JSON."""

    def is_random(self, run: str) -> bool:
        is_hex = any(self.entropy(part) > _HEX_ENTROPY for part in _HEXADECIMAL.findall(run))
        return is_hex or self.entropy(run) > _BASE64_ENTROPY


@cache
def _scanner() -> _Scanner:
    """Only its patterns are used. Its verification, which calls providers, never runs."""
    # Importing it takes a tenth of a second.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
    from detect_secrets.plugins.keyword import DENYLIST

    kinds = get_mapping_from_secret_type_to_class().values()
    detectors = [kind() for kind in kinds if issubclass(kind, RegexBasedDetector)]
    words = "|".join((*DENYLIST, "passphrase", "credential", "access_?key"))
    name = rf"(?P<word>{words}|(?<!contains)key)(?-i:(?![a-z]{{2}}))\w*+"

    def pattern(text: str) -> re.Pattern[str]:
        return re.compile(text, re.IGNORECASE)

    return _Scanner(
        [format for detector in detectors for format in detector.denylist],
        Base64HighEntropyString().calculate_shannon_entropy,
        name_before=pattern(rf'{name}(?:\s*[=!]?=|(?:\(\))?\.equals\w*\(|\(|",)\s*{_WRAPPERS}$'),
        name_after=pattern(rf"\.equals\w*\([\w.]*?{name}"),
        login=pattern(rf"(?:{_TAKE_A_PASSWORD})\([^()]*,\s*$"),
        setting=pattern(rf"""(?:{words})(?:=|\\?["']\s*:\s*\\?["'])[^\s"'$%{{?&\\]{{3}}"""),
    )
