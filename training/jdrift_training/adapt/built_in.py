"""Makes the adapters that ship in the package, for the model in use.

python -m jdrift_training.adapt.built_in
"""

from dataclasses import replace
from pathlib import Path

import typer

from jdrift.errors import JdriftError
from jdrift.inference.router import Pinned
from jdrift.java.idioms import BASELINE
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.built_in import write_built_in
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice, progress_line
from jdrift_training.adapt.code import public_code, public_entries
from jdrift_training.adapt.pipeline import Adaptation, TrainingSettings
from jdrift_training.finetune.job import WarmStart

# By level. From Java 11 on, each adapter starts from the one before, and so knows its idioms too.
_EXAMPLES = {11: 1800, 17: 2400, 21: 1200, 25: 800, BASELINE: 1200}
_GATE_WINDOWS = 120


def main(mirrors: Path | None = None) -> None:
    """Keeps each adapter only if it beats the bare model. Run it again to resume."""
    store = ModelStore()
    if not (selected := stored_selection(store)):
        raise JdriftError("no model is in use: run `jdrift model use MODEL`")
    stored = selected.stored
    last: WarmStart | None = None
    learnt: set[str] = set()
    for level, examples in _EXAMPLES.items():
        settings = TrainingSettings(
            data_home() / "trained", None, _GATE_WINDOWS, examples=examples, strength=1.0
        )
        is_modern = level > BASELINE
        with progress_line() as progress:
            code = public_code(public_entries(level, is_modern), level, mirrors, progress, notice)
            unseen = [one for one in code.held_out if one.repository.name not in learnt]
            learnt |= {one.repository.name for one in code.training}
            code = replace(code, held_out=unseen)
            adaptation = Adaptation(stored, code, level, None, settings, progress)
            adaptation.require_enough()
            start = last if last and is_modern else adaptation.plain_start
            *_, matrices = adaptation.train_adapter(start)
            verdict = adaptation.judge(Pinned(), matrices)
        if verdict.is_better:
            write_built_in(stored.manifest.name, level, matrices)
            trained = Adapter.of(f"Java {level}", matrices)
            last = WarmStart(stored.manifest.name, beneath=trained, matrices=matrices)
        print(f"Java {level}: {verdict} It is {'written' if verdict.is_better else 'not written'}.")


if __name__ == "__main__":
    typer.run(main)
