"""A stamp of the code that is running, so that results of two releases are never mixed."""

from functools import cache
from pathlib import Path

import jdrift
import jdrift_training
from jdrift.storage import sha256

_CODE_AND_WEIGHTS = (".py", ".xz", ".json", ".safetensors")


@cache
def release(*left_out: Path) -> list[str]:
    """Two commits may share a version number."""
    folders = (
        Path(jdrift.__file__).parent,
        Path(jdrift_training.__file__).parent,
        Path(__file__).parent,
    )
    files = (path for folder in folders for path in sorted(folder.rglob("*")))
    return [
        sha256(path) for path in files if path.suffix in _CODE_AND_WEIGHTS and path not in left_out
    ]
