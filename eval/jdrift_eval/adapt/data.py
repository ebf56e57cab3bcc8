"""The dataset that an adapter is trained and judged on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.progress import Progress
from jdrift_training.corpus.sources import DEFAULT, find_sources
from jdrift_training.dataset.prepare import prepare_dataset, public_folder
from jdrift_training.dataset.records import Settings


def is_default(sources: list[str]) -> bool:
    return set(sources) <= {DEFAULT}


@contextmanager
def dataset_of(
    sources: list[str], mirrors: Path | None, java: int | None, progress: Progress, notice: Progress
) -> Iterator[Path]:
    """The default manifest's is kept, and its test sets stay unseen. A user's copy is not kept."""
    found = find_sources(sources, mirrors)
    if is_default(sources):
        yield prepare_dataset(found, public_folder(), Settings(), progress, notice)
        return
    if DEFAULT in sources:  # its test repositories would be trained on
        raise JdriftError(f"`{DEFAULT}` cannot be mixed with other sources: train on one kind")
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        folder = Path(scratch).resolve()
        yield prepare_dataset(found, folder, Settings(test_methods=0), progress, notice, java)
