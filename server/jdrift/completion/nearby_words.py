"""The words in which the user has said what a statement is for, and the names that have them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from jdrift.java.lexer import mask, trailing_name, words
from jdrift.java.sites import until_closed

# How many characters before the cursor are searched for the test method's name.
_REACH = 3000
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|e[ds]?|(?<!s)s|y)$")
_TEST_METHOD = re.compile(r"(?:@\w*Test\b[^;]*?\bvoid\s+|\bvoid\s+test)([\w$]+)\s*\([^;{]*\{")
_ASSIGNED = re.compile(r"(?<![\w$])([\w$]+)\s*[-+|&]?=(?!=)")
_REST_OF_LINE = re.compile(r"[ \t]*\n")
_STOP_WORDS = frozenset(
    words(
        """an and are as at be by can do for from get has have if in is it new no not of on or set
        should so test that the then this to value we when will with"""
    )
)


class WordMatch(NamedTuple):
    """How well one name matches the nearby words."""

    words: int
    rarity: float
    """The sum, over those words, of one divided by the number of names here that have the word."""
    is_whole: bool
    """Every word of the name is nearby."""
    is_distinctive: bool
    """No other name here has one of those words."""


class NearbyWords:
    """From the comment above the statement, the variable that it assigns, and the test's name."""

    def __init__(self, before: str) -> None:
        self._before = before.removesuffix(trailing_name(before))

    def matches(self, head: str, names: Collection[str]) -> dict[str, WordMatch]:
        """For the names that may follow `head`, which is written at the cursor."""
        text = self._since_last_statement + head
        start = _statement_start(code := mask(text))
        statement = code[start:].lstrip()
        comment = text[start : len(text) - len(statement)]
        nearby = stems(comment).union(*map(stems, _ASSIGNED.findall(statement)[:1]))
        # A simple name that matches a test's name is mostly that of another test.
        if statement.rstrip().endswith("."):
            nearby |= self._test_words
        shared = {name: own for name in names if (own := stems(name) & nearby)} if nearby else {}
        counts = Counter(word for own in shared.values() for word in own)
        written = set(words(statement))
        return {
            name: WordMatch(
                len(own),
                math.fsum(1 / counts[word] for word in own),
                own == stems(name),
                any(counts[word] == 1 for word in own),
            )
            for name, own in shared.items()
            if name not in written
        }

    @cached_property
    def _code(self) -> str:
        return mask(self._before)

    @cached_property
    def _since_last_statement(self) -> str:
        return self._before[_statement_start(self._code) :]

    @cached_property
    def _test_words(self) -> frozenset[str]:
        code = self._code[-_REACH:]
        for test in list(_TEST_METHOD.finditer(code))[-1:]:
            if until_closed(body := code[test.end() :] + " ", 1) == body:
                return stems(test[1])
        return frozenset()


def described_name(matches: Mapping[str, WordMatch]) -> str | None:
    """The name that the words single out: the best match, by several words and a rare one."""
    most = max((one.rarity for one in matches.values()), default=0)
    best = [(name, one) for name, one in matches.items() if one.rarity == most]
    is_clear = len(best) == 1 and best[0][1].words > 1 and best[0][1].is_distinctive
    return best[0][0] if is_clear else None


def _statement_start(code: str) -> int:
    """Where the text after the last statement begins. A comment on that statement's line is its."""
    end = max(map(code.rfind, ";{}")) + 1
    line = _REST_OF_LINE.match(code, end) if end and code[end - 1] != "{" else None
    return line.end() if line else end


@lru_cache(maxsize=8192)
def stems(text: str) -> frozenset[str]:
    """`virtualThreads` and "a virtual thread" both give `virtual` and `thread`."""
    found = (word.lower() for word in _WORD.findall(text))
    return frozenset(_ENDING.sub("", one) for one in found if one[1:] and one not in _STOP_WORDS)
