"""A training's state, in one file that is replaced whole."""

import time
from pathlib import Path

import torch

from jdrift.errors import JdriftError, first_line
from jdrift.storage import replacing
from jdrift_training.finetune.loop import TrainingState

SECONDS_BETWEEN_CHECKPOINTS = 30.0
# A large model is saved less often, so that saving takes at most one part in this many.
SAVING_ONE_IN = 50
_FORMAT = 1


class Checkpoints:
    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path = path
        self._owner = [_FORMAT, fingerprint]
        self._due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS

    def read(self) -> TrainingState:
        self._delete_drafts()
        if not self._path.exists():
            return TrainingState()
        try:
            saved = torch.load(self._path, "cpu", weights_only=True)
            owner, state = saved["owner"], TrainingState(**saved["state"])
        except Exception as error:  # zip, pickle and torch each have their own
            raise JdriftError(
                f"{self._path} is damaged ({first_line(error)}): delete it to start afresh"
            ) from error
        if owner != self._owner:
            raise JdriftError(
                f"{self._path} is from other data or settings: use those to resume, or delete it"
            )
        return state

    def keep(self, state: TrainingState) -> None:
        if (start := time.monotonic()) >= self._due:
            with replacing(self._path) as file:
                torch.save({"owner": self._owner, "state": vars(state)}, file)
            took = time.monotonic() - start
            self._due = start + max(SECONDS_BETWEEN_CHECKPOINTS, SAVING_ONE_IN * took)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _delete_drafts(self) -> None:
        """One that a killed run left may take gigabytes."""
        for path in self._path.parent.iterdir():
            if path.name.startswith(f".{self._path.name}."):
                path.unlink()
