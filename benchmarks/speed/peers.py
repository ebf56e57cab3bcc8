"""Cold T5 requests beside CTranslate2 and Optimum: the same weights, prompts and threads.

python -m benchmarks.speed.peers PEERS_PYTHON
"""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import typer

from benchmarks.speed import peer_worker
from benchmarks.speed.floor import measure_floor
from jdrift.inference.interface import generate
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.runtime import Device, thread_count
from jdrift.models.acquire import acquire
from jdrift.models.formats.span import SENTINEL
from jdrift.models.prompt import Prompt
from jdrift.models.store import ModelStore
from jdrift.scoring.cases import line_cases
from jdrift.storage import data_home
from jdrift.terminal import print_table, progress_line

TOKENS_IN, TOKENS_OUT = 256, 12
_WARM_UP_ROUNDS = 3
# Lets the last engine's threads stop spinning before the next is timed.
_PAUSE_SECONDS = 0.3

Timer = Callable[[list[int]], float]


def main(peers_python: Path, model: str = "google-t5/t5-base", rounds: int = 40) -> None:
    with progress_line() as progress:
        ours = load_model(acquire(ModelStore(), model, progress), Device.CPU)
    with ExitStack() as stack:
        timers: dict[str, Timer] = {f"jdrift {ours.precision}": lambda ids: _time_ours(ours, ids)}
        for engine in peer_worker.ENGINES:
            timers[engine] = stack.enter_context(_peer(peers_python, engine, model))
        times: dict[str, list[float]] = {engine: [] for engine in timers}
        # In turns, so that a busy moment on the machine costs each engine alike.
        for source in _sources(ours, _WARM_UP_ROUNDS + rounds):
            for engine, timer in timers.items():
                time.sleep(_PAUSE_SECONDS)
                times[engine].append(timer(source))

    times = {engine: values[_WARM_UP_ROUNDS:] for engine, values in times.items()}
    baseline = median(next(iter(times.values())))
    print(f"{model}, {TOKENS_IN} in, {TOKENS_OUT} out, {thread_count()} threads, {rounds} prompts")
    print(measure_floor())
    print_table(
        ["engine", "median ms", "p90 ms", "times jdrift's median"],
        (
            [
                engine,
                f"{median(ms):.0f}",
                f"{quantiles(ms, n=10)[-1]:.0f}",
                f"{median(ms) / baseline:.2f}",
            ]
            for engine, ms in times.items()
        ),
    )


def _sources(model: OnnxModel, count: int) -> list[list[int]]:
    """Different windows of Java, each with a mask."""
    controls = model.vocabulary.controls
    java = model.vocabulary.encode(" ".join(case.answer for case in line_cases()))
    spare = len(java) - TOKENS_IN
    windows = (java[index * spare // count :][: TOKENS_IN - 2] for index in range(count))
    return [[*ids[:192], controls[SENTINEL], *ids[192:], controls["</s>"]] for ids in windows]


def _time_ours(model: OnnxModel, source: list[int]) -> float:
    model.forget()
    start = time.perf_counter()
    prompt = Prompt(tuple(source), (model.manifest.decoder_start or 0,))
    list(islice(generate(model, prompt), TOKENS_OUT))
    return 1000 * (time.perf_counter() - start)


@contextmanager
def _peer(python: Path, engine: str, model: str) -> Iterator[Timer]:
    cache = data_home() / "peers" / engine.replace(" ", "-") / model.replace("/", "-")
    command = [
        str(python),
        "-P",
        peer_worker.__file__,
        engine,
        model,
        str(cache),
        str(thread_count()),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as worker:

        def timer(source: list[int]) -> float:
            assert worker.stdin and worker.stdout
            print(json.dumps([source, TOKENS_OUT]), file=worker.stdin, flush=True)
            ms, tokens = json.loads(worker.stdout.readline())
            assert len(tokens) == TOKENS_OUT, f"{engine} wrote {len(tokens)} tokens"
            return float(ms)

        yield timer


if __name__ == "__main__":
    typer.run(main)
