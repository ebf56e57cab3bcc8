"""The study's sizes and settings: the paper's own, and a laptop's."""

from pydantic import BaseModel

from jdrift_training.dataset.records import SplitBy
from jdrift_training.finetune.job import Recipe


class Preset(BaseModel, frozen=True):
    models: tuple[str, ...]
    """The first that can be had is used."""
    split_by: SplitBy
    source_tokens: int
    answer_tokens: int
    pretrained: Recipe
    scratch: Recipe
    rates: tuple[float, ...] = ()
    """The learning rates to search among, for those two."""
    second: Recipe
    """The second fine-tuning, on one version."""
    versions: tuple[int, ...] | None = None
    """Those that get a second fine-tuning. None for all that can."""
    base_cases: int | None = None
    second_cases: int | None = None
    evaluation_cases: int | None = None
    cell_cases: int | None = None
    """Tested for each version and scenario. In all four, None takes every case."""
    experiment_cell_cases: int
    """Never every case: the tested repositories must have methods left to train on."""


_PAPER = Recipe(learning_rate=5e-5, batch_size=12, epochs=15, evaluations=85, dropout=True)

PRESETS = {
    "paper": Preset(
        models=("Salesforce/codet5-base",),
        split_by=SplitBy.METHOD,
        source_tokens=512,
        answer_tokens=256,
        pretrained=_PAPER,
        scratch=_PAPER,
        rates=(1e-5, 2e-5, 5e-5),
        second=_PAPER.model_copy(update={"epochs": 5, "evaluations": 5}),
        experiment_cell_cases=300,
    ),
    "laptop": Preset(
        models=("Salesforce/codet5-small", "google-t5/t5-small"),
        split_by=SplitBy.REPOSITORY,
        source_tokens=128,
        answer_tokens=96,
        pretrained=Recipe(learning_rate=1e-3, batch_size=16, evaluations=8),
        scratch=Recipe(learning_rate=5e-4, batch_size=16, evaluations=8),
        second=Recipe(learning_rate=3e-3, batch_size=16, rank=16),
        versions=(5, 11, 17, 21),
        base_cases=12_800,
        second_cases=1_920,
        evaluation_cases=300,
        cell_cases=100,
        experiment_cell_cases=100,
    ),
}
