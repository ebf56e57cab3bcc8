"""What this machine can do at best: how fast it reads memory, and multiplies 8-bit integers.

python -m benchmarks.speed.floor
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jdrift.convert.graph import Graph
from jdrift.inference.runtime import Device, LoadedGraph, thread_count

_BYTES = 512_000_000
_TOKENS, _WIDTH, _LAYERS = 256, 1024, 16
_TRIES = 7


@dataclass(frozen=True)
class Floor:
    bytes_a_second: float
    products_a_second: float

    def __str__(self) -> str:
        memory, products = self.bytes_a_second / 1e9, self.products_a_second / 1e9
        return f"memory is read at {memory:.0f} GB/s; {products:.0f} billion int8 products a second"


def measure_floor() -> Floor:
    parts = np.array_split(np.ones(_BYTES // 8, np.int64), thread_count())
    with ThreadPoolExecutor(len(parts)) as pool:
        reading = _least_seconds(lambda: list(pool.map(np.max, parts)))
    chance = np.random.default_rng(0)
    with TemporaryDirectory() as scratch:
        graph = Graph(path := Path(scratch, "products.onnx"), "int8-dynamic")
        x = graph.input("x", [_TOKENS, _WIDTH])
        for _ in range(_LAYERS):
            x = graph.linear(x, chance.normal(0, 0.03, (_WIDTH, _WIDTH)).astype(np.float32))
        graph.output("y", x)
        graph.save()
        session, ones = LoadedGraph(path, Device.CPU), np.ones((_TOKENS, _WIDTH), np.float32)
        multiplying = _least_seconds(lambda: session.run({"x": ones}))
    return Floor(_BYTES / reading, _TOKENS * _WIDTH**2 * _LAYERS / multiplying)


def _least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(_TRIES):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    print(measure_floor())
