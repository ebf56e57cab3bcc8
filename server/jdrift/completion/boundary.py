"""Finds the syntactic end of a site in the text that a model is writing."""

import re
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, takewhile

from jdrift.java.lexer import (
    CLOSER_OF,
    CLOSERS,
    Token,
    ends_in_comment_or_literal,
    first_comment,
    is_name,
    nesting,
    tokens,
    words,
)
from jdrift.java.sites import Bracket, Site, SiteKind, opens_a_body

MAX_BLOCK_STATEMENTS = 3
_JUMPS = frozenset({"return", "throw", "break", "continue"})
_NEEDS_AN_OPERAND = frozenset({"new", "return", "throw", "instanceof", "final"})
# In tokens that are joined by spaces: `new Map . Entry`, or `new int [ ]` without its elements.
_BARE_NEW = re.compile(r"(?<!\S)(?<!:: )new [\w$]+(?: \. [\w$]+)*(?: \[ ])*$")
_LONE_ANNOTATION = re.compile(r"\s*@[A-Z][\w$]*(?:\([^()]*\))? +")
_SHARED_LINE = re.compile(r"^[ \t]*@[A-Z][\w$]*(?:\([^()\n]*\))? +[A-Za-z@]", re.MULTILINE)
_ON_THE_NEXT_LINE = re.compile(r"[ \t]*\n[ \t]*[\w@]")


@dataclass(frozen=True)
class Boundary:
    reached: bool
    length: int
    """Where the site ends. Until that is reached, the last place at which text can be cut."""


def find_boundary(site: Site, text: str) -> Boundary:
    scan = _Scan(site, text, list(site.statement), site.unclosed)
    comment = first_comment(text)
    for token in tokens(text):
        if scan.is_between_statements and comment is not None and comment < token.start:
            break
        if (end := scan.read(token)) is not None:
            return Boundary(True, end)
    # A comment after a whole statement introduces the next step, which is the user's to decide.
    return Boundary(scan.is_between_statements and comment is not None, scan.safe_cut)


def is_finished(site: Site, text: str) -> bool:
    """Whether the text ends a statement, alone or with what follows the cursor."""
    if text.rstrip().endswith((";", "}")):
        return find_boundary(site, text).length == len(text.rstrip())
    written = words(text)
    depth = sum(map(nesting, written))
    if (
        not written
        or ends_in_comment_or_literal(text)
        or not site.statement_goes_on
        or depth + site.unclosed
    ):
        return False
    last = written[-1]
    is_literal = last[-1] in "\"'" or last[0].isdigit()
    return (
        is_literal
        or last in (*CLOSERS, "++", "--")
        or (is_name(last) and last not in _NEEDS_AN_OPERAND)
    ) and not _lacks_a_part(site, written)


def _lacks_a_part(site: Site, written: list[str]) -> bool:
    """Whether a `new` lacks its arguments, or a `?` its `:`, even with the code that follows."""
    statement = [*site.statement, *written]
    if site.next_token not in ("(", "[", "{", "<", ".") and _BARE_NEW.search(" ".join(statement)):
        return True
    own = _without_wildcards([*statement[_start_of_operand(statement) :], *_rest_of_operand(site)])
    return own.count("?") > own.count(":")


def _start_of_operand(statement: list[str]) -> int:
    """The position after the innermost bracket that is still open."""
    depths = accumulate(map(nesting, reversed(statement)))
    return next((len(statement) - back for back, depth in enumerate(depths) if depth > 0), 0)


def _rest_of_operand(site: Site) -> list[str]:
    """The tokens after the cursor, up to the end of its bracket or statement."""
    pairs = zip(site.following, accumulate(map(nesting, site.following)), strict=True)
    inside = takewhile(lambda pair: pair[1] > 0 or (not pair[1] and pair[0] != ";"), pairs)
    return [word for word, _ in inside]


def _without_wildcards(code: list[str]) -> list[str]:
    """Drops the `?` of `List<?>` and `Map<K, ? extends V>`, which has no operand before it."""
    pairs = pairwise(["", *code])
    return [word for before, word in pairs if word != "?" or before not in ("<", ",")]


@dataclass
class _Scan:
    site: Site
    text: str
    statement: list[str]
    may_close: int
    """Brackets from before the cursor that nothing after it closes."""
    opened: list[str] = field(default_factory=list)
    in_body: bool = False
    statements: int = 0
    safe_cut: int = 0

    def read(self, token: Token) -> int | None:
        """Returns the end of the site, once the token settles it."""
        word = token.text
        if word[0] in "\"'" and ends_in_comment_or_literal(word) and token.end < len(self.text):
            return self.safe_cut  # a literal cut off by the end of its line
        if not self.opened and not self.may_close and self._meets_following_code(token):
            return token.start

        self.statement.append(word)
        if word in CLOSER_OF:
            return self._open(token)
        if word in CLOSERS:
            return self._close_own(token) if self.opened else self._close_outer(token)
        if word == "->" and not self.opened and self.site.rest_of_line[:1] == ["{"]:
            return token.end  # its body is there already
        return self._semicolon(token) if word == ";" else None

    @property
    def is_between_statements(self) -> bool:
        """The text has finished a statement, and has not begun another."""
        return bool(self.safe_cut) and not self.statement

    @property
    def _still_open(self) -> tuple[Bracket, ...]:
        """The brackets from before the cursor that the text has not closed yet."""
        closed = self.site.unclosed - self.may_close
        return self.site.brackets[: len(self.site.brackets) - closed]

    @property
    def _takes_bodies(self) -> bool:
        return self.site.may_run_on or self.site.kind == SiteKind.BLOCK

    def _meets_following_code(self, token: Token) -> bool:
        head = self.text[: token.start]
        if head.strip() and "\n" in head[len(head.rstrip()) :]:
            return self._wants_one_line()
        if self._leaves_its_annotation(token):
            return True
        in_type_arguments = head.count("<") > head.count(">")
        return (
            token.text in (",", "(", "->")
            and self.site.rest_of_line[:1] == [token.text]
            and not in_type_arguments
        )

    def _leaves_its_annotation(self, token: Token) -> bool:
        """An annotation keeps its line to itself, unless the user or the file does otherwise."""
        site, head = self.site, self.text[: token.start]
        line = (site.line_before + head).rpartition("\n")[2]
        if not head.endswith(" ") or not _LONE_ANNOTATION.fullmatch(line):
            return False
        if site.line_before.strip() and _ON_THE_NEXT_LINE.match(site.after):
            return True  # its declaration is there already
        return not (site.brackets or _SHARED_LINE.search(site.before))

    def _wants_one_line(self) -> bool:
        """In an annotation, a list or an expression, the next line may be there already."""
        if self.statement[:1] == ["@"] or self.statement[-1:] == [","]:
            return True
        inside = self.site.statement and not self.site.line_before.strip()
        return bool(self.site.brackets or inside) and not self.site.rest_of_line

    def _open(self, token: Token) -> int | None:
        if token.text == "{" and not self.opened and not self.may_close:
            self.in_body = opens_a_body(self.statement[:-1])
            if self.site.next_token == "{" or (self.in_body and not self._takes_bodies):
                return token.start  # the body is a site of its own
            if not self.statements:
                self.safe_cut = token.start
        self.opened.append(token.text)
        return None

    def _close_own(self, token: Token) -> int | None:
        if CLOSER_OF[self.opened.pop()] != token.text:
            return self.safe_cut
        if self.opened or self.may_close:
            return None
        if self.in_body:
            self.in_body = False
            return None if self._needs_a_sequel() else self._finish_statement(token)
        if not self.statements:
            self.safe_cut = token.end
        return None

    def _close_outer(self, token: Token) -> int | None:
        if not self.may_close:
            return self.safe_cut if self.statements else token.start
        if CLOSER_OF[self._still_open[-1].opener] != token.text:
            return self.safe_cut
        self.may_close -= 1
        if self.may_close:
            return None
        self.safe_cut = token.end
        return token.end if not self._still_open and self.site.kind == SiteKind.CONDITION else None

    def _semicolon(self, token: Token) -> int | None:
        if self.opened and self.opened[-1] != "{":
            return None  # in the header of a for or try
        if self.opened:
            self.statements += self.in_body
            return self.safe_cut if self.statements > MAX_BLOCK_STATEMENTS else None
        if self._still_open and self._still_open[-1].allows_semicolons:
            return token.start if self.site.rest_of_line[:1] == [";"] else None
        if self.may_close:
            return self.safe_cut
        if self.site.statement_goes_on:
            return token.start
        self.statements += 1
        return self._finish_statement(token)

    def _needs_a_sequel(self) -> bool:
        bare_try = self.statement[:2] == ["try", "{"] and not {"catch", "finally"} & {
            *self.statement
        }
        return bare_try or self.statement[0] == "do"

    def _finish_statement(self, token: Token) -> int | None:
        jumped = self.statement[0] in _JUMPS
        self.statement = []
        self.safe_cut = token.end
        full = self.statements >= MAX_BLOCK_STATEMENTS
        site = self.site
        is_last = site.may_run_on and site.is_in_code and site.next_token == "}"
        return token.end if jumped or full or not (is_last or site.kind == SiteKind.BLOCK) else None
