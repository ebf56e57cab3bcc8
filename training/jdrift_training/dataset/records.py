"""A dataset on disk: this description, a card, and one Parquet file for each set."""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from jdrift.scoring.masking import Scenario
from jdrift.storage import Record
from jdrift_training.corpus.records import Failure, Repository

DATASET_FILE = "dataset.json"
CARD_FILE = "README.md"
TRAINING_JAVA = 8
"""The study trains on this version. Another's training set is its fine-tuning set."""

TestStatus = Literal["balanced", "too small", "did not converge"]


class Part(StrEnum):
    TRAIN = "train"
    EVALUATION = "evaluation"
    TEST = "test"

    def file(self, dataset: Path) -> Path:
        return dataset / f"{self.value}.parquet"


class SplitBy(StrEnum):
    REPOSITORY = "repository"
    METHOD = "method"


class Settings(BaseModel, frozen=True):
    seed: int = 0
    split_by: SplitBy = SplitBy.REPOSITORY
    test_methods: int = 5000


class Size(BaseModel, frozen=True):
    repositories: int
    methods: int
    cases: dict[Scenario, int]


class Version(BaseModel, frozen=True):
    java: int
    whole: Size
    parts: dict[Part, Size]
    test_status: TestStatus
    test_metrics: dict[str, float]


class Dataset(Record):
    corpus: Path
    repositories: list[Repository]
    skipped: list[Failure]
    settings: Settings
    counts: dict[str, int]
    """Files and methods that were read, and how many each filter left out."""
    metrics: dict[str, float]
    versions: list[Version]
