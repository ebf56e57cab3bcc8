"""The paper's cache: which identifiers have followed the last five words, in this project."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from jdrift.java.lexer import is_identifier

WEIGHT = 0.2
_CONTEXT = 5
_MOST_OFFERED = 10


class IdentifierCache:
    def __init__(self) -> None:
        self._seen: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)

    def offers(self, words: Sequence[str], at: int) -> dict[str, float]:
        """Their probs add up to one, if there are any."""
        common = self._seen.get(_context(words, at), Counter()).most_common(_MOST_OFFERED)
        total = sum(count for _, count in common)
        return {word: count / total for word, count in common}

    def note(self, words: Sequence[str], at: int) -> None:
        if is_identifier(words[at]):
            self._seen[_context(words, at)][words[at]] += 1


def _context(words: Sequence[str], at: int) -> tuple[str, ...]:
    return tuple(words[max(0, at - _CONTEXT) : at])
