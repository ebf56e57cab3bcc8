"""Checks that a device computes what the CPU does, and prints its latency and throughput.

python -m benchmarks.speed.gpu [MODEL]...

Models are exported afresh into a scratch folder, so that they have half-precision graphs.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.runtime import Device, require_cuda
from jdrift.models.acquire import acquire
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore, StoredModel
from jdrift.scoring import checks
from jdrift.scoring.cases import line_cases
from jdrift.terminal import notice, print_table, progress_line

_MODELS = "google-t5/t5-base", FALLBACK_MODEL
_TOKENS, _BATCH, _RANK = 12, 32, 4
# CUDA multiplies fp32 matrices with a 10-bit mantissa by default.
_MOST_ERROR, _MOST_ERROR_SERVED = 0.02, 0.1

Row = tuple[str, str, bool]


def main(
    models: Annotated[list[str] | None, typer.Argument()] = None, device: Device = Device.CUDA
) -> None:
    passed = True
    try:
        if device == Device.CUDA:
            require_cuda()
        for name in models or _MODELS:
            with TemporaryDirectory() as home, progress_line() as progress:
                rows = list(_check(acquire(ModelStore(Path(home)), name, progress), device))
            print_table(
                [name, "", ""], ([what, found, "" if ok else "FAILED"] for what, found, ok in rows)
            )
            passed &= all(ok for _, _, ok in rows)
    except JdriftError as error:
        notice(str(error))
        passed = False
    raise typer.Exit(not passed)


def _check(stored: StoredModel, device: Device) -> Iterator[Row]:
    cpu = load_model(stored, Device.CPU, exact=True)
    exact, served = load_model(stored, device, exact=True), load_model(stored, device)
    prompts = [checks.query_for(cpu, case).prompt for case in line_cases()[:_BATCH]]
    yield (
        "device",
        f"{served.device}, {served.precision}",
        device == Device.CPU or served.precision == "fp16",
    )
    agreement = checks.agreement(checks.top_tokens(cpu), checks.top_tokens(served))
    yield (
        "top-1 agreement with fp32 on the CPU",
        f"{agreement:.1%}",
        agreement >= checks.MIN_AGREEMENT,
    )
    adapter, matrices = Adapter("random", "random"), _random_matrices(cpu)
    for one in (cpu, exact, served):
        one.adapters.pin(adapter, matrices)
    adapted = replace(prompts[0], adapter=adapter)
    for model, most in ((exact, _MOST_ERROR), (served, _MOST_ERROR_SERVED)):
        for what, prompt in {"scores": prompts[0], "with an adapter": adapted}.items():
            wanted, found = (one.scores(prompt.followed_by([7, 8]), 2) for one in (cpu, model))
            error = float(np.linalg.norm(found - wanted) / np.linalg.norm(wanted))
            yield f"{model.precision}, {what}", f"{error:.1e} relative error", error < most

    yield "a cold request", f"{checks.median_ms(checks.run_easy_cases(served)):.0f} ms", True
    served.step(prompts[0])
    longer = (prompts[0].followed_by([7] * count) for count in range(1, 50))
    step = median(_seconds(partial(served.step, prompt)) for prompt in longer)
    yield "one step", f"{1000 * step:.1f} ms, or {1 / step:,.0f} tokens a second", True
    if exact.weights.takes_batches:
        together = exact.weights.write_all(prompts, -1, _TOKENS)
        alone = [exact.weights.write_all([one], -1, _TOKENS)[0] for one in prompts]
        same = checks.agreement([*chain(*alone)], [*chain(*together)])
        yield "a batch writes what its prompts do alone", f"{same:.0%}", same >= 0.9
        seconds = _seconds(lambda: exact.weights.write_all(prompts, -1, _TOKENS))
        yield f"batches of {len(prompts)}", f"{len(prompts) / seconds:,.1f} cases a second", True


def _random_matrices(model: OnnxModel) -> Matrices:
    chance = np.random.default_rng(0)
    matrices = {
        name: chance.normal(0, 0.05, (width, _RANK) if name.endswith("A") else (_RANK, width))
        for name, width in model.lora_widths.items()
    }
    return {name: matrix.astype(np.float32) for name, matrix in matrices.items()}


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
