"""Which lines of an open file the user has typed. A line is known by its code, not its place."""

import math

from jdrift.monitor.edits import edit_between, lines_around, squeezed

# More at once, or a whole statement, is a paste, a formatter, a refactoring or another branch.
_MOST_TYPED_AT_ONCE = 40
_MOST_LINES = 2000


class Authorship:
    def __init__(self) -> None:
        self._typed: dict[str, float] = {}
        """Characters, by line. Minus infinity for a line that holds a suggestion of ours."""

    def note_edit(self, old: str, new: str) -> None:
        start, removed, inserted = edit_between(old, new)
        code = squeezed(inserted)
        if len(squeezed(removed) + code) > _MOST_TYPED_AT_ONCE or (len(code) > 1 and ";" in code):
            return
        before = _lines(old, start, start + len(removed))
        after = _lines(new, start, start + len(inserted))
        if changed := [line for line in after if line not in before]:
            earlier = sum(self._typed.pop(line, 0) for line in before if line not in after)
            self._note(changed[0], earlier + len(code) - len(squeezed(removed)))

    def note_suggestion(self, text: str, span: range) -> None:
        for line in _lines(text, span.start, span.stop):
            self._note(line, -math.inf)

    def has_typed(self, text: str, start: int, end: int) -> bool:
        """At least half as much as this span, on its lines, and with no help from us."""
        lines = (line for line in _lines(text, start, end) if any(map(str.isalnum, line)))
        return 2 * sum(self._typed.get(line, 0) for line in lines) >= len(squeezed(text[start:end]))

    def forget(self, text: str, start: int, end: int) -> None:
        """So that the next save does not score them again."""
        for line in _lines(text, start, end):
            if self._typed.get(line, 0) > 0:
                self._typed.pop(line, None)

    def _note(self, line: str, typed: float) -> None:
        is_ours = -math.inf in (typed, self._typed.get(line))  # it may come back, by redo
        self._typed[line] = -math.inf if is_ours else max(0, typed)
        if len(self._typed) > _MOST_LINES:
            del self._typed[next(iter(self._typed))]


def _lines(text: str, start: int, end: int) -> list[str]:
    return list(filter(None, map(squeezed, lines_around(text, start, end).split("\n"))))
