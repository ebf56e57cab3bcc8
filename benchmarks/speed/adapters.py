"""What an adapter, and a switch between two, add to a request to the model in use.

python -m benchmarks.speed.adapters FOLDER
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.speed.half_lines import sample_gaps
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.java.lifetime import Target
from jdrift.models.adapters.peft_folder import Matrices, Widths
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore

_RANK = 16
# The level of the request before, and of the timed one. Java 25 is beyond the adapters' reach.
_ARMS = {"no adapter": (25, 25), "the same adapter": (17, 17), "a switch": (11, 17)}
_ELSEWHERE = "class A {\n  int f() {\n    return "


def main(folder: Path, sites: int = 30) -> None:
    model = load_model(selected_model(ModelStore(), print, print).stored, Device.CPU)
    times: dict[str, list[float]] = {arm: [] for arm in _ARMS}
    with TemporaryDirectory() as home:
        registry = Registry(model.manifest, Path(home))
        for java in (11, 17):
            registry.install(str(java), _idle_adapter(model.lora_widths, java), [java])
        completer = Completer(model, router=Router(model, registry))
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
