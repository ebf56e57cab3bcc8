"""A simulated user, who has an IDE's list and takes a suggestion only where that is cheaper."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from jdrift.completion.key_costs import KEYS_TO_ACCEPT, KEYS_TO_READ, ide_keys, words_to_accept
from jdrift.java.layout import squeezed
from jdrift.java.lexer import mask, trailing_name
from jdrift_eval.bench.results import Keys
from jdrift_eval.typing.draft import TypedText

Ask = Callable[[int], str]
"""From the cursor to the suggestion that is shown there."""

_UNIT = re.compile(r"(\s*)([\w$]+|\S)")
_WORD = re.compile(r"[\w$]+")
_BRACE_BELOW = re.compile(r"\n\s*\}")
_LINE = re.compile(r"\S[^\n]*")


class Agreement(NamedTuple):
    end: int
    """Where in the code the right words of a suggestion end."""
    is_whole: bool


def agreement(code: str, cursor: int, offered: str) -> Agreement:
    """Only whole words are right. Layout may differ, but not inside a literal."""
    start, end = cursor - len(trailing_name(code[:cursor])), cursor
    masked, true_units = mask(code), _UNIT.finditer(code, start)
    for gap, word in _UNIT.findall(code[start:cursor] + offered):
        true = next(true_units, None)
        if not true or true[2] != word:
            return Agreement(end, False)
        is_in_a_literal = masked[max(0, true.start() - 1) : true.start(2) + 1].strip('"') == ""
        if is_in_a_literal and gap != true[1]:
            return Agreement(end, False)
        end = true.end()
    return Agreement(end, end > cursor)


def type_again(draft: TypedText, ask: Ask, part: range | None = None) -> dict[str, Keys]:
    """Types the draft's code, or a part of it. Returns the counts for each kind of site."""
    typist = _Typist(draft, part or range(len(draft.code.rstrip())))
    while (cursor := draft.past_imports(typist.cursor)) < typist.part.stop:
        typist.cursor = cursor
        typist.respond_to(ask(cursor))
    return {site: Keys(**tally) for site, tally in typist.tallies.items()}


class _Typist:
    def __init__(self, draft: TypedText, part: range) -> None:
        self.part, self.cursor = part, part.start
        self.tallies: dict[str, Counter[str]] = defaultdict(Counter)
        self._draft, self._code = draft, draft.code
        self._keys = ide_keys(draft.code)
        self._on_show = ""
        """What is left of the last suggestion, if the user is typing along it."""
        self._line_ends = {
            self._keys.index(1, one.start(), one.end()): one.end()
            for one in _LINE.finditer(self._code, part.start, part.stop)
            if _WORD.search(one[0]) and any(self._keys[one.start() : one.end()])
        }
        """The end of each line that has a word, by its first key. Enter writes a `*` or a `}`."""

    def respond_to(self, offered: str) -> None:
        """Reads the suggestion, and takes it, or some of its words, or else presses one key."""
        cursor, right = self.cursor, agreement(self._code, self.cursor, offered)
        tally = self.tallies[self._draft.site_at(cursor)]
        tally.update(requests=1)
        if offered.strip():
            is_new = not squeezed(self._on_show).startswith(squeezed(offered))
            tally.update(shown=1, repeated=not is_new)
            if is_new:
                tally.update(keys=KEYS_TO_READ, right=right.is_whole, wrong=right.end == cursor)

        end, keys = self._cheapest(right)
        is_accepted = end > cursor
        if is_accepted:
            is_long = len(_WORD.findall(self._code, cursor, end)) > 1
            tally.update(acceptances=1, long_acceptances=is_long)
        else:
            end, keys = self._next_key(), self._keys[cursor]
        self._move(end, keys, is_accepted)
        typed = squeezed(self._code[cursor:end])
        is_along = squeezed(offered).startswith(typed)
        self._on_show = squeezed(offered).removeprefix(typed) if is_along else ""

    def _cheapest(self, right: Agreement) -> tuple[int, int]:
        """Where accepting ends, and its keys. It ends at the cursor if it would save none."""
        cursor, end = self.cursor, min(right.end, self.part.stop)
        keys = self._keys[cursor:end]
        if right.is_whole and sum(keys) > KEYS_TO_ACCEPT:
            return end, KEYS_TO_ACCEPT
        gains = [pair for pair in words_to_accept(self._code[cursor:end], keys) if pair[1]]
        length = gains[-1][0] if gains else 0
        return cursor + length, sum(keys[:length]) - sum(saved for _, saved in gains)

    def _next_key(self) -> int:
        """Where the cursor is after one key, with what the IDE writes for that key."""
        code, end = self._code, self.cursor + 1
        if brace := _BRACE_BELOW.match(code, self.cursor, self.part.stop):
            return brace.end()
        while end < self.part.stop and not self._keys[end] and code[end] not in ")]}\"'\n":
            end += 1
        return end

    def _move(self, end: int, keys: int, is_accepted: bool) -> None:
        """Keys are counted where they are saved, so that no kind of site pays for another."""
        for at in range(self.cursor, end):
            tally, paid = self.tallies[self._draft.site_at(at)], min(keys, self._keys[at])
            is_character = self._keys[at] or not self._code[at].isspace()
            tally.update(characters=int(is_character), ide_keys=self._keys[at], keys=paid)
            keys -= paid
            if line_end := self._line_ends.get(at):
                is_whole = is_accepted and not any(self._keys[end:line_end])
                tally.update(lines=1, whole_lines=is_whole)
        self.cursor = end
