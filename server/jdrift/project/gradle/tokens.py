"""Groovy, Kotlin and Java text as a tree of tokens: brackets hold what is between them."""

import re
from dataclasses import dataclass
from pathlib import Path

from jdrift.java.lexer import CLOSER_OF, CLOSERS
from jdrift.project.files import BrokenBuild

MAX_NESTING = 50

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
_PLAIN_TEXT = re.compile(r"""[^\\$'"/\n]+|[\s\S]""")
_GROOVY_REFERENCE = re.compile(r"\$([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_KOTLIN_REFERENCE = re.compile(r"\$([^\W\d]\w*)")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    """name, number, mark, string, text (a string's literal part), or an opening bracket."""
    text: str
    line: int
    starts_line: bool = False
    after_space: bool = False
    inside: tuple["Token", ...] = ()


def tokenize(path: Path, text: str) -> tuple[Token, ...]:
    return _Scanner(path, text).until(None, 0)


def is_kotlin(path: Path) -> bool:
    return path.suffix in (".kts", ".kt")


class _Scanner:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._kotlin = is_kotlin(path)
        self._groovy = not self._kotlin and path.suffix != ".java"
        self._at, self._line = 0, 1

    def until(self, opener: str | None, depth: int) -> tuple[Token, ...]:
        first_line = self._line
        if depth > MAX_NESTING:
            raise self._broken(first_line, f"brackets are nested over {MAX_NESTING} deep")
        found: list[Token] = []
        last_line, last_end = first_line, self._at
        while match := _TOKEN.match(self._text, self._at):
            kind, text, line = match.lastgroup or "", match[0], self._line
            inside: tuple[Token, ...] = ()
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
            spaced = match.start() > last_end
            found.append(Token(kind, text.strip("`"), line, line > last_line, spaced, inside))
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

    def _string(self, quote: str, depth: int) -> tuple[Token, ...]:
        text, line = self._text, self._line
        closer = "/$" if quote == "$/" else quote
        raw = "/" in quote or (self._kotlin and len(quote) == 3)
        interpolates = quote[0] == '"' and (self._groovy or self._kotlin)
        references = _KOTLIN_REFERENCE if self._kotlin else _GROOVY_REFERENCE
        parts: list[Token] = []
        while not text.startswith(closer, self._at) or (raw and text.startswith('""""', self._at)):
            at, plain = self._at, _PLAIN_TEXT.match(text, self._at)
            if not plain or (plain[0] == "\n" and quote in ("'", '"')):
                raise self._broken(line, "a string is never closed")
            if plain[0] == "\\" and (not raw or (quote == "/" and text.startswith("\\/", at))):
                parts.append(Token("text", text[at + 1 : at + 2], line))
                self._move_to(at + 2)
            elif interpolates and text.startswith("${", at):
                self._move_to(at + 2)
                parts.append(Token("(", "(", line, inside=self.until("{", depth + 1)))
            elif interpolates and (reference := references.match(text, at)):
                words = re.split(r"(\.)", reference[1])
                names = tuple(Token("mark" if w == "." else "name", w, line) for w in words)
                parts.append(Token("(", "(", line, inside=names))
                self._move_to(reference.end())
            else:
                parts.append(Token("text", plain[0], line))
                self._move_to(plain.end())
        self._move_to(self._at + len(closer))
        return tuple(parts)

    def _move_to(self, offset: int) -> None:
        self._line += self._text.count("\n", self._at, offset)
        self._at = offset

    def _broken(self, line: int, problem: str) -> BrokenBuild:
        return BrokenBuild(f"{self._path}:{line}: {problem}")


def _operand_is_due(before: list[Token]) -> bool:
    """Whether a slash here opens one of Groovy's /strings/ rather than divides."""
    if not before:
        return True
    last = before[-1]
    return last.text not in ("++", "--") if last.kind == "mark" else last.text in ("return", "case")
