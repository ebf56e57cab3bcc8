"""From a job to a folder, which appears whole. Until then a checkpoint lies beside it."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from jdrift.errors import JdriftError, first_line
from jdrift.models.store import Progress
from jdrift.storage import Record, alone_with, draft_folder, replacing
from jdrift_training.finetune.crew import hardware, together
from jdrift_training.finetune.job import TRAINING_FILE, Evaluation, Job, Training
from jdrift_training.finetune.loop import State, fit

SECONDS_BETWEEN_CHECKPOINTS = 30.0
# A large model is saved less often, so that saving takes at most one part in this many.
_SAVING_ONE_IN = 50
_SEARCH_STEPS = 10_000
_SEARCH_SHARE = 0.3
_FORMAT = 1


class _Search(Record):
    tried: dict[str, Evaluation] = {}  # noqa: RUF012 - pydantic copies it
    """By the trial's fingerprint."""


def train(
    job: Job,
    folder: Path,
    progress: Progress,
    rates: Sequence[float] = (),
) -> Training:
    """Resumes, or returns at once, if the folder is this job's. It never overwrites another.

    With several `rates`, each is tried briefly first.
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
        checkpoints = _Checkpoints(_beside(folder, "checkpoint"), job.fingerprint())
        state = checkpoints.read()
        if state.step:
            progress(f"resuming from step {state.step:,}")
        learner = together(fit, job, state, keep=checkpoints.keep, progress=progress)
        training = Training(
            model=job.start.model,
            from_scratch=job.start.from_scratch,
            recipe=job.recipe,
            fingerprint=fingerprint,
            private=job.is_private,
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
            draft.rename(folder)
        checkpoints.delete()
        _beside(folder, "search").unlink(missing_ok=True)
    return training


def search_steps(job_steps: int, rates: int) -> int:
    """Of each trial: the study's number, unless the training itself is short."""
    return min(_SEARCH_STEPS, math.ceil(job_steps * _SEARCH_SHARE / rates))


def _with_best_rate(job: Job, rates: Sequence[float], folder: Path, progress: Progress) -> Job:
    """The trials' time comes out of the budget."""
    if not job.evaluation:
        raise JdriftError("there is no evaluation set to choose a learning rate on: give just one")
    minutes, path = job.recipe.minutes, _beside(folder, "search")
    search = _Search.read(path) if path.exists() else _Search()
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
            together(fit, trial, state := State(), progress=progress)
            search.tried[key] = Evaluation(**state.evaluations[-1])
            search.write(path)
        merits[rate] = search.tried[key].merit
    best = max(merits, key=merits.__getitem__)
    progress(f"the best learning rate is {best:g}")
    rest = {"learning_rate": best, "minutes": minutes and minutes * (1 - _SEARCH_SHARE)}
    return replace(job, recipe=job.recipe.model_copy(update=rest))


def _beside(folder: Path, kind: str) -> Path:
    return folder.with_name(f"{folder.name}.{kind}")


class _Checkpoints:
    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path = path
        self._owner = [_FORMAT, fingerprint]
        self._due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS

    def read(self) -> State:
        self._delete_drafts()
        if not self._path.exists():
            return State()
        try:
            saved = torch.load(self._path, "cpu", weights_only=True)
            owner, state = saved["owner"], State(**saved["state"])
        except Exception as error:  # zip, pickle and torch each have their own
            raise JdriftError(
                f"{self._path} is damaged ({first_line(error)}): delete it to start afresh"
            ) from error
        if owner != self._owner:
            raise JdriftError(
                f"{self._path} is from other data or settings: use those to resume, or delete it"
            )
        return state

    def keep(self, state: State) -> None:
        if (start := time.monotonic()) >= self._due:
            with replacing(self._path) as file:
                torch.save({"owner": self._owner, "state": vars(state)}, file)
            took = time.monotonic() - start
            self._due = start + max(SECONDS_BETWEEN_CHECKPOINTS, _SAVING_ONE_IN * took)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _delete_drafts(self) -> None:
        """One that a killed run left may take gigabytes."""
        for path in self._path.parent.iterdir():
            if path.name.startswith(f".{self._path.name}."):
                path.unlink()
