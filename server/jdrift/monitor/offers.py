"""What became of a suggestion, inferred from edits, since editors do not say."""

from collections import deque
from dataclasses import dataclass

from jdrift.monitor.edits import lines_around, squeezed
from jdrift.monitor.signals import Labels, Use

_PAIRS = frozenset({"()", "[]", "{}", '""', "''"})
_MOST_VERSIONS = 500


@dataclass
class Offer:
    labels: Labels
    text: str
    cursor: int
    choices: list[str]
    """What is left of each, once the user has typed along."""
    is_counted: bool = False
    """As partly accepted."""
    is_begun: bool = False
    """Some of it is in the text already."""

    @property
    def outcome(self) -> str:
        """The same for as long as the user types along."""
        return self.text[: self.cursor] + self.choices[0] + self.text[self.cursor :]

    def follow(self, text: str) -> tuple[Use | None, range]:
        """How it was taken, and where that text now lies. `choices` is empty once it is over."""
        end = self.cursor + len(text) - len(self.text)
        added, start = text[self.cursor : end], self.cursor
        if end < start or text[:start] + text[end:] != self.text:
            self.choices = []
            return None, range(0)
        is_whole = added in self.choices
        fitting = [choice[len(added) :] for choice in self.choices if choice.startswith(added)]
        self.text, self.cursor, self.choices = text, end, [] if is_whole else fitting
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
        """Notes the next one. A redo repeats a step forward: the last text, and later this."""
        hashes, new = self._hashes, hash(text)
        is_redo = new in hashes and new in list(hashes)[hashes.index(hashes[-1]) + 1 :]
        hashes.append(new)
        return is_redo


@dataclass(frozen=True)
class Accepted:
    code: str
    """From the start of its line, without whitespace."""
    copies: int

    @classmethod
    def at(cls, text: str, span: range) -> "Accepted":
        head = text[: span.stop]
        code = squeezed(lines_around(head, span.start, span.stop))
        return cls(code, squeezed(text).count(code))

    def is_still_in(self, text: str) -> bool:
        return squeezed(text).count(self.code) >= self.copies
