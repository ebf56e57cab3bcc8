"""Trains the adapters that ship in the package further, for the model in use.

python -m jdrift_training.adapt.built_in
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import typer

from jdrift.errors import JdriftError
from jdrift.inference.router import Pinned
from jdrift.java.idioms import BASELINE
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.built_in import built_in_adapters, write_built_in
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice, progress_line
from jdrift_training.adapt.code import TrainingCode, public_code, public_entries
from jdrift_training.adapt.gate import replaces_built_in
from jdrift_training.adapt.pipeline import Adaptation, TrainingSettings
from jdrift_training.finetune.job import WarmStart

# From Java 11 on, a level also gets what the levels before it learn, so it needs fewer examples.
_EXAMPLES = {11: 800, 17: 550, 21: 250, 25: 150, BASELINE: 400}
_SHARE_OF_PROMPTS = 0.6
# A trained adapter needs smaller steps than a new one.
_WARM_LEARNING_RATE = 6e-4
_GATE_WINDOWS, _GATE_PROMPTS = 120, 50


class _Result(NamedTuple):
    matrices: Matrices
    change: Matrices
    """The difference from the shipped adapter, which is known as a task vector."""
    passes: bool


def main(mirrors: Path | None = None) -> None:
    """Keeps each adapter only if it beats the one that ships. Run it again to resume."""
    if not (selected := stored_selection(ModelStore())):
        raise JdriftError("no model is in use: run `jdrift model use MODEL`")
    stored, name = selected.stored, selected.stored.manifest.name
    code = _code_by_level(sorted(_EXAMPLES), mirrors)
    passed: dict[int, Matrices] = {}
    learnt: Matrices = {}
    for level, count in _EXAMPLES.items():
        adaptation = Adaptation(stored, code[level], level, None, _settings(count), notice)
        # Java 8's adapter has no ancestor in common with the others, so their changes do not fit.
        matrices, learnt, passes = _train(adaptation, level, learnt if level > BASELINE else {})
        if passes:
            passed[level] = matrices
    # Nothing is written before the end, or a resumed run would start from its own results.
    for level, matrices in passed.items():
        write_built_in(name, level, matrices)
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


def _train(adaptation: Adaptation, level: int, learnt: Matrices) -> _Result:
    """Goes on from the shipped adapter plus `learnt`, the change that an older level has made."""
    name, served, start = adaptation.stored.manifest.name, Pinned(), adaptation.plain_start
    before: Matrices = {}
    if shipped := built_in_adapters(name).get(level):
        before = shipped.matrices()
        served = served.with_adapter(shipped.adapter, before, level)
        changed = {key: matrix + learnt.get(key, 0) for key, matrix in before.items()}
        start = WarmStart(name, beneath=Adapter.of(shipped.adapter.name, changed), matrices=changed)
        settings = replace(adaptation.settings, learning_rate=_WARM_LEARNING_RATE)
        adaptation = replace(adaptation, settings=settings)
    adaptation.require_enough()
    folder, _, matrices = adaptation.train_adapter(start)
    verdict = adaptation.judge(served, matrices)
    lines = adaptation.judge_prompts(served, matrices, _GATE_PROMPTS)
    passes = replaces_built_in(verdict, lines)
    figures = f"lines, {lines}; {verdict}" if lines else verdict
    print(f"Java {level}: {figures} {folder} {'passes' if passes else 'fails'}.", flush=True)
    return _Result(matrices, {key: matrices[key] - before[key] for key in before}, passes)


if __name__ == "__main__":
    typer.run(main)
