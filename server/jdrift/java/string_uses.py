"""How a string literal is used: the argument that it is, and the names that stand near it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from jdrift.java.lexer import is_identifier, nesting

WORDS_AROUND = 40
"""How many words on each side of a literal tell how it is used."""
_ACCESSOR = re.compile(r"(?:get|set|is|with)(?=[A-Z])")
_PATH_VARIABLE = re.compile(r"(?<![$#])\{(\w+)\s*[:}]")
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")
_AFTER_A_DECLARED_NAME = (";", "=", ",", ")", "(")


class StringPosition(NamedTuple):
    """Literals in the same slot tend to follow one pattern."""

    callee: str
    """The method, class or annotation that takes it. Empty for an enum's constant, or no call."""
    position: str
    """The annotation's element, or the argument's number, or else the word in front."""


@dataclass(frozen=True)
class StringUse:
    before: Sequence[str]
    after: Sequence[str]
    """The words on each side of the literal."""

    @cached_property
    def slot(self) -> StringPosition:
        before, previous = self.before, self._word(len(self.before) - 1)
        if self._opener is None:
            is_a_constant = previous == "=" and self._word(len(before) - 2).isupper()
            return StringPosition("", "constant" if is_a_constant else previous)
        callee = "" if self.callee.isupper() and not self.is_in_an_annotation else self.callee
        own = self._arguments[-1]
        if self.is_in_an_annotation:
            return StringPosition(callee, own[0] if own[1:2] == ["="] else "value")
        return StringPosition(callee, f"{len(self._arguments)}{previous if own else ''}")

    @property
    def callee(self) -> str:
        return "" if self._opener is None else self._word(self._opener - 1)

    @property
    def has_a_receiver(self) -> bool:
        return self._opener is not None and self._word(self._opener - 2) == "."

    @cached_property
    def is_in_an_annotation(self) -> bool:
        at = (self._opener or 0) - 2
        while self._word(at) == ".":
            at -= 2
        return self._word(at) == "@"

    @cached_property
    def names(self) -> dict[str, str]:
        """The names that the literal may spell, by their role. A getter stands for its property."""
        found = {role: name for role, name in self._names() if name}
        return {role: _property(name) for role, name in found.items()}

    @cached_property
    def annotated(self) -> tuple[str, str]:
        """The name that the annotation stands on, and the word that tells what kind it is."""
        words, depth, angles = self.after, 1, 0
        for at, word in enumerate(words[:-1]):
            depth += nesting(word)
            angles += (word == "<") - (word == ">") if not depth else 0
            if depth or angles or not is_identifier(word):
                continue
            if words[at - 1] in _TYPE_KEYWORDS:
                return word, "class"
            if words[at - 1] not in ("@", ".") and words[at + 1] in _AFTER_A_DECLARED_NAME:
                return word, words[at + 1]
        return "", ""

    def _names(self) -> Iterator[tuple[str, str]]:
        if self.is_in_an_annotation:
            yield "annotated", self.annotated[0]
            yield "path variable", self._unbound_path_variable()
            return
        if earlier := self._arguments[:-1]:
            yield "first argument", _first_name(earlier[0])
            yield "previous argument", _first_name(earlier[-1][::-1])
        if self.after[:1] in ([","], ["+"]):
            yield "next value", _first_name(_up_to_a_separator(self.after[1:])[::-1])
        before = self.before
        start = max((at for at, word in enumerate(before) if word in (";", "}")), default=-1) + 1
        statement = list(before[start:])
        if "=" in statement:
            yield "assigned", _first_name(statement[: statement.index("=")][-1:])
        if "if" in statement:
            yield "tested", _first_name(statement[statement.index("if") :])
        if self._opener is not None:
            yield "callee", self.callee * (not self.slot.callee)
            outer = _innermost_opener(before[: self._opener])
            yield "outer callee", "" if outer is None else _first_name([self._word(outer - 1)])

    def _unbound_path_variable(self) -> str:
        """`petId`, after `@GetMapping("/{id}/{petId}") Pet find(@PathVariable("id") long a, `."""
        header = list(takewhile(";".__ne__, self.before[::-1]))[::-1]
        found = (name for word in header if word[0] == '"' for name in _PATH_VARIABLE.findall(word))
        return next((one for one in found if not {one, f'"{one}"'} & {*header}), "")

    def _word(self, at: int) -> str:
        return self.before[at] if at >= 0 else ""

    @cached_property
    def _opener(self) -> int | None:
        at = _innermost_opener(self.before)
        return at if at is not None and is_identifier(self._word(at - 1)) else None

    @cached_property
    def _arguments(self) -> list[list[str]]:
        """Up to the literal, which lies in the last."""
        arguments: list[list[str]] = [[]]
        depth = 0
        for word in () if self._opener is None else self.before[self._opener + 1 :]:
            depth += nesting(word)
            if word == "," and not depth:
                arguments.append([])
            else:
                arguments[-1].append(word)
        return arguments


def _innermost_opener(words: Sequence[str]) -> int | None:
    """It looks past the brace of an annotation's array, but not past that of a block."""
    depth = 0
    for at in range(len(words) - 1, -1, -1):
        word = words[at]
        if word == "(" and not depth:
            return at
        if word == "{" and not depth and at and words[at - 1] in ("(", "="):
            continue
        depth -= nesting(word)
        if depth < 0 or word in (";", ""):
            break
    return None


def _up_to_a_separator(words: Sequence[str]) -> Sequence[str]:
    depth = 0
    for at, word in enumerate(words):
        depth += nesting(word)
        if depth < 0 or (not depth and word in (",", ";", "+")):
            return words[:at]
    return words


def _first_name(words: Sequence[str]) -> str:
    return next(filter(is_identifier, words), "")


def _property(name: str) -> str:
    rest = name[found.end() :] if (found := _ACCESSOR.match(name)) else ""
    return rest[0].lower() + rest[1:] if rest else name
