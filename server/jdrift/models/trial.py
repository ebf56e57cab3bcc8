"""Which models jdrift fetched only to try them as the default, and so may delete again."""

from collections.abc import Iterable
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.models.hub_cache import remove_downloaded
from jdrift.models.store import ModelStore
from jdrift.progress import Progress
from jdrift.storage import Record, slug


class TrialRecord(Record):
    downloaded: tuple[Path, ...] = ()
    """What jdrift added to the hub's cache for the model."""


class ModelTrial:
    """A model is on trial from its download as a candidate until a command names it."""

    def __init__(self, store: ModelStore, name: str) -> None:
        self._store, self._name = store, name
        self._path = store.root / "trials" / f"{slug(name)}.json"

    @property
    def is_open(self) -> bool:
        return self._path.exists()

    def open(self) -> None:
        """Call it while `writing`. A trial that was interrupted keeps its list of files."""
        if not self.is_open:
            TrialRecord().write(self._path)

    def note_downloaded(self, paths: Iterable[Path]) -> None:
        if self.is_open:
            TrialRecord(downloaded=(*self._downloaded(), *paths)).write(self._path)

    def keep_model(self, progress: Progress) -> None:
        if self.is_open:
            with self._store.locked(progress):
                self._path.unlink(missing_ok=True)

    def remove_model(self, progress: Progress) -> None:
        """The export goes last, so that the next review finishes a removal that was killed."""
        with self._store.locked(progress):
            if self.is_open:  # The user may have named the model while this waited.
                remove_downloaded(self._name, self._downloaded())
                self._store.discard(self._name)
                TrialRecord().write(self._path)

    def _downloaded(self) -> tuple[Path, ...]:
        try:
            return TrialRecord.read(self._path).downloaded
        except JdriftError:  # Without the list, no file is known to be jdrift's.
            return ()
