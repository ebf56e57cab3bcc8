"""What one change did to a text."""

from bisect import bisect_left
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    removed: str
    inserted: str


def edit_between(old: str, new: str) -> Edit:
    """Changes at several places make one long edit. By bisection, since it runs at every key."""
    shorter = min(len(old), len(new))
    start = bisect_left(range(1, shorter + 1), True, key=lambda n: not new.startswith(old[:n]))
    ends = range(1, shorter - start + 1)
    tail = bisect_left(ends, True, key=lambda n: not new.endswith(old[-n:]))
    return Edit(start, old[start : len(old) - tail], new[start : len(new) - tail])


def squeezed(text: str) -> str:
    """The same after a formatter."""
    return "".join(text.split())


def lines_around(text: str, start: int, end: int) -> str:
    last = text.find("\n", end)
    return text[text.rfind("\n", 0, start) + 1 : len(text) if last < 0 else last]
