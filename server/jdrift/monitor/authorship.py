"""Which lines of an open file are newly written. A line is known by its code, not its place."""

from jdrift.java.layout import lines_around, squeezed
from jdrift.workspace.documents import Document

# An edit counts as a paste if it inserts a whole statement, or changes more characters than this.
# That also covers a formatter, a refactoring and a switch of branch.
_MOST_TYPED_AT_ONCE = 40
_MOST_LINES = 2000


class Authorship:
    def __init__(self) -> None:
        self._typed: dict[str, int] = {}
        """How many characters the user has typed on each line."""

    def note_edit(self, old: Document, new: Document, is_suggestion: bool = False) -> None:
        """A suggestion counts as typed. Otherwise only the model's mistakes would be scored."""
        start, removed, inserted = new.edit_since(old)
        code = squeezed(inserted)
        is_long = len(squeezed(removed) + code) > _MOST_TYPED_AT_ONCE
        if not is_suggestion and (is_long or (len(code) > 1 and ";" in code)):
            return
        before = _lines(old.text, start, start + len(removed))
        after = _lines(new.text, start, start + len(inserted))
        if changed := [line for line in after if line not in before]:
            earlier = sum(self._typed.pop(line, 0) for line in before if line not in after)
            others = changed[1:] if is_suggestion else []
            for line in others:
                self._note(line, len(line))
            rest = len(code) - len(squeezed(removed)) - sum(map(len, others))
            self._note(changed[0], earlier + rest)

    def has_typed(self, text: str, start: int, end: int) -> bool:
        """Whether the user has typed, on this span's lines, at least half of the span's length."""
        lines = (line for line in _lines(text, start, end) if any(map(str.isalnum, line)))
        return 2 * sum(self._typed.get(line, 0) for line in lines) >= len(squeezed(text[start:end]))

    def forget(self, text: str, start: int, end: int) -> None:
        """Forgets this span's lines, so that the next save does not score them again."""
        for line in _lines(text, start, end):
            self._typed.pop(line, None)

    def _note(self, line: str, typed: int) -> None:
        self._typed[line] = max(0, typed)
        if len(self._typed) > _MOST_LINES:
            del self._typed[next(iter(self._typed))]


def _lines(text: str, start: int, end: int) -> list[str]:
    return list(filter(None, map(squeezed, lines_around(text, start, end).split("\n"))))
