"""Groovy, Kotlin and Java text as a tree of tokens: brackets hold what is between them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jdrift.java.lexer import CLOSER_OF, CLOSERS
from jdrift.project.files import BrokenBuild

MAX_NESTING = 50
MAX_TOKENS = 200_000

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|\\\n|\A\#![^\n]*)
      | (?P<comment>/\*)
      | (?P<string>\"\"\"|'''|"|'|\$/)
      | (?P<number>\d[\d_]*(?:\.\d+)?\w*)
      | (?P<name>[\w$]+|`[^`\n]+`)
      | (?P<mark>==~|[=!]==|\.\.<?|\?[.:]|\*\.|::|->|<<|&&|\|\||\+\+|--|!!|=~|[-+*/=!<>]=|.)""",
    re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_ESCAPE = re.compile(r"\\([\s\S])")
_GROOVY_REFERENCE = re.compile(r"\$([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_KOTLIN_REFERENCE = re.compile(r"\$([^\W\d]\w*)")


@dataclass(frozen=True, slots=True)
class ScriptToken:
    kind: str
    """name, number, mark, string, text (a string's literal part), or an opening bracket."""
    text: str
    line: int
    starts_line: bool = False
    after_space: bool = False
    inside: tuple["ScriptToken", ...] = ()


def tokenize(path: Path, text: str) -> tuple[ScriptToken, ...]:
    return _Scanner(path, text).until(None, 0)


def is_kotlin(path: Path) -> bool:
    return path.suffix in (".kts", ".kt")


class _Scanner:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._kotlin = is_kotlin(path)
        self._groovy = not self._kotlin and path.suffix != ".java"
        self._at, self._line, self._count = 0, 1, 0

    def until(self, opener: str | None, depth: int) -> tuple[ScriptToken, ...]:
        first_line = self._line
        if depth > MAX_NESTING:
            raise self._broken(first_line, f"brackets are nested over {MAX_NESTING} deep")
        found: list[ScriptToken] = []
        last_line, last_end = first_line, self._at
        while match := _TOKEN.match(self._text, self._at):
            kind, text, line = match.lastgroup or "", match[0], self._line
            inside: tuple[ScriptToken, ...] = ()
            self._move_to(match.end())
            if kind == "comment":
                self._skip_comment()
            if kind in ("space", "comment"):
                last_line += text == "\\\n"
                continue
            if text in CLOSERS:
                if opener is None or text != CLOSER_OF[opener]:
                    closes = f"the {opener} of line {first_line}" if opener else "anything"
                    raise self._broken(line, f"{text} does not close {closes}")
                return tuple(found)
            if text in CLOSER_OF:
                kind, inside = text, self.until(text, depth + 1)
            elif kind == "string" or (text == "/" and self._groovy and _operand_is_due(found)):
                kind, inside = "string", self._string(text, depth)
            self._count_token()
            spaced = match.start() > last_end
            found.append(ScriptToken(kind, text.strip("`"), line, line > last_line, spaced, inside))
            last_line, last_end = self._line, self._at
        if opener:
            raise self._broken(first_line, f"{opener} is never closed")
        return tuple(found)

    def _skip_comment(self) -> None:
        depth = 1
        while depth:
            if self._kotlin:  # its comments nest
                mark = _COMMENT_MARK.search(self._text, self._at)
                start = mark.start() if mark else -1
            else:
                start = self._text.find("*/", self._at)
            if start < 0:
                raise self._broken(self._line, "a comment is never closed")
            depth += 1 if self._text[start] == "/" else -1
            self._move_to(start + 2)

    def _string(self, quote: str, depth: int) -> tuple[ScriptToken, ...]:
        text, line = self._text, self._line
        closer = "/$" if quote == "$/" else quote
        raw = "/" in quote or (self._kotlin and len(quote) == 3)
        interpolates = quote[0] == '"' and (self._groovy or self._kotlin)
        references = _KOTLIN_REFERENCE if self._kotlin else _GROOVY_REFERENCE
        literal = _literal_part(closer, raw, interpolates)
        parts: list[ScriptToken] = []
        while True:
            at = self._at
            if plain := literal.match(text, at):
                piece = plain[0].replace("\\/", "/") if quote == "/" else plain[0]
                piece = piece if raw else "".join(_ESCAPE.split(piece))
                parts.append(ScriptToken("text", piece, line))
                self._move_to(plain.end())
            elif text.startswith(closer, at):
                self._move_to(at + len(closer))
                return tuple(parts)
            elif interpolates and text.startswith("${", at):
                self._move_to(at + 2)
                parts.append(ScriptToken("(", "(", line, inside=self.until("{", depth + 1)))
            elif interpolates and (reference := references.match(text, at)):
                words = re.split(r"(\.)", reference[1])
                self._count_token(len(words))
                names = tuple(ScriptToken("mark" if w == "." else "name", w, line) for w in words)
                parts.append(ScriptToken("(", "(", line, inside=names))
                self._move_to(reference.end())
            else:
                raise self._broken(line, "a string is never closed")
            self._count_token()

    def _count_token(self, count: int = 1) -> None:
        self._count += count
        if self._count > MAX_TOKENS:
            raise self._broken(self._line, f"the script has over {MAX_TOKENS:,} tokens")

    def _move_to(self, offset: int) -> None:
        self._line += self._text.count("\n", self._at, offset)
        self._at = offset

    def _broken(self, line: int, problem: str) -> BrokenBuild:
        return BrokenBuild(f"{self._path}:{line}: {problem}")


@cache
def _literal_part(closer: str, raw: bool, interpolates: bool) -> re.Pattern[str]:
    """All of a string up to its end or its next reference, in one match however long it is."""
    escape = r"\\/|" if closer == "/" else "" if raw else r"\\[\s\S]|"
    stops = ['"""(?!")' if raw and closer == '"""' else re.escape(closer)]
    if closer in ("'", '"'):
        stops.append(r"\n")
    if interpolates:
        stops.append(r"\$(?:\{|[^\W\d])")
    return re.compile(rf"(?:{escape}(?!{'|'.join(stops)})[\s\S])++")


def _operand_is_due(before: list[ScriptToken]) -> bool:
    """Whether a slash here opens one of Groovy's /strings/ rather than divides."""
    if not before:
        return True
    last = before[-1]
    return last.text not in ("++", "--") if last.kind == "mark" else last.text in ("return", "case")
