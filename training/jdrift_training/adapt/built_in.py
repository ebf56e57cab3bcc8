"""Trains the adapters that ship in the package further, for the model in use.

python -m jdrift_training.adapt.built_in
"""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import torch
import typer

from jdrift.errors import JdriftError
from jdrift.inference.router import Pinned
from jdrift.java.idioms import BASELINE
from jdrift.models.adapters.built_in import built_in_adapters, write_built_in
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore, StoredModel
from jdrift.storage import data_home
from jdrift.terminal import notice, progress_line
from jdrift_training.adapt.code import TrainingCode, public_code, public_entries
from jdrift_training.adapt.gate import replaces_built_in
from jdrift_training.adapt.pipeline import Adaptation, TrainingSettings
from jdrift_training.finetune.job import WarmStart

# The examples by level, for each of two processes. Both take about as long.
_EXAMPLES = ({17: 1100, 21: 1100}, {25: 650, 11: 650, BASELINE: 650})
_SHARE_OF_PROMPTS = 0.6
# A trained adapter loses more than it gains at the rate that suits a new one.
_WARM_LEARNING_RATE = 3e-4
_GATE_WINDOWS, _GATE_PROMPTS = 120, 100


class _Task(NamedTuple):
    stored: StoredModel
    level: int
    code: TrainingCode
    settings: TrainingSettings


def main(mirrors: Path | None = None) -> None:
    """Keeps each adapter only if it beats the one that ships. Run it again to resume."""
    if not (selected := stored_selection(ModelStore())):
        raise JdriftError("no model is in use: run `jdrift model use MODEL`")
    stored = selected.stored
    code = _code_by_level(sorted(level for share in _EXAMPLES for level in share), mirrors)
    shares = [
        [_Task(stored, level, code[level], _settings(count)) for level, count in share.items()]
        for share in _EXAMPLES
    ]
    # Nothing is written before the end, or a resumed run would start from its own results.
    for level, matrices in _train_side_by_side(shares).items():
        write_built_in(stored.manifest.name, level, matrices)
        print(f"Java {level} is written.")


def _settings(examples: int) -> TrainingSettings:
    return TrainingSettings(
        data_home() / "trained",
        None,
        _GATE_WINDOWS,
        examples=examples,
        strength=1.0,
        share_of_prompts=_SHARE_OF_PROMPTS,
    )


def _code_by_level(levels: list[int], mirrors: Path | None) -> dict[int, TrainingCode]:
    """An adapter may descend from an older level's, so it is not judged on what that one learnt."""
    by_level: dict[int, TrainingCode] = {}
    learnt: set[str] = set()
    with progress_line() as progress:
        for level in levels:
            entries = public_entries(level, level > BASELINE)
            code = public_code(entries, level, mirrors, progress, notice)
            unseen = [one for one in code.held_out if one.repository.name not in learnt]
            learnt |= {one.repository.name for one in code.training}
            by_level[level] = replace(code, held_out=unseen)
    return by_level


def _train_side_by_side(shares: list[list[_Task]]) -> dict[int, Matrices]:
    """Building examples uses one core, so two processes do more than one with two threads."""
    if len(shares) == 1:
        return _train_each(shares[0], [])
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    with ProcessPoolExecutor(len(shares), get_context("spawn")) as pool:
        own_cores = (cores[at :: len(shares)] for at in range(len(shares)))
        results = pool.map(_train_each, shares, own_cores)
        return {level: matrices for passed in results for level, matrices in passed.items()}


def _train_each(tasks: list[_Task], cores: list[int]) -> dict[int, Matrices]:
    """Returns the adapters that pass the gate. With no `cores`, it uses all."""
    if cores:
        os.sched_setaffinity(0, cores)
        torch.set_num_threads(len(cores))
    passed = {}
    while tasks:
        task = tasks.pop(0)  # This frees the indexes of the last task's repositories.
        if matrices := _train(*task):
            passed[task.level] = matrices
    return passed


def _train(
    stored: StoredModel, level: int, code: TrainingCode, settings: TrainingSettings
) -> Matrices | None:
    name, served, start = stored.manifest.name, Pinned(), None
    if shipped := built_in_adapters(name).get(level):
        start = WarmStart(name, beneath=shipped.adapter, matrices=shipped.matrices())
        served = served.with_adapter(shipped.adapter, start.matrices, level)
        settings = replace(settings, learning_rate=_WARM_LEARNING_RATE)
    adaptation = Adaptation(stored, code, level, None, settings, notice)
    adaptation.require_enough()
    folder, _, matrices = adaptation.train_adapter(start or adaptation.plain_start)
    verdict = adaptation.judge(served, matrices)
    lines = adaptation.judge_prompts(served, matrices, _GATE_PROMPTS)
    passes = replaces_built_in(verdict, lines)
    figures = f"lines, {lines}; {verdict}" if lines else verdict
    print(f"Java {level}: {figures} {folder} {'passes' if passes else 'fails'}.", flush=True)
    return matrices if passes else None


if __name__ == "__main__":
    typer.run(main)
