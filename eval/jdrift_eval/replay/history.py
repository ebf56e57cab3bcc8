"""A range of commits, and a scratch tree that can be moved to any of them without a checkout."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.storage import stays_inside
from jdrift.workspace.layout import is_build_file
from jdrift.workspace.walk import not_ignored
from jdrift_training.corpus import git

Tree = dict[str, bytes]
"""Each file's blob, by path."""


@dataclass(frozen=True)
class Commit:
    tree: Tree
    written: tuple[str, ...]
    """The Java files that it added or changed."""
    replaced: Tree
    """The Java files that it changed or deleted, as they were before."""


class History:
    def __init__(self, folder: Path, revisions: str) -> None:
        if not folder.exists():
            raise JdriftError(f"{folder} does not exist: name a git repository")
        self.root = next(
            (one for one in (folder, *folder.parents) if git.git_directory(one)), folder
        )
        if not (directory := git.git_directory(self.root)):
            raise JdriftError(f"{folder} is not in a git repository: name one that is")
        self._directory = directory
        try:
            self.commits = git.commits_to_java(directory, revisions)
            self.tip = git.last_commit(directory, revisions)
        except JdriftError as error:
            raise JdriftError(f"{revisions} is not a range of commits here ({error})") from error
        self.is_shallow = git.is_shallow(directory)
        self._laid_out: dict[Path, Tree] = {}
        self._is_wanted: dict[str, bool] = {}

    def change(self, commit: str) -> Commit | None:
        """None for the first commit, whose code may be of any age."""
        try:
            old = git.tree(self._directory, f"{commit}^")
        except JdriftError:
            return None
        old, new = self._wanted(old), self.tree(commit)
        differing = [
            name
            for name in sorted(old.keys() | new.keys())
            if name.endswith(".java") and old.get(name) != new.get(name)
        ]
        written = tuple(name for name in differing if name in new)
        return Commit(new, written, {name: old[name] for name in differing if name in old})

    def tree(self, commit: str) -> Tree:
        return self._wanted(git.tree(self._directory, commit))

    def time(self, commit: str) -> int:
        return git.commit_time(self._directory, commit)

    def contents(self, tree: Tree) -> Iterator[tuple[str, bytes]]:
        blobs = git.blobs(self._directory, tree.values())
        return ((name, content or b"") for name, content in zip(tree, blobs, strict=True))

    def hunks(self, old: bytes, new: bytes) -> list[git.Hunk]:
        return git.hunks(self._directory, old, new)

    def lay_out(self, tree: Tree, scratch: Path) -> None:
        """Makes `scratch` hold the tree. Only the files that differ are written."""
        old = self._laid_out.get(scratch, {})
        for name in old.keys() - tree.keys():
            (scratch / name).unlink(missing_ok=True)
        new = {name: blob for name, blob in tree.items() if old.get(name) != blob}
        for name, content in self.contents(new):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        self._laid_out[scratch] = tree

    def _wanted(self, tree: Tree) -> Tree:
        """The tree's build files, and its sources that are not ignored."""
        if new := tree.keys() - self._is_wanted.keys():
            sources = not_ignored(self.root, (name for name in new if name.endswith(".java")))
            for name in new:
                is_build = is_build_file(Path(name)) and stays_inside(name)
                self._is_wanted[name] = is_build or name in sources
        return {name: blob for name, blob in tree.items() if self._is_wanted[name]}
