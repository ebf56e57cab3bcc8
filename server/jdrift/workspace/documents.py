"""An open file's text at one version, with a bounded log of the edits that led to it."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate, count
from typing import NamedTuple

MOST_LOGGED_EDITS = 100
MOST_LOGGED_CHARACTERS = 100_000

_versions = count()


class Edit(NamedTuple):
    """At the offset `start`, the text `removed` was replaced by `inserted`."""

    start: int
    removed: str
    inserted: str


class LoggedEdit(NamedTuple):
    version: int
    """The version of the document that the edit was applied to."""
    edit: Edit


@dataclass(frozen=True)
class Document:
    """Its repr holds no source text, so it is safe in a log."""

    text: str = field(repr=False)
    log: tuple[LoggedEdit, ...] = field(default=(), repr=False)
    """The most recent edits, oldest first."""
    version: int = field(default_factory=_versions.__next__)
    """All documents share one counter, so a version names one text of one file."""

    def replaced(self, start: int, end: int, text: str) -> "Document":
        """Returns the next version. Only what really differs is logged.

        For one key, an editor may replace a word, a line or the whole text.
        """
        new = self.text[:start] + text + self.text[end:]
        edit = _smallest_edit(self.text, new, start, len(self.text) - end)
        if not (edit.removed or edit.inserted):
            return self
        return Document(new, _bounded((*self.log, LoggedEdit(self.version, edit))))

    def with_text(self, text: str) -> "Document":
        return self.replaced(0, len(self.text), text)

    def edit_since(self, earlier: "Document") -> Edit:
        """Merges the edits since an earlier version. Edits at several places make one long edit.

        If the log does not lead back to that version, the two whole texts are compared.
        """
        versions = [one.version for one in self.log]
        if earlier.version not in versions:
            return _smallest_edit(earlier.text, self.text, 0, 0)
        head = tail = length = len(earlier.text)
        for _, (start, removed, inserted) in self.log[versions.index(earlier.version) :]:
            head, tail = min(head, start), min(tail, length - start - len(removed))
            length += len(inserted) - len(removed)
        return _smallest_edit(earlier.text, self.text, head, tail)

    def inserted_since(self, earlier: "Document", offset: int) -> str | None:
        """Returns what was inserted at this offset, or None if anything else has changed."""
        start, removed, inserted = self.edit_since(earlier)
        if removed or start < offset:
            return None
        # An edit lies as far right as it can: `)` typed before `)` is logged after it.
        skipped = earlier.text[offset:start]
        joined = skipped + inserted
        return joined[: len(inserted)] if joined.endswith(skipped) else None


def _smallest_edit(old: str, new: str, head: int, tail: int) -> Edit:
    """The first `head` and the last `tail` characters are known to be the same in both texts."""
    shorter = min(len(old), len(new))
    starts = range(head + 1, shorter + 1)
    head += bisect_left(starts, True, key=lambda n: not new.startswith(old[head:n], head))
    tail = min(tail, shorter - head)
    ends = range(tail + 1, shorter - head + 1)
    tail += bisect_left(ends, True, key=lambda n: not new.endswith(old[-n:]))
    return Edit(head, old[head : len(old) - tail], new[head : len(new) - tail])


def _bounded(log: tuple[LoggedEdit, ...]) -> tuple[LoggedEdit, ...]:
    """Drops the oldest edits. The newest is kept whatever its size."""
    sizes = accumulate(len(edit.removed) + len(edit.inserted) for _, edit in reversed(log))
    fitting = sum(size <= MOST_LOGGED_CHARACTERS for size in sizes)
    return log[-max(1, min(fitting, MOST_LOGGED_EDITS)) :]
