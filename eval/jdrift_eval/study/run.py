"""Trains and tests each of a study's models, and skips what is done."""

from jdrift.models.provenance import TRAINING_FILE
from jdrift.progress import Progress
from jdrift_eval.bench.results import RunHeader, resuming
from jdrift_eval.bench.suites import open_suite
from jdrift_eval.study.design import SCRATCH, Arm
from jdrift_eval.study.folder import Study
from jdrift_eval.study.testing import Examinee, predictions
from jdrift_training.dataset.prepare import is_public
from jdrift_training.dataset.records import Part
from jdrift_training.finetune.job import Start, Training, TrainingJob
from jdrift_training.finetune.learner import example_writer, load_start
from jdrift_training.finetune.run import train

_CASES_BETWEEN_REPORTS = 250


def run_study(study: Study, model: str, progress: Progress) -> None:
    arms = list(study.design.arms.values())
    for number, arm in enumerate(arms, 1):

        def report(step: str, heading: str = f"{number} of {len(arms)}, {arm.name}") -> None:
            progress(f"{heading}: {step}")

        _test(study, arm, _trained(study, arm, model, report), report)


def _trained(study: Study, arm: Arm, model: str, progress: Progress) -> Training:
    folder = study.model_folder(arm)
    if (folder / TRAINING_FILE).exists():
        return Training.read(folder / TRAINING_FILE)
    start = Start(
        str(study.model_folder(arm.parent)) if arm.parent else model,
        from_scratch=arm.name == SCRATCH,
        study_tokens=study.preset.source_tokens,
    )
    writer = example_writer(load_start(start, progress))
    examples, evaluation = map(writer.study_examples, (arm.train, arm.evaluation))
    job = TrainingJob(start, arm.recipe, examples, evaluation, not is_public(study.dataset))
    return train(job, folder, progress, () if arm.parent else study.preset.rates)


def _test(study: Study, arm: Arm, training: Training, progress: Progress) -> None:
    header = RunHeader(
        model=arm.name, mode="paper", source=str(study.dataset), fingerprint=training.fingerprint
    )
    with resuming(study.results_file(arm), header) as (run, keep):
        done = {one.case.id for one in run.predictions}
        if not (left := [case for key, case in arm.tests.items() if key not in done]):
            return
        whole = arm.parent if arm.parent and arm.recipe.rank else arm
        adapter = study.model_folder(arm) if whole is not arm else None
        start = Start(str(study.model_folder(whole)))
        examinee = Examinee.load(start, adapter, study.preset.answer_tokens, progress)
        folders = open_suite(study.dataset, Part.TEST, 0).folders
        for count, prediction in enumerate(predictions(examinee, left, folders), len(done) + 1):
            keep(prediction)
            if count % _CASES_BETWEEN_REPORTS == 0:
                progress(f"tested on {count:,} of {len(arm.tests):,} cases")
