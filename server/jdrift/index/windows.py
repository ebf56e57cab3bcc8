"""Cuts a file into windows of about 13 lines. They are fixed, so their KV chunks can be reused."""

import sys
from dataclasses import dataclass

import numpy as np

from jdrift.index.lexicon import GAPS, NEW_LINE, Code, Lexicon, Places

# In words. A window ends between these two lengths, at the line that is indented least.
_SHORTEST, _LONGEST = 50, 110


@dataclass(frozen=True)
class Windows:
    """One file's windows, and the layout with which to write them as text again."""

    starts: Places
    """The first word of each window, and then the end of the last."""
    line_breaks: tuple[str, ...]
    """The whitespace in front of each line, such as a blank line and four spaces."""

    @classmethod
    def of(cls, words: list[str], gaps: list[str]) -> "Windows":
        """The package and the imports are in no window."""
        breaks = {at: _line_break(gap) for at, gap in enumerate(gaps) if "\n" in gap}
        starts = [_past_imports(words)]
        while len(words) - starts[-1] > _LONGEST:
            ends = range(starts[-1] + _SHORTEST, starts[-1] + _LONGEST)
            cuts = (at for at in ends if at in breaks)
            starts.append(min(cuts, key=lambda at: _cost(words, at, breaks[at]), default=ends.stop))
        return cls(np.array([*starts, len(words)]), tuple(breaks.values()))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def text(self, number: int, code: Code, lexicon: Lexicon) -> str:
        """It begins with a blank line, and has no comments."""
        start, end = self.starts[number : number + 2].tolist()
        breaks = iter(self.line_breaks[np.count_nonzero(code.gaps[:start] == NEW_LINE) :])
        pairs = zip(code.gaps[start:end].tolist(), code.ids[start:end].tolist(), strict=True)
        text = "".join(
            (next(breaks) if gap == NEW_LINE else GAPS[gap]) + lexicon.word(word)
            for gap, word in pairs
        )
        return "\n\n" + text.lstrip("\n")


def _line_break(gap: str) -> str:
    return sys.intern("\n" * min(2, gap.count("\n")) + gap.rpartition("\n")[2])


def _past_imports(words: list[str]) -> int:
    start = 0
    while words[start : start + 1] in (["package"], ["import"]):
        try:
            start = words.index(";", start) + 1
        except ValueError:
            return len(words)
    return start


def _cost(words: list[str], at: int, line_break: str) -> tuple[bool, int, int]:
    """The best cut is between two statements, far out, and after a blank line."""
    is_within = words[at] == "}" or words[at - 1] not in (";", "}")
    return is_within, len(line_break.lstrip("\n")), -line_break.count("\n")
