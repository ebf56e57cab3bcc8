"""What a dry run tells: where a corpus falls short of the paper's, and the time needed here."""

from dataclasses import dataclass
from pathlib import Path

from jdrift.models.provenance import TRAINING_FILE
from jdrift.progress import Progress
from jdrift_eval.study.design import Arm
from jdrift_eval.study.folder import Study
from jdrift_training.dataset.records import DATASET_FILE, Dataset, Part
from jdrift_training.finetune.job import Recipe, Start, TrainingJob
from jdrift_training.finetune.learner import example_writer, load_start
from jdrift_training.finetune.loop import TrainingState, fit
from jdrift_training.finetune.run import search_steps
from jdrift_training.finetune.workers import together

# Methods to train on and to test on, by version, from the paper's Tables 3 and 7.
_PAPER = {
    2: (1_530, 3_000),
    5: (3_549, 5_000),
    6: (63_379, 5_000),
    7: (94_405, 5_000),
    8: (724_130, 5_000),
    11: (92_153, 5_000),
    14: (1_160, 5_000),
    16: (2_169, 5_000),
    17: (915, 4_000),
}
_TIMED_STEPS = 6
# The cost of a case, as a share of training on one.
_EVALUATING, _TESTING = 0.3, 0.6


@dataclass(frozen=True)
class Shortfall:
    java: int
    part: Part
    methods: int
    paper_methods: int


def shortfalls(dataset: Path) -> list[Shortfall]:
    ours = {one.java: one.parts for one in Dataset.read(dataset / DATASET_FILE).versions}
    every = (
        Shortfall(java, part, ours[java][part].methods if java in ours else 0, size)
        for java, sizes in _PAPER.items()
        for part, size in zip((Part.TRAIN, Part.TEST), sizes, strict=True)
    )
    return [one for one in every if one.methods < one.paper_methods]


def time_needed(study: Study, model: str, progress: Progress) -> dict[str, float]:
    """Hours for what is left of each stage, from a few real steps of each kind of training."""
    design, start = study.design, Start(model, study_tokens=study.preset.source_tokens)
    writer = example_writer(load_start(start, progress))

    def seconds_a_case(recipe: Recipe) -> float:
        progress("Timing a few steps")
        examples = writer.study_examples(design.bases[0].train[: recipe.batch_size * _TIMED_STEPS])
        brief = recipe.model_copy(update={"epochs": _TIMED_STEPS, "most_steps": _TIMED_STEPS})
        ends: list[float] = []
        together(
            fit,
            TrainingJob(start, brief, examples),
            TrainingState(),
            keep=lambda s: ends.append(s.seconds),
        )
        # Without the first step, which warms a GPU up.
        return (ends[-1] - ends[0]) / ((len(ends) - 1) * recipe.batch_size)

    base_cost, second_cost = map(seconds_a_case, (study.preset.pretrained, study.preset.second))

    def training(arm: Arm) -> float:
        steps, evaluations = arm.recipe.steps(len(arm.train)), arm.recipe.evaluations
        if not arm.parent and (rates := len(study.preset.rates)):
            steps, evaluations = steps + rates * search_steps(steps, rates), evaluations + rates
        cases = steps * arm.recipe.batch_size + _EVALUATING * evaluations * len(arm.evaluation)
        return cases * (second_cost if arm.parent else base_cost)

    arms = design.arms.values()
    left = [arm for arm in arms if not (study.model_folder(arm) / TRAINING_FILE).exists()]
    seconds = {
        "training on Java 8": sum(training(arm) for arm in left if not arm.parent),
        "second fine-tunings": sum(training(arm) for arm in left if arm.parent),
        "testing": _TESTING * base_cost * sum(len(arm.tests) for arm in left),
    }
    return {stage: time / 3600 for stage, time in seconds.items()}
