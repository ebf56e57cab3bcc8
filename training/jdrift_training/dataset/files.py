"""The study's choice of files: production code, and not too much from one repository."""

import random
from collections.abc import Iterable
from pathlib import Path

from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.scoring.masking import is_test_path

FILES_PER_REPOSITORY = 1000


def is_production_code(folder: Path, path: str) -> bool:
    return not is_test_path(Path(path)) and (folder / path).stat().st_size <= MAX_FILE_CHARACTERS


def at_most(count: int, paths: Iterable[str], seed: object) -> list[str]:
    found = sorted(paths)
    return sorted(random.Random(str(seed)).sample(found, min(count, len(found))))
