"""The files that an adapter learns from, and those that are held out to judge it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.progress import Progress
from jdrift.scoring.masking import is_test_path
from jdrift.storage import digest
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.levels import file_levels
from jdrift_training.corpus.manifest import ADAPTERS_MANIFEST, ManifestRow, read_manifest
from jdrift_training.corpus.sources import DEFAULT, Source, entry_sources, find_sources
from jdrift_training.dataset.prepare import public_folder

# Whole repositories are held out where there are enough, and else single files.
_ONE_REPOSITORY_IN, _ONE_FILE_IN = 4, 7
_ONE_TEST_IN = 5


@dataclass(eq=False)
class SourceRepository:
    name: str
    root: Path
    levels: dict[str, Target | None] = field(repr=False)
    hidden: list[Path] = field(default_factory=list, repr=False)
    """Files whose text is in no prompt, not even as context."""

    @cached_property
    def project(self) -> ProjectIndex:
        (project := ProjectIndex(self.root)).refresh()
        return project

    @cached_property
    def seen_in_training(self) -> ProjectIndex:
        if not self.hidden:
            return self.project
        (project := ProjectIndex(self.root)).refresh()
        for path in self.hidden:
            project.edit(path, "")
        return project


@dataclass(frozen=True)
class JavaFile:
    repository: SourceRepository
    name: str

    @property
    def path(self) -> Path:
        return self.repository.root / self.name

    @property
    def target(self) -> Target | None:
        return self.repository.levels[self.name]


@dataclass(frozen=True)
class TrainingCode:
    """Both lists are shuffled, and take from each repository in turn."""

    training: list[JavaFile]
    held_out: list[JavaFile]
    is_private: bool


def is_default(sources: Sequence[str]) -> bool:
    return set(sources) <= {DEFAULT}


def public_entries(java: int, and_newer: bool = False) -> list[ManifestRow]:
    """The repositories of the adapters' manifest for this level, or else for the next above it."""
    taught = _levels_taught()
    wanted = sorted({one for one in chain(*taught.values()) if one >= java})
    wanted = wanted if and_newer else wanted[:1]
    return [entry for entry, levels in taught.items() if {*levels} & {*wanted}]


def _levels_taught() -> dict[ManifestRow, list[int]]:
    entries = read_manifest(ADAPTERS_MANIFEST, also=("adapters",))
    return {entry: [*map(int, entry.cells["adapters"].split())] for entry in entries}


def public_code(
    entries: list[ManifestRow],
    java: int,
    mirrors: Path | None,
    progress: Progress,
    notice: Progress,
) -> TrainingCode:
    sources, folder = entry_sources(entries, mirrors), public_folder() / "adapters"
    return _split(_copied(sources, folder, java, progress, notice), java, False)


@contextmanager
def code_of(
    sources: Sequence[str],
    java: int | None,
    mirrors: Path | None,
    progress: Progress,
    notice: Progress,
    assumed: int | None = None,
) -> Iterator[TrainingCode]:
    """The code for a level's adapter, or for a project's if `java` is None.

    `assumed` is the level of the files whose build states none.
    """
    if java and is_default(sources):
        java = min(java, max(chain(*_levels_taught().values())))  # the newest teaches later ones
        yield public_code(public_entries(java), java, mirrors, progress, notice)
        return
    if DEFAULT in sources:
        raise JdriftError(f"`{DEFAULT}` cannot be mixed with other sources: train on one kind")
    found = find_sources([*sources], mirrors)
    in_place = [
        SourceRepository(one.name, one.path, file_levels(one.path, assumed))
        for one in found
        if one.is_folder and one.path
    ]
    others = [one for one in found if not one.is_folder]
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        copied = _copied(others, Path(scratch).resolve(), assumed, progress, notice)
        yield _split([*in_place, *copied], java, True)


def _copied(
    sources: list[Source], folder: Path, assumed: int | None, progress: Progress, notice: Progress
) -> list[SourceRepository]:
    corpus = build_corpus(sources, folder, progress, assumed)
    corpus.report_failures(notice)
    return [
        SourceRepository(one.name, one.files(folder), one.levels(folder))
        for one in corpus.repositories
    ]


def _split(
    repositories: list[SourceRepository], java: int | None, is_private: bool
) -> TrainingCode:
    ordered = sorted(repositories, key=lambda one: digest(one.name))
    groups = [files for one in ordered if (files := _files_of(one, java))]
    if count := len(groups) // _ONE_REPOSITORY_IN:
        return TrainingCode(_in_turn(groups[count:]), _in_turn(groups[:count]), is_private)
    # By name, so that a file stays on its side as the project grows.
    files = _in_turn(groups)
    held_out = [one for one in files if int(digest(one.name), 16) % _ONE_FILE_IN == 0]
    for one in held_out:
        one.repository.hidden.append(one.path)
    kept = set(held_out)
    return TrainingCode([one for one in files if one not in kept], held_out, is_private)


def _files_of(repository: SourceRepository, java: int | None) -> list[JavaFile]:
    """The files at this level or above. Only a fifth of the tests are kept, as they are alike."""

    def is_wanted(name: str, target: Target | None) -> bool:
        if java is None:
            return True
        is_spared = is_test_path(Path(name)) and int(digest(java, name), 16) % _ONE_TEST_IN
        return bool(target and target.java >= java and not is_spared)

    names = (name for name, target in repository.levels.items() if is_wanted(name, target))
    return [JavaFile(repository, name) for name in sorted(names, key=lambda name: digest(0, name))]


def _in_turn(groups: list[list[JavaFile]]) -> list[JavaFile]:
    return [one for files in zip_longest(*groups) for one in files if one]
