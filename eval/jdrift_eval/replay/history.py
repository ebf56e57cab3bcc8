"""A range of commits, and a scratch tree that can be moved to any of them without a checkout."""

from dataclasses import dataclass
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.java.layout import with_line_feeds
from jdrift.project.walk import is_build_file
from jdrift.storage import stays_inside
from jdrift_training.corpus import git

Tree = dict[str, bytes]
"""Each file's blob, by path."""


@dataclass(frozen=True)
class Change:
    tree: Tree
    written: list[str]
    """The Java files that it added or changed."""
    replaced: list[bytes]
    """The blobs of those that it changed or deleted."""


class History:
    def __init__(self, folder: Path, revisions: str) -> None:
        self.root = next(
            (one for one in (folder, *folder.parents) if git.git_directory(one)), folder
        )
        if not (directory := git.git_directory(self.root)):
            raise JdriftError(f"{folder} is not in a git repository: name one that is")
        self._directory = directory
        try:
            self.commits = git.commits_to_java(directory, revisions)
        except JdriftError as error:
            raise JdriftError(f"{revisions} is not a range of commits here ({error})") from error
        self.is_shallow = git.is_shallow(directory)
        self._laid_out: Tree = {}

    def change(self, commit: str) -> Change | None:
        """None for the first commit, whose code may be of any age."""
        try:
            old = git.tree(self._directory, f"{commit}^")
        except JdriftError:
            return None
        new = git.tree(self._directory, commit)
        differing = [
            name
            for name in sorted(old.keys() | new.keys())
            if name.endswith(".java") and old.get(name) != new.get(name)
        ]
        written, replaced = (
            [n for n in differing if n in new],
            [old[n] for n in differing if n in old],
        )
        return Change(new, written, replaced)

    def texts(self, blobs: list[bytes]) -> list[str]:
        contents = git.blobs(self._directory, blobs)
        return [with_line_feeds((one or b"").decode("utf-8-sig", "replace")) for one in contents]

    def lay_out(self, tree: Tree, scratch: Path) -> bool:
        """Writes only the sources and builds that differ. Says whether a build did."""
        wanted = {
            name: blob
            for name, blob in tree.items()
            if (name.endswith(".java") or is_build_file(Path(name))) and stays_inside(name)
        }
        gone = self._laid_out.keys() - wanted.keys()
        new = {name: blob for name, blob in wanted.items() if self._laid_out.get(name) != blob}
        for name in gone:
            (scratch / name).unlink(missing_ok=True)
        for name, content in zip(new, git.blobs(self._directory, new.values()), strict=True):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content or b"")
        self._laid_out = wanted
        return not all(name.endswith(".java") for name in (*gone, *new))
