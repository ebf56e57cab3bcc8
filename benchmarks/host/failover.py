"""Two replicas behind nginx, under load, while adapters are swapped and one replica is killed.

python -m benchmarks.host.failover

Each answer is held against the local one for that user's text and the adapter that it names.
It installs adapters, so give it a JDRIFT_HOME of its own.
"""

import itertools
import os
import tempfile
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.host.rig import completer_for, start_host, start_nginx, write_certificate
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.java.availability import Target
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.adapters.registry import Registry
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice

JAVA = 17
_TOLERANCE = 1e-3
_ANSWERS_A_SWAP = 3
_FIELDS = "price", "count", "total", "width", "depth", "index", "limit", "score"


def ride_out(
    model: OnnxModel, requests: Sequence[Request], adapters: Sequence[Matrices], swaps: int
) -> Counter[str]:
    """A user for each request. `model` is the one in use, in fp32."""
    # Only a workspace's own file is sent to a host.
    (workspace := data_home() / "workspace").mkdir(exist_ok=True)
    (path := workspace / "A.java").touch()
    requests = [replace(one, path=path, project=ProjectIndex(workspace)) for one in requests]
    registry, local = Registry(model.manifest), Completer.local(model, router=Router(model))
    expected = {}
    for number, matrices in enumerate(adapters):
        registry.install(f"adapter {number}", matrices, [JAVA])
        for user, request in enumerate(requests):
            suggestion = local.complete(request)
            expected[user, suggestion.route.adapter] = suggestion
    if any(_are_alike(*pair) for pair in itertools.combinations(expected.values(), 2)):
        raise JdriftError("two users or adapters have one answer, so a mix would not show")

    outcomes: list[str] = []
    answered, is_over = threading.Semaphore(0), threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        start_host(data_home(), "--fp32") as first,
        start_host(data_home(), "--fp32") as second,
    ):
        os.environ["SSL_CERT_FILE"] = str(write_certificate(Path(folder, "tls"))[0])

        def keep_asking(user: int) -> None:
            while not is_over.is_set():
                try:
                    answer = completers[user].complete(requests[user])
                    is_right = _are_alike(answer, expected[user, answer.route.adapter])
                    outcomes.append("right" if is_right else "mixed")
                except Exception as error:
                    outcomes.append(f"error: {error!r}")
                answered.release()

        with (
            start_nginx(Path(folder), [first, second]) as url,
            ThreadPoolExecutor(len(requests)) as pool,
        ):
            completers = [completer_for(first.new_user(url)) for _ in requests]
            pool.map(keep_asking, range(len(requests)))
            try:
                for swap in range(swaps):
                    for _ in range(_ANSWERS_A_SWAP):
                        answered.acquire()
                    number = swap % len(adapters)
                    registry.install(f"adapter {number}", adapters[number], [JAVA])
                    registry.remove(f"adapter {(number - 1) % len(adapters)}", None)
                    if swap == swaps // 2:
                        calls = {
                            one: one.metrics()["call_seconds_count"] for one in (first, second)
                        }
                        max(calls, key=calls.__getitem__).process.kill()
            finally:
                is_over.set()
    return Counter(outcomes)


def _are_alike(first: Suggestion, second: Suggestion) -> bool:
    """Down to the figures that they were ranked by."""
    return (first.choices, len(first.options)) == (second.choices, len(second.options)) and all(
        own.features.keys() == other.features.keys()
        and all(
            abs(value - other.features[name]) < _TOLERANCE for name, value in own.features.items()
        )
        for own, other in zip(first.options, second.options, strict=True)
    )


def main(swaps: int = 100) -> None:
    model = load_model(selected_model(ModelStore(), notice, notice).stored, Device.CPU, exact=True)
    heads = (
        f"class A {{\n  int {one};\n  int get{one.title()}() {{\n    return " for one in _FIELDS
    )
    requests = [Request(f"{head}\n  }}\n}}\n", len(head), True, Target(JAVA)) for head in heads]
    chance = np.random.default_rng(0)
    adapters = [
        {
            name: chance.normal(0, 0.03, (width, 4) if name.endswith("A") else (4, width)).astype(
                "f4"
            )
            for name, width in model.lora_widths.items()
            if ".v" in name
        }
        for _ in range(3)
    ]
    print(dict(ride_out(model, requests, adapters, swaps)))


if __name__ == "__main__":
    typer.run(main)
