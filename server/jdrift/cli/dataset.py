from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli.corpus import default_corpus
from jdrift.cli.output import JsonOption
from jdrift.storage import data_home
from jdrift.terminal import notice, print_json, print_table, progress_line


def dataset(
    corpus: Annotated[
        Path | None, typer.Argument(metavar="[CORPUS]", help="A folder made by `jdrift corpus`.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The dataset's folder.")] = None,
    split_by: Annotated[
        Literal["repository", "method"], typer.Option(help="The study split by method.")
    ] = "repository",
    test_methods: Annotated[
        int, typer.Option(min=1, help="The most methods in a version's test set.")
    ] = 5000,
    seed: int = 0,
    text: Annotated[
        Path | None, typer.Option(help="Also write the study's text format, to this new folder.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; one a core.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Build training, evaluation and test sets for each Java version."""
    from jdrift_training.dataset.build import build_dataset
    from jdrift_training.dataset.card import missing_test_sets
    from jdrift_training.dataset.prepare import default_workers
    from jdrift_training.dataset.records import CARD_FILE, Part, Settings, SplitBy
    from jdrift_training.dataset.study_text import write_text

    folder = (out or data_home() / "dataset").resolve()
    settings = Settings(seed=seed, split_by=SplitBy(split_by), test_methods=test_methods)
    workers = workers or default_workers()
    with progress_line() as progress:
        source = (corpus or default_corpus()).resolve()
        built = build_dataset(source, folder, settings, workers, progress)
        if text:
            progress(f"Writing {text}")
            write_text(folder, text.resolve())

    if as_json:
        print_json([version.model_dump(mode="json") for version in built.versions])
    else:
        print_table(
            ["java", "repositories", "methods", *Part],
            (
                [
                    str(version.java),
                    str(version.whole.repositories),
                    *(f"{size.methods:,}" for size in (version.whole, *version.parts.values())),
                ]
                for version in built.versions
            ),
        )
    for sentence in missing_test_sets(built):
        notice(sentence)
    if not any(version.parts[Part.TEST].methods for version in built.versions):
        notice("for a small corpus, try a lower --test-methods")
    if not any(version.parts[Part.TRAIN].methods for version in built.versions):
        notice("nothing is left to train on: add repositories, or use --split-by method")
    notice(f"the dataset is in {folder}; see its {CARD_FILE}")
