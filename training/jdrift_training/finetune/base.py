"""Full fine-tuning on one version's methods, with the study's prompts."""

import math
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.progress import Progress
from jdrift_training.dataset.cases import sample
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.prepare import is_public
from jdrift_training.dataset.records import DATASET_FILE, Part
from jdrift_training.finetune.job import Recipe, Start, TrainingJob
from jdrift_training.finetune.learner import example_writer, load_start
from jdrift_training.finetune.workers import is_on_cpu

# More cases than a minute can use; and few enough to judge by, that judging stays a small part.
_CASES_A_MINUTE_ON_CPU, _CASES_A_MINUTE_ON_GPU = 2_000, 20_000
_ONE_JUDGED_IN = 500
_FEWEST_JUDGED = 100


def base_job(
    start: Start, recipe: Recipe, dataset: Path, java: int, progress: Progress
) -> TrainingJob:
    if not (dataset / DATASET_FILE).is_file():
        raise JdriftError(f"{dataset} holds no dataset: run `jdrift corpus` and `jdrift dataset`")
    train, evaluation = (
        [case for case in read_cases(part.file(dataset)) if case.java == java]
        for part in (Part.TRAIN, Part.EVALUATION)
    )
    if not (train and evaluation):
        raise JdriftError(
            f"{dataset} has no {'evaluation' if train else 'training'} set for Java {java}:"
            " see its README.md"
        )
    rate = _CASES_A_MINUTE_ON_CPU if is_on_cpu() else _CASES_A_MINUTE_ON_GPU
    most = math.ceil(rate * max(1, recipe.minutes or 1))
    writer = example_writer(load_start(start, progress))
    progress("Building prompts")
    examples = writer.study_examples(sample(train, most))
    if writer.format.learns_running_text:
        examples = [example.also_learning(len(example)) for example in examples]
    judged = sample(evaluation, max(_FEWEST_JUDGED, most // _ONE_JUDGED_IN))
    return TrainingJob(
        start, recipe, examples, writer.study_examples(judged), not is_public(dataset)
    )
