"""A stamp of the code that is running, so that results of two releases are never mixed."""

from functools import cache
from pathlib import Path

import jdrift
import jdrift_training
from jdrift.storage import sha256


@cache
def release() -> list[str]:
    """Two commits may share a version number."""
    folders = (
        Path(jdrift.__file__).parent,
        Path(jdrift_training.__file__).parent,
        Path(__file__).parent,
    )
    files = (path for folder in folders for path in sorted(folder.rglob("*")))
    return [sha256(path) for path in files if path.suffix in (".py", ".xz")]
