"""Built-in Java with known answers. «» encloses an answer, and ¦ ends the idiom within it."""

import re
from dataclasses import dataclass
from importlib.resources import files

_MARKS = re.compile("[«¦»]")


@dataclass(frozen=True)
class Case:
    before: str
    answer: str
    after: str
    idiom: str = ""
    """The start of the answer, if that alone has to be right."""


def easy_cases() -> list[Case]:
    """Cases that any model which knows Java completes."""
    return [case for text in _samples() for case in _marked(text)]


def check_cases() -> dict[int, list[Case]]:
    """The model check's cases, by level. Nothing is trained or calibrated on them."""
    folder = files(__package__) / "check_cases"
    paths = {int(path.name.removesuffix(".java")): path for path in folder.iterdir()}
    return {java: _marked(paths[java].read_text("utf-8")) for java in sorted(paths)}


def _marked(text: str) -> list[Case]:
    cases = []
    for mark in re.finditer("«(.*?)»", text, re.DOTALL):
        parts = text[: mark.start()], mark[1], text[mark.end() :]
        before, answer, after = (_MARKS.sub("", part) for part in parts)
        cases.append(Case(before, answer, after, idiom=mark[1].rpartition("¦")[0]))
    return cases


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
