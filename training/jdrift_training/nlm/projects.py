"""Whole Java files, by project: those of a folder, or of one side of a dataset."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.index.source_file import is_generated
from jdrift.java.credentials import without_credentials
from jdrift.java.lexer import words
from jdrift.models.spaced import plain
from jdrift.project.workspace import open_workspace
from jdrift_training.dataset.parquet import repositories_in
from jdrift_training.dataset.records import DATASET_FILE, Dataset, Part


@dataclass(frozen=True)
class ProjectFile:
    path: Path
    text: str

    def words(self) -> list[str]:
        return [plain(word) for word in words(self.text)]


@dataclass(frozen=True)
class Project:
    name: str
    folder: Path

    def files(self) -> list[ProjectFile]:
        """Tests too, but nothing generated or empty, and one of each set of copies."""
        found = {
            text: ProjectFile(path, text)
            for path, source in open_workspace(self.folder).texts().items()
            for text in [without_credentials(source)]
            if text.strip() and not is_generated(path.relative_to(self.folder), text)
        }
        return list(found.values())


def is_dataset(folder: Path) -> bool:
    return (folder / DATASET_FILE).is_file() and Part.TRAIN.file(folder).is_file()


def projects_in(folder: Path, part: Part, corpus: Path | None = None) -> list[Project]:
    """A dataset's repository is in one part only, though the dataset may share it between two."""
    if not folder.is_dir():
        raise JdriftError(f"{folder} is not a folder: name a dataset's or a Java project's")
    if not is_dataset(folder):
        return [Project(folder.name, folder)]
    dataset = Dataset.read(folder / DATASET_FILE)
    order = [Part.TEST, Part.TRAIN, Part.EVALUATION]
    *taken, own = (repositories_in(one.file(folder)) for one in order[: order.index(part) + 1])
    projects = [
        Project(one.name, one.files(corpus or dataset.corpus))
        for one in dataset.repositories
        if one.name in own.difference(*taken)
    ]
    if missing := next((one for one in projects if not one.folder.is_dir()), None):
        raise JdriftError(f"{missing.folder} is missing: run `jdrift corpus`")
    return projects


def sides_of(folder: Path, part: Part, corpus: Path | None) -> tuple[list[Project], list[Project]]:
    """Those to judge on, and those that a baseline may learn from."""
    judged = projects_in(folder, part, corpus)
    has_others = is_dataset(folder) and part != Part.TRAIN
    return judged, projects_in(folder, Part.TRAIN, corpus) if has_others else []


def files_of(projects: Iterable[Project]) -> list[ProjectFile]:
    return list({file.text: file for project in projects for file in project.files()}.values())
