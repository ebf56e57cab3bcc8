"""Built-in Java with known answers. In the samples, «» marks the easy ones."""

import re
from dataclasses import dataclass
from importlib.resources import files

_MARKS = re.compile("[«»]")


@dataclass(frozen=True)
class Case:
    before: str
    answer: str
    after: str


def easy_cases() -> list[Case]:
    """What any model that knows Java completes."""
    return [
        Case(_MARKS.sub("", text[: mark.start()]), mark[1], _MARKS.sub("", text[mark.end() :]))
        for text in _samples()
        for mark in re.finditer("«(.*?)»", text)
    ]


def line_cases() -> list[Case]:
    """Each line of the samples that is more than a brace, hidden in turn."""
    return [
        Case(text[: line.start(1)], line[1], text[line.end() :])
        for text in sample_sources()
        for line in re.finditer(r"\n *(\S.{9,})", text)
    ]


def sample_sources() -> list[str]:
    return [_MARKS.sub("", sample) for sample in _samples()]


def _samples() -> list[str]:
    folder = files(__package__) / "samples"
    return [path.read_text("utf-8") for path in sorted(folder.iterdir(), key=lambda p: p.name)]
