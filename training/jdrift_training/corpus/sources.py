"""Where a repository's files come from: a manifest's row, a mirror, a folder or an archive."""

import lzma
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError, first_line
from jdrift.workspace.disk import read_bytes
from jdrift.workspace.walk import own_files
from jdrift_training.corpus import git
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, ManifestRow, read_manifest

DEFAULT = "default"
MAX_FILE_BYTES = 50_000_000
_ZIPS = (".zip", ".jar")
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")

Files = Iterator[tuple[str, bytes]]


@dataclass(frozen=True)
class Source:
    name: str
    files: Callable[[], Files]
    commit: str = ""
    is_pinned: bool = False
    """Its commit fixes its content, so it need not be read twice."""
    path: Path | None = None
    """For a source on this machine."""
    is_folder: bool = False
    """Its levels are read in place, where the builds above it can be seen."""


def find_sources(arguments: list[str], mirrors: Path | None = None) -> list[Source]:
    found = (source for typed in arguments or [DEFAULT] for source in _sources(typed, mirrors))
    sources = list(
        {source.path or (source.name, source.commit): source for source in found}.values()
    )
    names = Counter(source.name for source in sources)
    return [
        replace(source, name=str(source.path)) if source.path and names[source.name] > 1 else source
        for source in sources
    ]


def entry_sources(entries: list[ManifestRow], mirrors: Path | None) -> list[Source]:
    if mirrors and not mirrors.is_dir():
        raise JdriftError(f"{mirrors} is not a folder: name the one that holds the mirrors")
    return [
        Source(entry.name, partial(_entry_files, entry, mirrors), entry.commit, is_pinned=True)
        for entry in entries
    ]


def folder_source(path: Path) -> Source:
    commit = ""
    if directory := git.git_directory(path):
        with suppress(JdriftError):  # nothing is committed yet
            commit = git.head(directory)
    return Source(path.name, partial(_folder_files, path), commit, path=path, is_folder=True)


def _sources(typed: str, mirrors: Path | None) -> list[Source]:
    path = DEFAULT_MANIFEST if typed == DEFAULT else Path(typed).resolve()
    if git.is_bare(path):
        return [_mirror_source(path)]
    if path.is_dir():
        return [folder_source(path)]
    if not path.exists():
        raise JdriftError(f"{typed} does not exist: name a manifest, a folder or an archive")
    if typed.lower().endswith(_ZIPS + _TARS):
        is_zip = typed.lower().endswith(_ZIPS)
        return [Source(Path(typed).name, partial(_archive_files, path, is_zip), path=path)]
    return entry_sources(read_manifest(path), mirrors)


def _mirror_source(path: Path) -> Source:
    name = (path.parent if path.name == ".git" else path).name.removesuffix(".git")
    commit = "HEAD"
    with suppress(JdriftError):  # it fails in its turn, and stops no other
        commit = git.head(path)
    return Source(name, partial(git.files_at, path, commit), commit, is_pinned=True, path=path)


def _entry_files(entry: ManifestRow, mirrors: Path | None) -> Files:
    if mirrors is None:
        with TemporaryDirectory(prefix="jdrift-") as scratch:
            git.fetch(entry.url, entry.commit, Path(scratch))
            yield from git.files_at(Path(scratch), entry.commit)
        return
    directory = git.mirror_of(entry.repo, mirrors)
    if directory is None:
        raise JdriftError(f"{mirrors} has no mirror of it")
    yield from git.files_at(directory, entry.commit)


def _folder_files(folder: Path) -> Files:
    for path in own_files(folder):
        if path.stat().st_size <= MAX_FILE_BYTES:
            yield path.relative_to(folder).as_posix(), read_bytes(path, MAX_FILE_BYTES)


def _archive_files(path: Path, is_zip: bool) -> Files:
    try:
        yield from _zip_files(path) if is_zip else _tar_files(path)
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
    ) as error:
        raise JdriftError(f"the archive cannot be read ({first_line(error)})") from error


def _zip_files(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir() and member.file_size <= MAX_FILE_BYTES:
                yield member.filename, archive.read(member)


def _tar_files(path: Path) -> Files:
    with tarfile.open(path) as archive:
        for member in archive:
            wanted = member.isfile() and member.size <= MAX_FILE_BYTES
            if wanted and (file := archive.extractfile(member)):
                yield member.name, file.read()
