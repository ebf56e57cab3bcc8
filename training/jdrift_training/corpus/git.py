"""Reads a commit's files straight from git's objects, so that no hook or filter runs."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from jdrift.errors import JdriftError

_FETCH_SECONDS = 1800
# A partial clone would fetch what it lacks, with any program that its config names.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_REGULAR_FILE = b"100"
_HUNK_HEADER = re.compile(rb"(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@")


class Change(NamedTuple):
    path: str
    old: bytes
    new: bytes
    """These two are blobs."""


class Hunk(NamedTuple):
    """The lines `old` were replaced by the lines `new`. Both count from 0."""

    old: range
    new: range


def is_bare(folder: Path) -> bool:
    has_parts = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    return has_parts and not (folder / ".git").exists()


def git_directory(folder: Path) -> Path | None:
    if (folder / ".git").exists():
        return folder / ".git"
    return folder if is_bare(folder) else None


def folder_name(repository: str) -> str:
    return repository.replace("/", "+")


def mirror_of(repository: str, mirrors: Path) -> Path | None:
    """The git directory of `owner/name`."""
    names = folder_name(repository), repository
    folders = (mirrors / f"{name}{suffix}" for name in names for suffix in ("", ".git"))
    return next(filter(None, map(git_directory, folders)), None)


def head(directory: Path) -> str:
    return _git(directory, "rev-parse", "--verify", "HEAD^{commit}").decode().strip()


def is_shallow(directory: Path) -> bool:
    return _git(directory, "rev-parse", "--is-shallow-repository").strip() == b"true"


def fetch(url: str, commit: str, directory: Path, depth: int = 1) -> None:
    _git(directory, "init", "--quiet", "--bare")
    _git(directory, "fetch", "--quiet", f"--depth={depth}", "--no-tags", "--", url, commit)


def commits_to_java(directory: Path, revisions: str) -> list[str]:
    """Oldest first, along the main line, where a merge stands for its whole branch."""
    options = "--first-parent", "--reverse", "--end-of-options"
    return _git(directory, "rev-list", *options, revisions, "--", ":(top)*.java").decode().split()


def last_commit(directory: Path, revisions: str) -> str | None:
    found = _git(directory, "rev-list", "--max-count=1", "--end-of-options", revisions, "--")
    return found.decode().strip() or None


def commit_time(directory: Path, commit: str) -> int:
    options = "--max-count=1", "--no-show-signature", "--format=%ct"
    return int(_git(directory, "log", *options, commit, "--"))


def changes_that_say(directory: Path, pattern: str, files: str) -> Iterator[list[Change]]:
    """For each commit whose subject matches, what it did to such files."""
    options = (
        "--no-merges",
        "--no-show-signature",
        "--no-renames",
        "--no-abbrev",
        "--raw",
        "--format=%x00%s",
    )
    log = _git(directory, "log", *options, "HEAD", "--", f":(top){files}").decode(errors="replace")
    for subject, *lines in (commit.split("\n") for commit in log.split("\0")):
        if re.search(pattern, subject, re.IGNORECASE):
            entries = (line.partition("\t") for line in lines if line.startswith(":"))
            yield [Change(path, *facts.encode().split()[2:4]) for facts, _, path in entries]


def hunks(directory: Path, old: bytes, new: bytes) -> list[Hunk]:
    """Between two blobs. A line whose only change is its whitespace is in none."""
    plain = "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--inter-hunk-context=0"
    options = "--unified=0", "--histogram", "--indent-heuristic", "--ignore-all-space"
    diff = _git(directory, "diff", *plain, *options, old.decode(), new.decode())
    return [Hunk(_lines(*one[:2]), _lines(*one[2:])) for one in _HUNK_HEADER.findall(diff)]


def _lines(first: bytes, count: bytes) -> range:
    """An empty range is written as the line before it."""
    start = int(first) - (count != b"0")
    return range(start, start + int(count or 1))


def tree(directory: Path, commit: str) -> dict[str, bytes]:
    """Each file's blob, without links and submodules."""
    lines = _git(directory, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")
    entries = (line.partition(b"\t") for line in lines if line.startswith(_REGULAR_FILE))
    return {os.fsdecode(name): facts.split()[2] for facts, _, name in entries}


def blobs(directory: Path, wanted: Iterable[bytes]) -> Iterator[bytes | None]:
    """None for one that a partial mirror lacks."""
    command = _command(directory, "cat-file", "--batch")
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _OFFLINE
    ) as objects:
        assert objects.stdin and objects.stdout
        for blob in wanted:
            objects.stdin.write(blob + b"\n")
            objects.stdin.flush()
            header = objects.stdout.readline().split()
            yield objects.stdout.read(int(header[2]) + 1)[:-1] if len(header) == 3 else None


def files_at(directory: Path, commit: str) -> Iterator[tuple[str, bytes]]:
    """A partial mirror may lack any file that is not Java."""
    try:
        files = tree(directory, commit)
    except JdriftError as error:
        raise JdriftError(f"{directory} has no commit {commit[:12]} ({error})") from error
    for name, content in zip(files, blobs(directory, files.values()), strict=True):
        if content is not None:
            yield name, content
        elif name.endswith(".java"):
            raise JdriftError(f"{directory} lacks the content of {name}")


def _command(directory: Path, *arguments: str) -> list[str]:
    return ["git", f"--git-dir={directory}", *arguments]


def _git(directory: Path, *arguments: str) -> bytes:
    try:
        result = subprocess.run(
            _command(directory, *arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_FETCH_SECONDS,
            # A repository that is gone or private would wait for a password.
            env=os.environ
            | ({"GIT_TERMINAL_PROMPT": "0"} if arguments[0] == "fetch" else _OFFLINE),
        )
    except FileNotFoundError as error:
        raise JdriftError("git is not on the PATH: install it") from error
    except subprocess.TimeoutExpired:
        raise JdriftError(f"git {arguments[0]} took over {_FETCH_SECONDS // 60} minutes") from None
    if result.returncode:
        lines = result.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
        reason = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        raise JdriftError(reason.removeprefix("fatal: "))
    return result.stdout
