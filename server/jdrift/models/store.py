"""The folder of exported models. A model appears and disappears in one rename."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from jdrift.errors import JdriftError, needing_space
from jdrift.models.hub_cache import remove_abandoned_drafts
from jdrift.models.manifest import MANIFEST, Manifest, Tuning
from jdrift.permissions import make_private_folder
from jdrift.progress import Progress
from jdrift.storage import data_home, move_into_place, slug

_LOCK = ".lock"


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    manifest: Manifest


class ModelStore:
    def __init__(self, home: Path | None = None) -> None:
        self.root = (home or data_home()) / "models"
        self._staging = self.root / ".staging"

    def scan(self) -> tuple[list[StoredModel], list[str]]:
        """The models, and what is wrong with each folder that is not one."""
        models: dict[str, StoredModel] = {}
        problems = []
        for folder in self._folders("*"):
            try:
                manifest = Manifest.read(folder / MANIFEST)
                models[manifest.name] = StoredModel(folder, manifest)
            except (JdriftError, OSError) as error:
                problems.append(str(error))
        return sorted(models.values(), key=lambda model: model.manifest.name), problems

    def find(self, name: str) -> StoredModel | None:
        return next((model for model in self.scan()[0] if model.manifest.name == name), None)

    def copies(self, name: str) -> list[Path]:
        """The folders of this name, readable or not."""
        return self._folders(f"{_slug(name)}.*")

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[Path]:
        """Excludes other writers, and lends a scratch folder on the store's file system."""
        with needing_space(f"a model in {self.root}"), self.locked(progress):
            make_private_folder(self._staging)
            yield Path(tempfile.mkdtemp(dir=self._staging))

    def add(self, finished: Path) -> StoredModel:
        """Moves a folder in, replacing any model of its name. Call while `writing`."""
        manifest = Manifest.read(finished / MANIFEST)
        replaced = self.copies(manifest.name)
        serial = max(map(_serial, replaced), default=0) + 1
        move_into_place(finished, folder := self.root / f"{_slug(manifest.name)}.{serial}")
        for old in replaced:
            with suppress(PermissionError):  # Windows, while a server has it open
                self._discard(old)
        return StoredModel(folder, manifest)

    def retune(self, model: StoredModel, tuning: Tuning, progress: Progress) -> None:
        with self.locked(progress):
            path = model.folder / MANIFEST
            Manifest.read(path).model_copy(update={"tuning": tuning}).write(path)

    def remove(self, name: str, progress: Progress) -> None:
        """It makes no file or folder, and so works on a full disk."""
        with self.locked(progress):
            if not self.copies(name):
                raise JdriftError(f"{name} is not stored: `jdrift model list` shows what is")
            self.discard(name)

    def discard(self, name: str) -> None:
        """Call it while `locked`."""
        try:
            for folder in self.copies(name):
                self._discard(folder)
        except PermissionError as error:
            raise JdriftError(f"{name} is in use, or not yours: close the editors") from error

    def remove_leftovers(self) -> None:
        """Deletes what a killed download or export left. It never waits for one that is running."""
        remove_abandoned_drafts()
        if self._leftovers():
            with suppress(OSError), FileLock(self.root / _LOCK, blocking=False):
                self._sweep()

    @contextmanager
    def locked(self, progress: Progress) -> Iterator[None]:
        with waiting_lock(self.root, "storing a model", progress):
            try:
                self._sweep()  # after a writer that was killed
                yield
            finally:
                self._sweep()

    def _sweep(self) -> None:
        for folder in self._leftovers():
            shutil.rmtree(folder, ignore_errors=True)

    def _leftovers(self) -> list[Path]:
        return [*self.root.glob(self._staging.name), *self.root.glob(".*.discarded")]

    def _folders(self, pattern: str) -> list[Path]:
        """Oldest first, so that the newest copy of a name wins."""
        found = (path for path in self.root.glob(pattern) if path.suffix[1:].isdigit())
        return sorted(found, key=_serial)

    def _discard(self, folder: Path) -> None:
        folder.rename(self.root / f".{uuid.uuid4().hex}.discarded")


@contextmanager
def waiting_lock(folder: Path, doing: str, progress: Progress) -> Iterator[None]:
    make_private_folder(folder)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress(f"Waiting for another jdrift that is {doing}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _slug(name: str) -> str:
    return f"{slug(name)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _serial(folder: Path) -> int:
    return int(folder.suffix[1:])
