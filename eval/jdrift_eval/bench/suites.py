"""The cases of a dataset, of the study's text files, or of any Java project."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.java.credentials import holds_credential
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import masked_methods
from jdrift.storage import digest, sha256
from jdrift_eval.bench.idiom_cases import dataset_idioms, project_idioms
from jdrift_eval.replay.history import History
from jdrift_training.corpus.levels import file_levels
from jdrift_training.corpus.sources import folder_source
from jdrift_training.dataset.cases import MaskedCase, Origin
from jdrift_training.dataset.files import is_production_code
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.records import DATASET_FILE, Dataset, Part
from jdrift_training.dataset.study_text import read_text_cases, version_folders


@dataclass(frozen=True)
class Suite:
    cases: Callable[[], Iterator[MaskedCase]]
    content: str
    """Changes with anything that a completer may read."""
    folders: Mapping[tuple[str, str], Path] = field(default_factory=dict)
    """By repository and commit. The study's text files have none."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """By case id: the scenario's word in the study's text files."""
    idioms: Callable[[], Iterator[MaskedCase]] = lambda: iter(())
    """Apart from the study's cases, since finding them takes the project's types."""
    history: History | None = None
    """Set if the cases are the lines that its commits added."""


def open_suite(path: Path, part: Part, seed: int, corpus: Path | None = None) -> Suite:
    if not path.is_dir():
        raise JdriftError(f"{path} is not a folder: name a dataset's or a Java project's")
    if (path / DATASET_FILE).is_file() and part.file(path).is_file():
        return _dataset(path, part, seed, corpus)
    if folders := version_folders(path, part):
        cases = [pair for folder in folders for pair in read_text_cases(folder, part)]
        headings = {case.id: word for case, word in cases}
        return Suite(lambda: (case for case, _ in cases), digest(headings), headings=headings)
    return _project(path, seed)


def history_suite(folder: Path, revisions: str) -> Suite:
    history = History(folder, revisions)
    return Suite(lambda: iter(()), digest(history.commits), history=history)


def _dataset(path: Path, part: Part, seed: int, corpus: Path | None) -> Suite:
    dataset = Dataset.read(path / DATASET_FILE)
    folders = {
        (one.name, one.commit): one.files(corpus or dataset.corpus) for one in dataset.repositories
    }
    content = digest([one.snapshot for one in dataset.repositories], sha256(part.file(path)))
    cases = partial(read_cases, part.file(path))
    return Suite(cases, content, folders, idioms=lambda: dataset_idioms(cases(), folders, seed))


def _project(folder: Path, seed: int) -> Suite:
    source, levels = folder_source(folder), file_levels(folder)

    origins = [
        Origin(source.name, source.commit, path, target)
        for path, target in levels.items()
        if is_production_code(folder, path)
    ]

    def cases() -> Iterator[MaskedCase]:
        workspace = open_workspace(folder)
        for origin in origins:
            text = workspace.read(folder / origin.path) or ""
            for method in filter(None, masked_methods(text, seed)):
                if not holds_credential(method.text):
                    yield from (origin.case(method.text, method.start, m) for m in method.masks)

    content = digest(seed, levels, [sha256(folder / path) for path in levels])
    idioms = partial(project_idioms, folder, origins, seed)
    return Suite(cases, content, {(source.name, source.commit): folder}, idioms=idioms)
