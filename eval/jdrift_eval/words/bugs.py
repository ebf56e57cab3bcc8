"""Whether a buggy line surprises a model more than the line that fixed it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from scipy.stats import binomtest

from jdrift.errors import JdriftError
from jdrift.java.lexer import tokens
from jdrift.models.spaced import plain
from jdrift.progress import Progress
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import is_test_path
from jdrift.workspace.folder import MAX_SOURCE_BYTES
from jdrift.workspace.walk import not_ignored
from jdrift_training.corpus import git
from jdrift_training.nlm.projects import ProjectFile

_SAYS_FIX = r"(^|[^a-z])(fix|fixes|fixed|bug|bugfix)([^a-z]|$)"
_FIXES_BETWEEN_REPORTS = 20


class Surprised(Protocol):
    def bits(self, file: ProjectFile, span: range) -> float:
        """Of those words, each given all before it."""


@dataclass(frozen=True)
class Line:
    file: ProjectFile
    span: range
    """Among the file's words."""

    def entropy(self, model: Surprised) -> float:
        return model.bits(self.file, self.span) / len(self.span)


@dataclass(frozen=True)
class Fix:
    buggy: Line
    fixed: Line


def sample_fixes(repositories: Sequence[Path], limit: int, seed: int) -> list[Fix]:
    fixes = [fix for directory in repositories for fix in mine_fixes(directory)]
    if not fixes:
        raise JdriftError("there is no fix of a single line: name a repository with more history")
    return random.Random(seed).sample(fixes, min(limit, len(fixes)))


def mine_fixes(directory: Path) -> Iterator[Fix]:
    """Commits that say that they fix something, and change one line of Java outside the tests."""
    seen, commits = set(), list(git.changes_that_say(directory, _SAYS_FIX, "*.java"))
    workspace = open_workspace(directory.parent if directory.name == ".git" else directory)
    readable = not_ignored(workspace.root, (one.path for changes in commits for one in changes))
    for changes in commits:
        own = [change for change in changes if not is_test_path(Path(change.path))]
        if len(own) == 1 and own[0].path in readable:
            old, new = git.blobs(directory, [own[0].old, own[0].new])
            if old and new and len(new) <= MAX_SOURCE_BYTES and new not in seen:
                seen.add(new)
                texts = (
                    workspace.decode(workspace.root / own[0].path, one) or "" for one in (old, new)
                )
                if fix := _one_line_apart(Path(own[0].path), *texts):
                    yield fix


def _one_line_apart(path: Path, old: str, new: str) -> Fix | None:
    sides = old.split("\n"), new.split("\n")
    if len(sides[0]) != len(sides[1]):
        return None
    differing = [at for at, (one, other) in enumerate(zip(*sides, strict=True)) if one != other]
    if len(differing) != 1:
        return None
    start, lines, contents = sum(len(line) + 1 for line in sides[0][: differing[0]]), [], []
    for text, side in zip((old, new), sides, strict=True):
        words = tokens(text := text[: start + len(side[differing[0]])])
        first = sum(word.start < start for word in words)
        lines.append(Line(ProjectFile(path, text), range(first, len(words))))
        contents.append([plain(word.text) for word in words[first:]])
    return Fix(*lines) if all(contents) and contents[0] != contents[1] else None


def judge_fixes(
    name: str, model: Surprised, fixes: Sequence[Fix], progress: Progress
) -> dict[str, Any]:
    pairs = []
    for number, fix in enumerate(fixes):
        if not number % _FIXES_BETWEEN_REPORTS:
            progress(f"{name}: {number:,} of {len(fixes):,} fixes")
        pairs.append((fix.buggy.entropy(model), fix.fixed.entropy(model)))
    higher, lower = sum(a > b for a, b in pairs), sum(a < b for a, b in pairs)
    return {
        "model": name,
        "n": len(pairs),
        "buggy_entropy": fmean(buggy for buggy, _ in pairs),
        "fixed_entropy": fmean(fixed for _, fixed in pairs),
        "buggy_higher": higher / len(pairs),
        "p": binomtest(higher, higher + lower).pvalue if higher + lower else 1.0,
    }
