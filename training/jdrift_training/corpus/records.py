"""A corpus on disk: a list of repositories, each a snapshot that never changes."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from jdrift.errors import JdriftError
from jdrift.java.availability import Target
from jdrift.progress import Progress
from jdrift.storage import Record

CORPUS_FILE = "corpus.json"
LEVELS_FILE = "levels.json"


class Repository(BaseModel, frozen=True):
    name: str
    commit: str
    """Empty for an archive, or a folder without git."""
    snapshot: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9-]+$")]

    def folder(self, corpus: Path) -> Path:
        return corpus / "repositories" / self.snapshot

    def files(self, corpus: Path) -> Path:
        return self.folder(corpus) / "files"

    def levels(self, corpus: Path) -> dict[str, Target | None]:
        return Levels.read(self.folder(corpus) / LEVELS_FILE).files


class Levels(Record):
    files: dict[str, Target | None]
    """Each Java file, by its path in the repository."""


class Failure(BaseModel, frozen=True):
    name: str
    reason: str


class Corpus(Record):
    repositories: list[Repository]
    failures: list[Failure]

    def report_failures(self, notice: Progress) -> None:
        """Names each source that was skipped, or raises if none could be used."""
        for failure in self.failures:
            if not self.repositories:
                raise JdriftError(f"{failure.name} cannot be used: {failure.reason}")
            notice(f"skipped {failure.name}: {failure.reason}")


def read_corpus(folder: Path) -> Corpus:
    if not (folder / CORPUS_FILE).is_file():
        raise JdriftError(f"{folder} holds no corpus: make one with `jdrift corpus`")
    return Corpus.read(folder / CORPUS_FILE)
