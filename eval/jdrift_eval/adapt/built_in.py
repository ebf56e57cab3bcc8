"""Makes the adapters that ship in the package, for the model in use.

python -m jdrift_eval.adapt.built_in
"""

from pathlib import Path

import typer

from jdrift.errors import JdriftError
from jdrift.inference.router import Pinned
from jdrift.models.adapters.built_in import write_built_in
from jdrift.models.selection import read_selection
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice, progress_line
from jdrift_eval.adapt.code import code_of
from jdrift_eval.adapt.pipeline import Adaptation, Settings

# By level. The older ones have fewer idioms to teach.
_EXAMPLES = {17: 1200, 21: 1200, 11: 500, 8: 300}
_GATE_WINDOWS = 150


def main(java: list[int] | None = None, mirrors: Path | None = None) -> None:
    """Each is judged against no adapter, and kept only if it passes. Run it again to resume."""
    store = ModelStore()
    selection = read_selection(store)
    if not (stored := store.find(selection.name) if selection else None):
        raise JdriftError("no model is in use: run `jdrift model use MODEL`")
    for level in java or _EXAMPLES:
        examples = _EXAMPLES.get(level, max(_EXAMPLES.values()))
        settings = Settings(data_home() / "trained", None, _GATE_WINDOWS, examples=examples)
        with progress_line() as progress, code_of([], level, mirrors, progress, notice) as code:
            adaptation = Adaptation(stored, code, level, None, settings, progress)
            adaptation.require_enough()
            *_, matrices = adaptation.train_adapter(adaptation.plain_start)
            verdict = adaptation.judge(Pinned(), matrices)
        if verdict.is_better:
            write_built_in(stored.manifest.name, level, matrices)
        print(f"Java {level}: {verdict} It is {'kept' if verdict.is_better else 'left out'}.")


if __name__ == "__main__":
    typer.run(main)
