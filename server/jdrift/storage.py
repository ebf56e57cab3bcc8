"""Where jdrift keeps its data, and how a stored file is written and read."""

import hashlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

import platformdirs
from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from jdrift.errors import JdriftError, needing_space
from jdrift.permissions import make_private_folder, private_opener, restrict_tree


def data_home() -> Path:
    if home := os.environ.get("JDRIFT_HOME"):
        return Path(home).expanduser().absolute()
    return platformdirs.user_data_path("jdrift", appauthor=False)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*facts: object) -> str:
    """A short name for plain data."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def slug(name: str) -> str:
    """The readable part of a file's name."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[-40:]


def stays_inside(name: str) -> bool:
    """Whether a name from an archive or a repository can be joined to a folder."""
    return not Path(name).anchor and ".." not in Path(name).parts


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A private file that takes the path once it is whole."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    with needing_space(path):
        make_private_folder(path.parent)
        try:
            with open(draft, "wb", opener=private_opener) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            move_into_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, or a virus scanner, has a file open."""
    restrict_tree(draft)  # libraries write their files with the umask's modes
    for seconds in (0.01, 0.05, 0.25, 1):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)


@contextmanager
def alone_with(path: Path) -> Iterator[None]:
    """Refuses to share a file or folder with another writer."""
    make_private_folder(path.parent)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise JdriftError(f"another jdrift is writing {path}: wait for it") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def draft_folder(target: Path) -> Iterator[Path]:
    """A private folder to fill and rename. Call while `alone_with` the target or its parent."""
    draft = target.with_name(f".{target.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # left by a writer that was killed
    make_private_folder(draft.parent)
    draft.mkdir(0o700)
    try:
        with needing_space(target):
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def first_problem(error: ValidationError, depth: int | None = None) -> str:
    """The field, down to that depth, and what is wrong with it."""
    problem = error.errors()[0]
    return "".join(f"{part}: " for part in problem["loc"][:depth]) + problem["msg"]


class Record(BaseModel):
    """A JSON file that carries a format version and appears atomically."""

    model_config = ConfigDict(frozen=True)

    format_version: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(path.read_text(encoding="utf-8-sig", errors="replace"), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        try:
            version = Record.model_validate_json(text).format_version
            if version > cls.model_fields["format_version"].default:
                raise JdriftError(f"{path} has format {version}, which needs a newer jdrift")
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise JdriftError(f"{path} is damaged ({first_problem(error)})") from error

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(indent=2) + "\n")
