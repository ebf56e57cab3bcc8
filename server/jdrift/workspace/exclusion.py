"""Says whether one file is a workspace's own, quickly enough to be asked at every key."""

import os
from functools import lru_cache
from pathlib import Path

from jdrift.workspace.disk import stamp_of
from jdrift.workspace.ignore import IGNORE_FILES, exclude_paths
from jdrift.workspace.layout import is_repository, repository_of
from jdrift.workspace.walk import walk

# Finding these runs git, and a user hardly ever moves them.
_exclude_paths = lru_cache(maxsize=64)(exclude_paths)


def why_excluded(root: Path, path: Path) -> str | None:
    """Finishes the sentence "this file ...". A change to an ignore file holds at once."""
    if not path.is_relative_to(root):
        return "is outside the workspace"
    if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises in a folder that is not ours
        return "is not saved yet"
    real = Path(os.path.realpath(path))
    rules = [folder / name for folder in real.parents for name in IGNORE_FILES]
    rules += [one for at in filter(is_repository, real.parents) for one in _exclude_paths(at)]
    return _verdict(root, path, (real, *map(stamp_of, rules)))


@lru_cache(maxsize=256)
def _verdict(root: Path, path: Path, cache_key: object) -> str | None:
    # An ignored folder is indexed if it is opened by itself, but the rules above it hold here.
    real_root = Path(os.path.realpath(root))
    ruled = [one for one in real_root.parents if os.path.lexists(one / ".ignore")]
    top = min([*ruled, repository_of(real_root) or real_root], key=lambda one: len(one.parts))
    listing = walk(top, path := real_root / path.relative_to(root))
    if path in listing.files:
        return None
    if listing.problems:
        return "is under an ignore file that cannot be read"
    return "is ignored, hidden, a link or a build's output"
