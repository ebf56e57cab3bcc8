"""From a corpus to a dataset, which appears whole or not at all."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from jdrift.errors import JdriftError
from jdrift.progress import Progress
from jdrift.scoring.masking import STUDY_SCENARIOS
from jdrift.storage import alone_with, draft_folder, move_into_place
from jdrift_training.corpus.records import read_corpus
from jdrift_training.dataset.card import card
from jdrift_training.dataset.complexity import MASK_COUNTS, METRICS, means
from jdrift_training.dataset.duplicates import first_copies
from jdrift_training.dataset.mining import Methods, Miner
from jdrift_training.dataset.parquet import open_writer, read_batches
from jdrift_training.dataset.records import (
    CARD_FILE,
    DATASET_FILE,
    Dataset,
    Part,
    Settings,
    Size,
    Version,
)
from jdrift_training.dataset.splits import Choice, Split, split


def build_dataset(
    corpus_folder: Path, folder: Path, settings: Settings, workers: int, progress: Progress
) -> Dataset:
    """Returns at once if the folder holds this very dataset, and never overwrites another."""
    corpus = read_corpus(corpus_folder)
    with alone_with(folder):
        if folder.exists() and any(folder.iterdir()):
            record = folder / DATASET_FILE
            found = Dataset.read(record) if record.exists() else None
            if found and (found.repositories, found.settings) == (corpus.repositories, settings):
                return found
            held = "another dataset" if found else "other files"
            raise JdriftError(f"{folder} holds {held}: name a new folder with --out, or delete it")

        with draft_folder(folder) as draft:
            miner, scratch = Miner(corpus_folder, settings.seed, workers), draft / "all.parquet"
            with open_writer(scratch) as writer:
                mined = miner.mine(corpus.repositories, writer, progress)
            if not len(mined):
                raise JdriftError("there is too little Java: no method passes the study's filters")
            progress("Splitting and balancing")
            unique = first_copies(mined["exact"])
            cases_per_method = mined["measures"][:, 1, MASK_COUNTS].sum(axis=1).astype(np.int64)
            methods = mined[unique]
            del mined
            chosen = split(methods, settings)

            progress("Writing the sets")
            rows = {part: unique.copy() for part in Part}
            for part, choice in chosen.parts.items():
                rows[part][unique] = choice
            _deal(scratch, {p.file(draft): rows[p].repeat(cases_per_method) for p in Part})
            scratch.unlink()
            removed = {
                "duplicates": int((~unique).sum()),
                "near_duplicates": chosen.near_duplicates,
                "unused": chosen.unused,
            }
            dataset = Dataset(
                corpus=corpus_folder,
                repositories=corpus.repositories,
                skipped=corpus.failures,
                settings=settings,
                counts={**miner.counts, **removed},
                metrics=_metrics(methods),
                versions=[_version(java, methods, chosen) for java in chosen.status],
            )
            dataset.write(draft / DATASET_FILE)
            (draft / CARD_FILE).write_text(card(dataset), "utf-8")
            if folder.exists():
                folder.rmdir()
            move_into_place(draft, folder)
    return dataset


def _deal(scratch: Path, rows: Mapping[Path, Choice]) -> None:
    with ExitStack() as stack:
        writers = {path: stack.enter_context(open_writer(path)) for path in rows}
        start = 0
        for batch in read_batches(scratch):
            for path, wanted in rows.items():
                if (choice := wanted[start : start + len(batch)]).any():
                    writers[path].write_batch(batch.filter(choice))
            start += len(batch)


def _version(java: int, methods: Methods, chosen: Split) -> Version:
    own = methods["java"] == java
    return Version(
        java=java,
        whole=_size(methods[own]),
        parts={part: _size(methods[own & choice]) for part, choice in chosen.parts.items()},
        test_status=chosen.status[java],
        test_metrics=_metrics(methods[own & chosen.parts[Part.TEST]]),
    )


def _size(methods: Methods) -> Size:
    cases = methods["measures"][:, 1, MASK_COUNTS].sum(axis=0).tolist()
    return Size(
        repositories=len(np.unique(methods["repository"])),
        methods=len(methods),
        cases=dict(zip(STUDY_SCENARIOS, cases, strict=True)),
    )


def _metrics(methods: Methods) -> dict[str, float]:
    return (
        dict(zip(METRICS, means(methods["measures"]).tolist(), strict=True)) if len(methods) else {}
    )
