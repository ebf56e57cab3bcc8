"""Copies each source into the corpus. One that fails is noted, and the rest go on."""

import hashlib
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.progress import Progress
from jdrift.storage import alone_with, digest, draft_folder, move_into_place, slug, stays_inside
from jdrift_training.corpus.levels import file_levels
from jdrift_training.corpus.maven import find_maven, require_compiles
from jdrift_training.corpus.records import (
    CORPUS_FILE,
    LEVELS_FILE,
    Corpus,
    Failure,
    Levels,
    Repository,
)
from jdrift_training.corpus.sources import Files, Source

MAX_REPOSITORY_BYTES = 4_000_000_000


def build_corpus(
    sources: list[Source],
    folder: Path,
    progress: Progress,
    java: int | None = None,
    must_compile: bool = False,
) -> Corpus:
    """Earlier snapshots stay on disk, for the datasets that were made from them."""
    maven = find_maven() if must_compile else None
    repositories, failures = [], []
    with alone_with(folder / CORPUS_FILE):
        # Keeps the copies out of git, and out of a project that holds the corpus.
        (folder / "repositories").mkdir(exist_ok=True)
        (folder / "repositories" / ".gitignore").write_text("*\n")
        for number, source in enumerate(sources, 1):
            progress(f"{number} of {len(sources)}: {source.name}")
            try:
                repository = _snapshot(source, folder, java)
                if maven:
                    _require_compiles_once(maven, repository, folder)
                repositories.append(repository)
            except (JdriftError, OSError) as error:
                failures.append(Failure(name=source.name, reason=str(error)))
        corpus = Corpus(repositories=repositories, failures=failures)
        if repositories:
            corpus.write(folder / CORPUS_FILE)
    return corpus


def _snapshot(source: Source, corpus: Path, java: int | None) -> Repository:
    def named(*content: object) -> Repository:
        snapshot = f"{slug(source.name)}-{digest(source.name, source.commit, java, *content)}"
        return Repository(name=source.name, commit=source.commit, snapshot=snapshot)

    if source.is_pinned and named().folder(corpus).is_dir():
        return named()
    with draft_folder(corpus / "repositories" / "new") as draft:
        files = draft / "files"
        content = _unpack(source.files(), files)
        if source.is_folder and source.path:
            levels = file_levels(source.path, java)
        else:
            levels = file_levels(files, java, is_snapshot=True)
        if not levels:
            raise JdriftError("it has no Java files")
        if not any(levels.values()):
            raise JdriftError("no build in it states a Java level: give one with --java")
        repository = named() if source.is_pinned else named(content, levels)
        if not repository.folder(corpus).is_dir():
            Levels(files=levels).write(draft / LEVELS_FILE)
            move_into_place(draft, repository.folder(corpus))
    return repository


def _unpack(files: Files, folder: Path) -> str:
    """Returns a hash of the content."""
    content, size = hashlib.sha256(), 0
    for name, data in files:
        path = folder / name
        if not stays_inside(name):
            raise JdriftError(f"its file {name!r} would lie outside it")
        if (size := size + len(data)) > MAX_REPOSITORY_BYTES:
            raise JdriftError(f"it is over the limit of {MAX_REPOSITORY_BYTES:,} bytes")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        content.update(ascii(name).encode() + data)
    return content.hexdigest()


def _require_compiles_once(maven: str, repository: Repository, corpus: Path) -> None:
    passed = repository.folder(corpus) / "compiles"
    if not passed.exists():
        require_compiles(maven, repository.files(corpus))
        passed.touch()
