"""Places in real code at which to time a request: the middles of lines."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from jdrift.java.lexer import mask
from jdrift.project.workspace import open_workspace

_STATEMENT_LINE = re.compile(r"^\s{4,}(\w.{10,};)$", re.MULTILINE)


@dataclass(frozen=True)
class Gap:
    path: Path
    before: str
    answer: str
    after: str


def sample_gaps(folder: Path, count: int) -> list[Gap]:
    """The second halves of one-line statements. The same files give the same sample."""
    texts = open_workspace(folder).texts()
    lines = [(path, line) for path in texts for line in _STATEMENT_LINE.finditer(mask(texts[path]))]
    gaps = []
    for path, line in random.Random(0).sample(lines, min(count, len(lines))):
        text, middle, end = texts[path], (line.start(1) + line.end()) // 2, line.end()
        gaps.append(Gap(path, text[:middle], text[middle:end], text[end:]))
    return gaps
