"""What an adapter, and a switch between two, add to the work of the model in use.

python -m benchmarks.speed.adapters FOLDER
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.speed.half_lines import Gap, sample_gaps
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.java.availability import Target
from jdrift.java.sites import find_site
from jdrift.models.adapters.peft_folder import Matrices, Widths
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.terminal import print_table

_LEVEL, _OTHER_LEVEL = 17, 11
_STEPS = 10
_ELSEWHERE = "class A {\n  int f() {\n    return "
_WORK = "a request", "reading its prompt", "a step"


def main(folder: Path, sites: int = 30, rank: int = 8, blocks: int = 12) -> None:
    """The adapters have that rank on every linear layer of the last so many blocks."""
    stored = selected_model(ModelStore(), print, print).stored
    plain, adapted = load_model(stored, Device.CPU), load_model(stored, Device.CPU)
    with TemporaryDirectory() as home:
        registry = Registry(stored.manifest, Path(home))
        for java in (_LEVEL, _OTHER_LEVEL):
            idle = _idle_adapter(adapted.lora_widths, rank, blocks, seed=java)
            registry.install(str(java), idle, [java])
        router = Router(adapted, registry)
        arms = {
            "no adapter": partial(_seconds_at, plain, None, _LEVEL),
            "the same adapter": partial(_seconds_at, adapted, router, _LEVEL),
            "a switch": partial(_seconds_at, adapted, router, _OTHER_LEVEL),
        }
        times: dict[str, list[list[float]]] = defaultdict(list)
        for number, gap in enumerate(sample_gaps(folder, sites)):
            for arm in np.roll(list(arms), number):
                times[arm].append(arms[arm](gap))

    def cells(arm: str) -> list[str]:
        ratios = np.median(np.divide(times[arm], times["no adapter"]), axis=0)
        medians = np.median(times[arm], axis=0)
        return [f"{1000 * s:.1f} ms, {r:.3f} times" for s, r in zip(medians, ratios, strict=True)]

    print_table(["", *_WORK], ([arm, *cells(arm)] for arm in arms))


def _seconds_at(model: OnnxModel, router: Router | None, earlier: int, gap: Gap) -> list[float]:
    """Of each kind of work. `earlier` is the level of the request before."""
    completer = Completer.local(model, router=router)
    completer.complete(Request(_ELSEWHERE, len(_ELSEWHERE), True, Target(earlier)))
    request = Request(gap.before + gap.after, len(gap.before), True, Target(_LEVEL), gap.path)
    whole = _seconds(partial(completer.complete, request))

    prompt = model.format.query(find_site(gap.before, gap.after)).prompt
    prompt = replace(prompt, adapter=router.route(_LEVEL).adapter if router else None)
    model.forget()
    reading, *steps = (
        _seconds(partial(model.scores, prompt.followed_by([7] * count), 1))
        for count in range(_STEPS + 1)
    )
    model.forget()
    return [whole, reading, median(steps)]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _idle_adapter(widths: Widths, rank: int, blocks: int, seed: int) -> Matrices:
    """It costs what any does, but changes no answer, so that every arm writes as much."""
    chance = np.random.default_rng(seed)
    block_of = {name: int(re.findall(r"\d+", name)[0]) for name in widths}
    last = max(block_of.values())
    return {
        name: chance.random((width, rank), np.float32)
        if name.endswith("_A")
        else np.zeros((rank, width), np.float32)
        for name, width in widths.items()
        if block_of[name] > last - blocks
    }


if __name__ == "__main__":
    typer.run(main)
