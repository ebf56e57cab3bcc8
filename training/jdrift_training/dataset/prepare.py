"""From sources to a dataset in one step, for the commands that train."""

from pathlib import Path

import psutil

from jdrift.progress import Progress
from jdrift.storage import data_home, digest
from jdrift_training.corpus.build import build_corpus
from jdrift_training.corpus.manifest import DEFAULT_MANIFEST, read_manifest
from jdrift_training.corpus.sources import Source
from jdrift_training.dataset.build import build_dataset
from jdrift_training.dataset.records import DATASET_FILE, Dataset, Settings


def default_workers() -> int:
    return min(16, psutil.cpu_count() or 1)


def public_folder() -> Path:
    """For the default manifest alone: `jdrift corpus` may put anyone's code in its own folder."""
    return data_home() / "public"


def is_public(dataset: Path) -> bool:
    public = {(entry.name, entry.commit) for entry in read_manifest(DEFAULT_MANIFEST)}
    repositories = Dataset.read(dataset / DATASET_FILE).repositories
    return all((one.name, one.commit) in public for one in repositories)


def prepare_dataset(
    sources: list[Source],
    folder: Path,
    settings: Settings,
    progress: Progress,
    notice: Progress,
    java: int | None = None,
) -> Path:
    """`java` is for files whose build states no level.

    A manifest's dataset is built once. If a repository came later, the split would change, and
    what has been trained on could end up in a test set.
    """
    pinned = folder / f"dataset-{digest([(one.name, one.commit) for one in sources], settings)}"
    if (pinned / DATASET_FILE).exists():
        for failure in Dataset.read(pinned / DATASET_FILE).skipped:
            notice(f"going on without {failure.name}; to try it again, delete {pinned}")
        return pinned
    corpus = build_corpus(sources, folder / "corpus", progress, java)
    corpus.report_failures(notice)
    is_pinned = all(one.is_pinned for one in sources)
    dataset = pinned if is_pinned else folder / f"dataset-{digest(corpus.repositories, settings)}"
    build_dataset(folder / "corpus", dataset, settings, default_workers(), progress)
    return dataset
