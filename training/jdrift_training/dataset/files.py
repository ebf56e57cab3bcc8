"""The study's choice of files: production code, and not too much from one repository."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from jdrift.completion.completer import MAX_FILE_CHARACTERS

FILES_PER_REPOSITORY = 1000
# As a word of its own, so that Latest.java stays.
_TEST = re.compile(r"(Tests?|(?<![A-Za-z])tests?|(?<![A-Z])TESTS?)(?![a-z])")


def is_production_code(folder: Path, path: str) -> bool:
    return not _TEST.search(path) and (folder / path).stat().st_size <= MAX_FILE_CHARACTERS


def at_most(count: int, paths: Iterable[str], seed: object) -> list[str]:
    found = sorted(paths)
    return sorted(random.Random(str(seed)).sample(found, min(count, len(found))))
