"""What became of a suggestion, inferred from edits, since editors do not say."""

from collections import deque
from dataclasses import dataclass

from jdrift.java.layout import lines_around, squeezed
from jdrift.monitor.signals import Labels, Use
from jdrift.workspace.documents import Document

_PAIRS = frozenset({"()", "[]", "{}", '""', "''"})
_MOST_VERSIONS = 500


class Offer:
    """Follows one suggestion through the edits that come after it is shown."""

    def __init__(self, labels: Labels, document: Document, cursor: int, choices: list[str]) -> None:
        self.labels, self.document, self.cursor = labels, document, cursor
        self.choices = choices
        """What is left of each choice, once the user has typed along."""
        self.is_counted = False
        """Whether it has been counted as partly accepted."""
        self.is_begun = False
        """Whether some of it is in the text already."""

    @property
    def outcome(self) -> str:
        """The text with the first choice accepted. It stays the same while the user types along."""
        text = self.document.text
        return text[: self.cursor] + self.choices[0] + text[self.cursor :]

    def follow(self, document: Document) -> tuple[Use | None, range]:
        """How the offer was taken, and where that text lies. `choices` is empty once it is over."""
        if (added := document.inserted_since(self.document, self.cursor)) is None:
            self.choices = []
            return None, range(0)
        start, end = self.cursor, self.cursor + len(added)
        is_whole = added in self.choices
        fitting = [choice[len(added) :] for choice in self.choices if choice.startswith(added)]
        self.document, self.cursor, self.choices = document, end, [] if is_whole else fitting
        # One key may bring a bracket's partner, or an indentation.
        code = squeezed(added)
        is_a_key = len(code) < 2 or code in _PAIRS
        is_all_of_it, self.is_begun = is_whole and not self.is_begun, self.is_begun or bool(code)
        if not fitting or not code or (is_a_key and not is_all_of_it):
            return None, range(0)
        return Use.ACCEPTED if is_whole else Use.PARTLY_ACCEPTED, range(start, end)


class Versions:
    """A document's recent texts, by which a redo is told from an acceptance."""

    def __init__(self) -> None:
        self._hashes: deque[int] = deque(maxlen=_MOST_VERSIONS)

    def is_redo(self, text: str) -> bool:
        """Notes the next text. It is a redo if it came after the current text once before."""
        hashes, new = self._hashes, hash(text)
        is_redo = new in hashes and new in list(hashes)[hashes.index(hashes[-1]) + 1 :]
        hashes.append(new)
        return is_redo


@dataclass(frozen=True)
class Accepted:
    code: str
    """The accepted text from the start of its line, without whitespace."""
    copies: int

    @classmethod
    def at(cls, text: str, span: range) -> "Accepted":
        head = text[: span.stop]
        code = squeezed(lines_around(head, span.start, span.stop))
        return cls(code, squeezed(text).count(code))

    def is_still_in(self, text: str) -> bool:
        return squeezed(text).count(self.code) >= self.copies
