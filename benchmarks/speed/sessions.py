"""Real Java, cut into the keystrokes that would write it."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jdrift.java.lexer import mask
from jdrift.project.workspace import open_workspace
from jdrift.scoring.presses import Key, presses

# Two statements of one line each, which follow a line that is finished.
_TWO_LINES = re.compile(r"(?<=[;{}])(?:\n[ \t]{4,}\w[^\n]{10,80};(?=\n)){2}")


@dataclass(frozen=True)
class Visit:
    """The cursor jumps to the end of a line, and the user writes below it."""

    path: Path
    before: str
    written: str
    after: str
    pauses_first: bool

    def presses(self) -> Iterator[Key]:
        return presses(self.before, self.written, self.after)


def sample_visits(folder: Path, count: int) -> list[Visit]:
    """The same files give the same sample. Every other visit begins with a pause."""
    texts = open_workspace(folder).texts()
    runs = [(path, run) for path, text in texts.items() for run in _TWO_LINES.finditer(mask(text))]
    visits = []
    for number, (path, run) in enumerate(random.Random(0).sample(runs, len(runs))[:count]):
        text, (start, end) = texts[path], run.span()
        visits.append(Visit(path, text[:start], text[start:end], text[end:], bool(number % 2)))
    return visits
