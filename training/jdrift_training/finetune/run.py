"""From a job to a folder, which appears whole. Until then a checkpoint lies beside it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from jdrift.errors import JdriftError
from jdrift.models.provenance import TRAINING_FILE, is_private
from jdrift.progress import Progress
from jdrift.storage import Record, alone_with, draft_folder, move_into_place
from jdrift_training.finetune.checkpoints import Checkpoints
from jdrift_training.finetune.job import Evaluation, Training, TrainingJob
from jdrift_training.finetune.learner import Learner
from jdrift_training.finetune.loop import TrainingState, fit
from jdrift_training.finetune.workers import hardware, together

_SEARCH_STEPS = 10_000
_SEARCH_SHARE = 0.3


class _RateSearch(Record):
    tried: dict[str, Evaluation | None] = Field(default_factory=dict)
    """By the trial's fingerprint. None if it diverged."""


def train(
    job: TrainingJob,
    folder: Path,
    progress: Progress,
    rates: Sequence[float] = (),
) -> Training:
    """Resumes, or returns at once, if the folder is this job's. It never overwrites another.

    Several `rates` are each tried briefly first, and the best takes the place of the recipe's.
    """
    if not job.examples:
        raise JdriftError("there is nothing to train on: add code")
    fingerprint = job.fingerprint() + "".join(f" {rate}" for rate in rates)
    with alone_with(folder):
        if folder.exists() and any(folder.iterdir()):
            record = folder / TRAINING_FILE
            if record.exists() and (found := Training.read(record)).fingerprint == fingerprint:
                return found
            held = "another training" if record.exists() else "other files"
            raise JdriftError(f"{folder} holds {held}: name a new folder with --out, or delete it")

        if len(rates) > 1:
            job = _with_best_rate(job, rates, folder, progress)
        checkpoints = Checkpoints(_beside(folder, "checkpoint"), job.fingerprint())
        learner, state = _resume(job, checkpoints, progress)
        if state.has_diverged:
            checkpoints.delete()
            raise JdriftError(
                f"the training diverged at step {state.step}: lower the learning rate"
            )
        training = Training(
            model=job.start.model,
            from_scratch=job.start.from_scratch,
            recipe=job.recipe,
            fingerprint=fingerprint,
            private=job.is_private or is_private(job.start.model),
            examples=len(job.examples),
            steps=state.step,
            seconds=round(state.seconds, 1),
            device=hardware(),
            evaluations=[Evaluation(**one) for one in state.evaluations],
        )
        with draft_folder(folder) as draft:
            learner.save(draft)
            training.write(draft / TRAINING_FILE)
            if folder.exists():
                folder.rmdir()
            move_into_place(draft, folder)
        checkpoints.delete()
        _beside(folder, "search").unlink(missing_ok=True)
    return training


def _resume(
    job: TrainingJob, checkpoints: Checkpoints, progress: Progress
) -> tuple[Learner, TrainingState]:
    if (state := checkpoints.read()).step:
        progress(f"resuming from step {state.step:,}")
    return together(fit, job, state, keep=checkpoints.keep, progress=progress), state


def search_steps(job_steps: int, rates: int) -> int:
    """Of each trial: the study's number, unless the training itself is short."""
    return min(_SEARCH_STEPS, math.ceil(job_steps * _SEARCH_SHARE / rates))


def _with_best_rate(
    job: TrainingJob, rates: Sequence[float], folder: Path, progress: Progress
) -> TrainingJob:
    """The trials' time comes out of the budget."""
    if not job.evaluation:
        raise JdriftError("there is no evaluation set to choose a learning rate on: give just one")
    minutes, path = job.recipe.minutes, _beside(folder, "search")
    search = _RateSearch.read(path) if path.exists() else _RateSearch()
    brief = {
        "most_steps": search_steps(job.recipe.steps(len(job.examples)), len(rates)),
        "minutes": minutes and minutes * _SEARCH_SHARE / len(rates),
        "evaluations": 1,
    }
    merits = {}
    for rate in rates:
        trial = replace(job, recipe=job.recipe.model_copy(update={**brief, "learning_rate": rate}))
        if (key := trial.fingerprint()) not in search.tried:
            progress(f"trying a learning rate of {rate:g}")
            checkpoints = Checkpoints(_beside(folder, f"trial-{key}"), key)
            _, state = _resume(trial, checkpoints, progress)
            search.tried[key] = None if state.has_diverged else Evaluation(**state.evaluations[-1])
            search.write(path)
            checkpoints.delete()
        if evaluation := search.tried[key]:
            merits[rate] = evaluation.merit
    if not merits:
        raise JdriftError("the training diverged at every learning rate: give a lower one")
    best = max(merits, key=merits.__getitem__)
    progress(f"the best learning rate is {best:g}")
    rest = {"learning_rate": best, "minutes": minutes and minutes * (1 - _SEARCH_SHARE)}
    return replace(job, recipe=job.recipe.model_copy(update=rest))


def _beside(folder: Path, kind: str) -> Path:
    return folder.with_name(f"{folder.name}.{kind}")
