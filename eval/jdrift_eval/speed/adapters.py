"""What an adapter, and a switch between two, add to a request to the model in use.

python -m jdrift_eval.speed.adapters FOLDER
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import typer

from jdrift.completion.completer import Completer, Request
from jdrift.java.lifetime import Target
from jdrift.models.adapters.peft_folder import Matrices, Widths
from jdrift.models.adapters.router import Router
from jdrift.models.adapters.shelf import Shelf
from jdrift.models.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift_eval.gaps import sample_gaps

_RANK = 16
# The level of the request before, and of the timed one. Java 25 is beyond the adapters' reach.
_ARMS = {"no adapter": (25, 25), "the same adapter": (17, 17), "a switch": (11, 17)}
_ELSEWHERE = "class A {\n  int f() {\n    return "


def main(folder: Path, sites: int = 30) -> None:
    model = selected_model(ModelStore(), print, print).stored.load(Device.CPU)
    times: dict[str, list[float]] = {arm: [] for arm in _ARMS}
    with TemporaryDirectory() as home:
        shelf = Shelf(model.manifest, Path(home))
        for java in (11, 17):
            shelf.install(str(java), _idle_adapter(model.lora_widths, java), [java])
        completer = Completer(model, router=Router(shelf, model.lora_widths))
        for number, gap in enumerate(sample_gaps(folder, sites)):
            for arm in np.roll(list(_ARMS), number):
                earlier, level = map(Target, _ARMS[arm])
                completer.complete(Request(_ELSEWHERE, len(_ELSEWHERE), True, earlier))
                start = time.perf_counter()
                completer.complete(
                    Request(gap.before + gap.after, len(gap.before), True, level, gap.path)
                )
                times[arm].append(1000 * (time.perf_counter() - start))
    for arm, own in times.items():
        ratio = median(np.divide(own, times["the same adapter"]))
        print(f"{arm}: {median(own):.0f} ms; site by site, {ratio:.3f} times the same adapter's")


def _idle_adapter(widths: Widths, seed: int) -> Matrices:
    """It costs what any does, but changes no answer, so that every arm writes as much."""
    chance = np.random.default_rng(seed)
    return {
        name: chance.random((width, _RANK), np.float32)
        if name.endswith("_A")
        else np.zeros((_RANK, width), np.float32)
        for name, width in widths.items()
    }


if __name__ == "__main__":
    typer.run(main)
