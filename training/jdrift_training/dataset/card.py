"""The data card, with the study's Tables 1, 2, 3 and 7 for this dataset."""

import re
from collections.abc import Iterable, Sequence

from jdrift.scoring.masking import STUDY_SCENARIOS
from jdrift_training.dataset.balance import MARGIN, smallest_sample
from jdrift_training.dataset.complexity import METRICS
from jdrift_training.dataset.records import TRAINING_JAVA, Dataset, Part, Size, SplitBy

_STUDY_METRICS = (7.7, 28.1, 18.2, 27.9, 37.5, 1.3)
_SIZE_HEADINGS = ("repositories", "methods", *(f"{one} cases" for one in STUDY_SCENARIOS))
_COUNTS = {
    "files": "Java files",
    "test_files": "left out as tests, or as over 1 MB",
    "files_without_level": "left out for want of a level",
    "files_over_cap": "left out past 1,000 a repository",
    "methods": "methods in the other files",
    "filtered_methods": "left out for their size, non-ASCII text or syntax errors",
    "duplicates": "left out as duplicates",
    "near_duplicates": "left out of a training or evaluation set as near-duplicates",
    "unused": "left out of a test repository's balanced sample",
}
_SPLITS = {
    SplitBy.REPOSITORY: "No repository is both tested on and trained on. Where a version has fewer"
    " than three repositories to train on, its evaluation set is a tenth of their files.",
    SplitBy.METHOD: "The sets share repositories, as the study's do. So a score may reflect"
    " familiarity with a project, and not with a version.",
}


def card(dataset: Dataset) -> str:
    settings, versions = dataset.settings, dataset.versions
    paragraphs = [
        "# Java completion by version",
        "Built by `jdrift dataset`. The tables bear the numbers that they have in the study by"
        " Ciniselli, Martin-Lopez and Bavota (ICPC 2024).",
        f"Seed {settings.seed}, split by {settings.split_by}. {_SPLITS[settings.split_by]}",
        "A pre-trained model may have seen any public repository. Code for old versions is mostly"
        " old code, so version is confounded with age. Each repository keeps its licence.",
        _table(("", "count"), ([text, dataset.counts[key]] for key, text in _COUNTS.items())),
        "## Table 1: methods and cases",
        _table(("Java", *_SIZE_HEADINGS), ([v.java, *_cells(v.whole)] for v in versions)),
        "## Table 2: complexity",
        f"Means, without indentation. Each test set is within {MARGIN:.0%} of all six.",
        _table(
            ("metric", "here", "in the study"),
            zip(METRICS, dataset.metrics.values(), _STUDY_METRICS, strict=True),
        ),
        "## Table 3: training, evaluation and test sets",
        _table(("set", "Java", *_SIZE_HEADINGS), _main_sets(dataset)),
        *missing_test_sets(dataset),
        "## Table 7: fine-tuning sets",
        _table(("set", "Java", *_SIZE_HEADINGS), _fine_tuning_sets(dataset)),
        "## Repositories",
        _table(
            ("repository", "commit"),
            [[one.name, one.commit] for one in dataset.repositories]
            + [[one.name, f"skipped: {one.reason}"] for one in dataset.skipped],
        ),
    ]
    return "\n\n".join(paragraphs) + "\n"


def missing_test_sets(dataset: Dataset) -> list[str]:
    smallest = smallest_sample(dataset.settings.test_methods)
    reasons = {
        "too small": f"it is too small, with under {smallest:,} methods to test on",
        "did not converge": "its sample did not converge at any size",
    }
    return [
        f"Java {version.java} has no test set: {reasons[version.test_status]}."
        for version in dataset.versions
        if version.test_status != "balanced"
    ]


def _main_sets(dataset: Dataset) -> Iterable[Sequence[object]]:
    for part in Part:
        for version in dataset.versions:
            is_main = part == Part.TEST or version.java == TRAINING_JAVA
            if is_main and version.parts[part].methods:
                yield [part.value, version.java, *_cells(version.parts[part])]


def _fine_tuning_sets(dataset: Dataset) -> Iterable[Sequence[object]]:
    return (
        [part.value, version.java, *_cells(version.parts[part])]
        for version in dataset.versions
        for part in (Part.TRAIN, Part.EVALUATION)
        if version.java != TRAINING_JAVA and version.parts[part].methods
    )


def _cells(size: Size) -> list[int]:
    return [size.repositories, size.methods, *size.cases.values()]


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell: object) -> str:
    if isinstance(cell, int | float):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.1f}"
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(str(cell).split()))
