"""Real Java, cut into the keystrokes that would write it."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jdrift.java.lexer import mask
from jdrift.project.workspace import open_workspace

# Two statements of one line each, which follow a line that is finished.
_TWO_LINES = re.compile(r"(?<=[;{}])(?:\n[ \t]{4,}\w[^\n]{10,80};(?=\n)){2}")
_KEY = re.compile(r"\n[ \t]*|.")
_CLOSER_OF = {"(": ")", "[": "]", '"': '"'}


class Key(NamedTuple):
    text: str
    before: str
    after: str
    """These two are the file once it is pressed."""


@dataclass(frozen=True)
class Visit:
    """The cursor jumps to the end of a line, and the user writes below it."""

    path: Path
    before: str
    written: str
    after: str
    pauses_first: bool

    def presses(self) -> Iterator[Key]:
        """As in VS Code, Enter brings the indentation, and a bracket or a quote its closer."""
        before, closers = self.before, ""
        for key in _KEY.findall(self.written):
            if closers.startswith(key) and (key == '"' or not closers.startswith('"')):
                closers = closers[1:]
            elif not closers.startswith('"'):
                closers = _CLOSER_OF.get(key, "") + closers
            before += key
            yield Key(key, before, closers + self.after)


def sample_visits(folder: Path, count: int) -> list[Visit]:
    """The same files give the same sample. Every other visit begins with a pause."""
    texts = open_workspace(folder).texts()
    runs = [(path, run) for path, text in texts.items() for run in _TWO_LINES.finditer(mask(text))]
    visits = []
    for number, (path, run) in enumerate(random.Random(0).sample(runs, len(runs))[:count]):
        text, (start, end) = texts[path], run.span()
        visits.append(Visit(path, text[:start], text[start:end], text[end:], bool(number % 2)))
    return visits
