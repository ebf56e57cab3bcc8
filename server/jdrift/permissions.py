"""Keeps what jdrift writes from the machine's other users, since it may hold source text.

This is not left to the umask, which would close a shared Hugging Face cache too.
"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_PARTS = (
    "adapters",
    "corpus",
    "dataset",
    "host",
    "libraries",
    "models",
    "monitor",
    "public",
    "results",
    "studies",
    "trained",
)


def make_private_folder(path: Path) -> None:
    """With its missing parents. One that exists is left as it is."""
    if not path.parent.exists() and path.parent != path:
        make_private_folder(path.parent)
    path.mkdir(stat.S_IRWXU, exist_ok=True)


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, stat.S_IRUSR | stat.S_IWUSR)


def restrict_tree(root: Path) -> None:
    for path in (root, *root.rglob("*")):
        _restrict(path)


def restrict_data_folder(home: Path) -> None:
    for folder in exposed_folders(home):
        if can_restrict(folder):
            _restrict(folder)


def exposed_folders(home: Path) -> list[Path]:
    """The data folder if others can open it, and those of its parts that closing it leaves open."""
    parts = [home / name for name in _PARTS]
    if can_restrict(home) or not _is_exposed(home):
        parts = [home, *filter(os.path.islink, parts)]
    return list(filter(_is_exposed, parts))


def can_restrict(folder: Path) -> bool:
    """Not if it is another user's, or a place with other uses, such as /tmp or a home folder."""
    try:
        status = folder.stat()
    except OSError:
        return False
    is_ours = sys.platform != "win32" and status.st_uid == os.geteuid()
    is_home = os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))  # noqa: PTH111
    return is_ours and not (status.st_mode & stat.S_ISVTX or is_home)


def _is_exposed(path: Path) -> bool:
    try:
        # Windows has access lists instead, and those of its data folder are private.
        return sys.platform != "win32" and bool(path.stat().st_mode & _OTHERS)
    except OSError:
        return False


def _restrict(path: Path) -> None:
    with suppress(OSError):  # a file system that is read-only, or has no modes
        if _is_exposed(path):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~_OTHERS)
