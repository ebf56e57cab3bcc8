"""The files that say what to ignore. rignore does the matching, as git and ripgrep do."""

import os
import subprocess
from pathlib import Path

from jdrift.workspace.disk import Unreadable, decode, read_bytes

IGNORE_FILES = (".gitignore", ".ignore")
EXCLUDE_FILE = "info/exclude"
_MAX_BYTES = 1_000_000


def patterns_in(path: Path) -> list[str]:
    """Raises where rignore would silently do without the file, and so let private ones in."""
    if not os.path.lexists(path) or path == Path(os.devnull):
        return []
    if not path.is_file():
        raise Unreadable(f"{path} cannot be read")
    text = decode(path, content := read_bytes(path, _MAX_BYTES))
    if b"\r" in content.strip() and b"\n" not in content:  # to git, that is one line
        raise Unreadable(f"{path} ends its lines with CR alone: save it with LF")
    return text.split("\n")


def misleads_rignore(pattern: str) -> bool:
    """It stops reading at a byte that is not UTF-8, and takes a lone `!` to keep every file."""
    return "\ufffd" in pattern or pattern.strip() == "!"


def excludes_of(repository: Path) -> list[Path]:
    return list(filter(os.path.lexists, exclude_paths(repository)))


def exclude_paths(repository: Path) -> tuple[Path, Path]:
    """Where the user's own rules for a repository or a worktree would be, the weaker first."""
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
    chosen = _ask_git(repository, "config", "--path", "core.excludesFile")
    common = _ask_git(repository, "rev-parse", "--git-common-dir") or ".git"
    return (
        repository / (chosen or Path(settings, "git/ignore")),
        repository / common / EXCLUDE_FILE,
    )


def ignores_case(repository: Path) -> bool:
    """As git does on Windows and macOS."""
    return _ask_git(repository, "config", "--bool", "core.ignoreCase") == "true"


def anchored(patterns: list[str]) -> list[str]:
    """Those that hide a path from the repository's root, and not a name at any depth."""
    return [one for one in patterns if "/" in one.rstrip("/ ") and not one.startswith(("#", "!"))]


def _ask_git(repository: Path, *question: str) -> str:
    """No question runs a hook, or any program that the repository names."""
    command = ["git", "-C", str(repository), *question]
    try:
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError:  # git is not installed
        return ""
    return os.fsdecode(answer.stdout).strip()
