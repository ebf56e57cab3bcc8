"""jdrift's files in the Hugging Face cache, which other programs share.

The hub's client never resumes a download that was killed. It leaves a partial file under a random
name, which does not tell whose it is. So jdrift downloads into a draft folder of its own, and
moves only whole files into the cache.
"""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants

_DRAFT_PREFIX = ".jdrift-partial-"
_own_drafts: set[Path] = set()


def hub_cache() -> Path:
    return Path(constants.HF_HUB_CACHE).expanduser().resolve()


def repository_folder(name: str) -> Path:
    return hub_cache() / f"models--{name.replace('/', '--')}"


@contextmanager
def draft_cache() -> Iterator[Path]:
    """An empty cache inside the real one, so that a file moves between them in one rename."""
    remove_abandoned_drafts()
    _own_drafts.add(draft := hub_cache() / f"{_DRAFT_PREFIX}{uuid.uuid4().hex}")
    try:
        with FileLock(draft.with_suffix(".lock")):
            draft.mkdir()
            yield draft
    finally:
        _remove_draft(draft)
        _own_drafts.remove(draft)


def remove_own_drafts() -> None:
    """For a process that is about to exit in the middle of a download."""
    for draft in [*_own_drafts]:
        _remove_draft(draft)


def remove_abandoned_drafts() -> None:
    """A draft is abandoned if its lock is free, since a lock ends with its process."""
    with suppress(OSError):
        for draft in hub_cache().glob(f"{_DRAFT_PREFIX}*/"):
            with suppress(OSError):  # The draft is in use, or is another user's.
                lock = FileLock(draft.with_suffix(".lock"))
                lock.acquire(blocking=False)
                lock.release()  # No process ever takes up another's draft.
                _remove_draft(draft)


def _remove_draft(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    with suppress(OSError):
        draft.with_suffix(".lock").unlink()


def remove_downloaded(name: str, paths: Iterable[Path]) -> None:
    """Deletes what jdrift added for a model, but nothing that another program has come to need."""
    repository, own = repository_folder(name), set(paths)
    # A snapshot's files are links to blobs, and two revisions may share a blob.
    needed = {link.resolve() for link in repository.glob("snapshots/**/*") if link not in own}
    for path in own - needed - {repository}:
        if path.is_relative_to(repository):
            path.unlink(missing_ok=True)
    left = (path for part in ("blobs", "snapshots") for path in repository.glob(f"{part}/**/*"))
    if repository in own and all(path.is_dir() for path in left):
        shutil.rmtree(repository, ignore_errors=True)
