"""Finds keys and passwords in Java, with the patterns and word lists of detect-secrets."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from jdrift.java.lexer import comments_and_literals, is_comment

Offsets = tuple[int, int]
"""The start and the end of a literal or a comment."""

# How far from a literal a name may stand and still say what the literal is.
_REACH = 120
# How far below its method's name a returned literal may stand.
_METHOD_REACH = 600
# How much of an earlier literal is kept for that: its end may be a name, as a property's is.
_NAME = 40
# Some of the scanner's patterns are quadratic, so a long text is read in overlapping pieces.
_PIECE, _OVERLAP = 600, 200
_RUN = re.compile(r"[\w+/=-]{16,}", re.ASCII)
_HEXADECIMAL = re.compile(r"(?=\d*+[a-fA-F])[0-9a-fA-F]{20,}")
# Bits a character, as the scanner's defaults have them.
_BASE64_ENTROPY, _HEX_ENTROPY = 4.5, 3.0
_OPAQUE = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])[\w+/=.~-]{10,}")
_LETTERS_AND_DIGITS = re.compile(r"(?<!\w)(?=\w*\d)(?=\w*[A-Za-z])\w{6}")
_VAGUE_WORDS = ("token", "key")
_WITHIN_TEXT = re.compile(
    r"(?:Basic|Bearer|[Tt]oken) (?=\S*[\d=])[\w+/=.-]{12}"
    r"|://:[^\s@/$%{]{3,}@"  # a URL with no user, as Redis has them
    r"|jdbc:oracle:\w+:\w+/[^\s@$%{]{3,}@"
    r"|(?i:identified by) '[^'$%{?\"]{3}"
)
_PLACEHOLDER = re.compile(r"[$#]\{(?:(?P<name>[\w.-]+):(?P<default>[^$#{}]*)\})?")
# Between two literals of one value: a sum, or the arms of a condition.
_JOINERS = ("+", ":")
_ARRAY = re.compile(r"[=\]]\s*\{")
_END_OF_STATEMENT = re.compile(r".*(?:[;}]|(?<![=\]\s])\s*\{)", re.DOTALL)
_RETURN = re.compile(r"\breturn\b")
_METHOD = re.compile(
    r"(?<=[\w>\]])(?<!\bnew)\s+(?!if\b|for\b|while\b|switch\b|try\b)([\w$]++)\s*"
    r"\((?:[^(){};]|\([^()]*\))*+\)\s*(?:throws[\w\s.,]+)?\{"
)
# An annotation that gives a value to the variable after it.
_DEFAULT = re.compile(r"(?:[dD]efault\w*\s*[=(]|@Value\()\s*$")
_WRAPPERS = (
    r'(?:new String\(|[\w.()]+\.(?:of|valueOf|encode)\(|\{|\(\)\s*->|[^?,"]*\?'
    r"|[^;=]*(?:\.orElse\(|(?:getOrDefault|getProperty|requireNonNullElse)\([^,]*,))?"
)
# What may stand between a literal and the cursor while the name is still to come.
_ON_TO_EQUALS = re.compile(r"\.(?:e|eq|equ|equa|equal|equals\w*(?:\([\w.]*)?)?")
_IN_A_CONDITION = re.compile(r"(?:\b(?:if|while|assert\w+)\s*\(|\breturn|->|[!=&|])[\s(]*$")
_ON_TO_A_VARIABLE = re.compile(r"[^()]*(?:\)[\s@\w<>\[\].]*)?")
_LAST_WORD_IN_QUOTES = re.compile(r'("[^"\s]+")([^"]*)\Z')
_COMMENT_MARK = re.compile(r"//|/\*|\*/")
_END_IN_A_PASSWORD = (
    r"getConnection|Authentication(?:Token)?|basicAuth|Credentials?(?:\.\w+)?"
    r"|signWith|(?:key|trust)Store\.load"
)
_TAKE_A_KEY = r"bearerAuth|HMAC\d+"


def credentials_in(text: str, in_comments: bool = True) -> Iterator[Offsets]:
    """The literals and comments that hold a credential, in order."""
    switched_off = _in_switched_off_code(text) if in_comments else []
    statement, follows_one, end = "", False, 0
    for found in comments_and_literals(text):
        code = text[max(end, found.start() - _REACH) : found.start()]
        start, end = found.span()
        statement = _continued(statement, code)
        if is_comment(found[0]):
            is_secret = in_comments and (
                bisect_left(switched_off, start) < bisect_left(switched_off, end)
                or looks_like_a_key(found[0])
            )
        else:
            value, after = found[0].strip('"'), text[end : end + _REACH]
            is_secret = follows_one = found[0][0] == '"' and (
                (follows_one and _goes_on(statement, code))
                or _is_credential(value, _as_assignment(statement, text, start), after)
            )
            statement += f'"{value[-_NAME:]}"'
        if is_secret:
            yield start, end


def unnamed_literal(text: str, cursor: int) -> Offsets | None:
    """A word in quotes that the next keys may show to be a password, as in `"…".equals(▮`."""
    if not (found := _LAST_WORD_IN_QUOTES.search(text, max(0, cursor - 2 * _REACH), cursor)):
        return None
    before, since = text[max(0, found.start() - _REACH) : found.start()], found[2]
    if _DEFAULT.search(before):
        is_unnamed = _ON_TO_A_VARIABLE.fullmatch(since)
    else:
        is_unnamed = _ON_TO_EQUALS.fullmatch(since) if since else _IN_A_CONDITION.search(before)
    return found.span(1) if is_unnamed else None


def without_credentials(text: str, in_comments: bool = True) -> str:
    return emptied(text, credentials_in(text, in_comments))


def emptied(text: str, credentials: Iterable[Offsets]) -> str:
    """Empties each of these literals, and drops each of these comments. They may overlap."""
    pieces, done = [], 0
    for start, end in credentials:
        if start >= done:
            pieces += [text[done:start], '""' if text[start] == '"' else " "]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def holds_credential(text: str) -> bool:
    return any(credentials_in(text))


def tells_a_credential(prose: str) -> bool:
    """As "the password is swordfish9" does. It is too loose to remove text by."""
    named = (one for one in _scanner().word.finditer(prose) if one[0].lower() not in _VAGUE_WORDS)
    return any(_LETTERS_AND_DIGITS.search(prose, one.end()) for one in islice(named, 1))


def _as_assignment(statement: str, text: str, at: int) -> str:
    """A method's name says what it returns, so `return` reads as `getPassword =`."""
    if not (returned := _RETURN.search(statement)):
        return statement
    above = text[max(0, at - _METHOD_REACH) : at]
    names = _METHOD.findall(above) if _scanner().hint.search(above.casefold()) else []
    return f"{names[-1]} ={statement[returned.end() :]}" if names else statement


def _continued(statement: str, code: str) -> str:
    """Without comments. A `;` within a literal, as in a JDBC URL, ends nothing."""
    ended = _END_OF_STATEMENT.match(code)
    return (code[ended.end() :] if ended else statement + code)[-_REACH:]


def _goes_on(statement: str, code: str) -> bool:
    return code.strip() in _JOINERS or (code.strip() == "," and bool(_ARRAY.search(statement)))


def _in_switched_off_code(text: str) -> list[int]:
    """Where credentials start once the comments are read as code, among the code around them."""
    comments = [one for one in comments_and_literals(text) if is_comment(one[0])]
    if not any('"' in one[0] for one in comments):
        return []
    pieces, done = [], 0
    for one in comments:
        pieces += [text[done : one.start()], _COMMENT_MARK.sub("  ", one[0])]
        done = one.end()
    return [start for start, _ in credentials_in("".join(pieces) + text[done:], False)]


def _is_credential(value: str, before: str, after: str) -> bool:
    if placeholder := _PLACEHOLDER.match(value):
        default, name = placeholder["default"] or "", placeholder["name"]
        return _is_credential(default, f"{name} =", "") or looks_like_a_key(value)
    if len(value) < 3 and not value.isalnum():
        return False
    scanner = _scanner()
    has_a_word = scanner.hint.search(before.casefold())
    named = (
        (has_a_word and scanner.name_before.search(before))
        or scanner.name_after.match(after)
        or (_DEFAULT.search(before) and scanner.annotated_name.match(after))
    )
    if named:
        # Lexers have tokens, and maps keys. `keyStorePassword` says more.
        is_vague = all(word.lower() in _VAGUE_WORDS for word in scanner.word.findall(named[0]))
        if not is_vague or _OPAQUE.fullmatch(value[:_PIECE]):
            return True
    is_last = after.removeprefix(".toCharArray()").lstrip().startswith(")")
    return bool(is_last and scanner.login.search(before)) or looks_like_a_key(value)


def looks_like_a_key(text: str) -> bool:
    """By itself, whatever it is called."""
    scanner = _scanner()
    for start in range(0, max(1, len(text) - _OVERLAP), _PIECE - _OVERLAP):
        piece = text[start : start + _PIECE]
        runs = _RUN.findall(piece)
        may_be_a_key = runs or "://" in piece
        if (
            _WITHIN_TEXT.search(piece)
            or (scanner.hint.search(piece.casefold()) and scanner.setting.search(piece))
            or (may_be_a_key and any(format.search(piece) for format in scanner.formats))
            or any(map(scanner.is_random, runs))
        ):
            return True
    return False


@dataclass(frozen=True)
class _Patterns:
    formats: list[re.Pattern[str]]
    """Of providers' keys."""
    entropy: Callable[[str], float]
    word: re.Pattern[str]
    hint: re.Pattern[str]
    """In lower case, and many times faster. `name_before` matches only where this does."""
    name_before: re.Pattern[str]
    name_after: re.Pattern[str]
    annotated_name: re.Pattern[str]
    """The rest of an annotation, and the variable that it stands before."""
    login: re.Pattern[str]
    """A call whose last argument is a password."""
    setting: re.Pattern[str]
    """A name with its value, within a URL, JSON, YAML, XML, properties or a command line."""

    def is_random(self, run: str) -> bool:
        is_hex = any(self.entropy(part) > _HEX_ENTROPY for part in _HEXADECIMAL.findall(run))
        return is_hex or self.entropy(run) > _BASE64_ENTROPY


@cache
def _scanner() -> _Patterns:
    """Only its patterns are used. Its verification, which calls providers, never runs."""
    # Importing it takes a tenth of a second.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
    from detect_secrets.plugins.keyword import DENYLIST

    kinds = get_mapping_from_secret_type_to_class().values()
    detectors = [kind() for kind in kinds if issubclass(kind, RegexBasedDetector)]
    words = "|".join((*DENYLIST, "passphrase", "credential", "access_?key"))
    word = rf"(?:{words}|\bpass\b|\bpw\b|(?<!contains)key)(?-i:(?![a-z]{{2}}))"
    name = rf"{word}\w*+"
    # Any other call, such as `requireNonNull(password, "…")`, takes a message there.
    setter = r"(?P<setter>(?:put|set\w*|with\w*)\([\w.]*?)?"
    link = r'\s*[=!]?=|\(\)\s*default|(?:\(\))?\.equals\w*\(|\(|"\s*,|(?(setter)\s*,|(?!))'
    arguments = r"(?:[^()]|\([^()]*\))*"
    value = r"""[^\s"'$%{?&\\<:*]"""
    # Prose such as "Bad password: too short" goes on after the word, and a setting does not.
    ends = r"""(?:[^\s\d]*\d|[^\s,;]*?(?:[,;"'}]|\\n|[ \t]*(?:[\r\n]|$|\*/)|\s+[\w.-]+[:=]))"""
    settings = (
        rf"""(?:{words})(?:=(?:\\?["'])?|\\?["']\s*:\s*\\?["'])[^\s"'$%{{?&\\]{{3}}""",
        rf"""(?:{words})(?<!token):[ \t]*(?:\\?["'])?{value}{ends}""",
        rf"""(?:^|\n|\\n)[ \t/*]*[\w.-]*(?:{words})[ \t]+=[ \t]*{value}+[ \t]*(?:[\r\n]|\\n|$)""",
        rf"(?:{words})>{value}+</",
        rf"(?:{words}):\$\{{[\w.-]+:[^$}}]",
        rf"--[\w-]*(?:{words}) (?!-){value}",
    )

    def pattern(text: str) -> re.Pattern[str]:
        return re.compile(text, re.IGNORECASE)

    return _Patterns(
        [format for detector in detectors for format in detector.denylist],
        Base64HighEntropyString().calculate_shannon_entropy,
        word=pattern(word),
        hint=re.compile(f"{words}|pass|pw|key"),
        name_before=pattern(rf"{setter}{name}(?:{link})\s*{_WRAPPERS}\s*$"),
        name_after=pattern(rf"\.equals\w*\([\w.]*?{name}"),
        annotated_name=pattern(rf"[^()]*\)(?:\s|@\w+|[\w<>\[\].])*?{name}\s*[,;)=]"),
        login=pattern(rf"(?:(?:{_END_IN_A_PASSWORD})\({arguments},|(?:{_TAKE_A_KEY})\()\s*$"),
        setting=pattern("|".join(settings)),
    )
