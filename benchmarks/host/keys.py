"""Real Java typed key by key, locally and through a host: the same answers, and how much later.

python -m benchmarks.host.keys FOLDER [--round-trip-ms 20]
python -m benchmarks.host.keys FOLDER --cases 100 --fp32

With --cases it asks once at each of so many places, by turns automatically and manually.
It adds tokens and events, so give it a JDRIFT_HOME of its own.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.host.rig import delayed, start_host
from benchmarks.speed.sessions import Visit, sample_visits
from jdrift.completion.analysis import Silence, site_of
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.completion.request import Request, Suggestion
from jdrift.host.laptop.backend import HostBackend
from jdrift.host.laptop.client import Client
from jdrift.host.laptop.model import RemoteModel
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import Router
from jdrift.inference.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice, print_table


class Pair(NamedTuple):
    is_automatic: bool
    local: Suggestion
    hosted: Suggestion
    local_ms: float
    hosted_ms: float
    round_trips: int


def requests_of(visit: Visit, project: ProjectIndex) -> list[Request]:
    """Those at which a suggestion is due."""
    target = project.detector.level_of(visit.path).target
    every = (
        Request(key.before + key.after, len(key.before), True, target, visit.path, project)
        for key in visit.presses()
    )
    return [one for one in every if not isinstance(site_of(one), Silence)]


def project_at(folder: Path) -> ProjectIndex:
    project = ProjectIndex(folder.resolve())
    project.refresh()
    return project


def main(
    folder: Path, visits: int = 8, cases: int = 0, round_trip_ms: float = 20, fp32: bool = False
) -> None:
    project = project_at(folder)
    runs = [requests_of(one, project) for one in sample_visits(project.root, cases or visits)]
    if cases:
        chance = random.Random(0)
        runs = [[replace(chance.choice(run), automatic=bool(n % 2))] for n, run in enumerate(runs)]
        runs.sort(key=lambda run: (run[0].path, run[0].offset))
    pairs = list(_pairs(runs, round_trip_ms / 1000, fp32))
    same = sum(one.local.choices == one.hosted.choices for one in pairs)
    shown = sum(bool(one.local.choices) for one in pairs)
    print(f"{len(pairs)} requests, {shown} with a suggestion; {same} have the same choices")
    for name, is_automatic in (("automatic", True), ("manual", False)):
        if trips := [one.round_trips for one in pairs if one.is_automatic == is_automatic]:
            asked = [count for count in trips if count]
            print(f"{name}: {np.mean(asked):.2f} round trips where the model is asked;", end=" ")
            print(dict(sorted(Counter(trips).items())))
    if not cases:
        times = {
            "local": [one.local_ms for one in pairs],
            "through the host": [one.hosted_ms for one in pairs],
            "slower by": [one.hosted_ms - one.local_ms for one in pairs],
            "that, where asked": [one.hosted_ms - one.local_ms for one in pairs if one.round_trips],
        }
        figures = {name: (np.mean(ms), *np.percentile(ms, [50, 95])) for name, ms in times.items()}
        rows = ([name, *(f"{ms:.1f}" for ms in row)] for name, row in figures.items())
        print_table(["ms", "mean", "p50", "p95"], rows)


def _pairs(runs: list[list[Request]], round_trip: float, fp32: bool) -> Iterator[Pair]:
    model = load_model(selected_model(ModelStore(), notice, notice).stored, Device.CPU, fp32)
    local = Keystrokes(Completer.local(model, router=Router(model)))
    with (
        start_host(data_home(), "--device", "cpu", *["--fp32"] * fp32) as host,
        delayed(host, round_trip) as url,
    ):
        backend = HostBackend(RemoteModel(Client(host.new_user(url))))
        hosted = Keystrokes(Completer(backend))
        primer = Completer.local(None)
        for run in runs:
            for request in run[:: max(1, len(run) // 4)]:  # so that neither pays to read classes
                primer.complete(request)
            firsts = [_timed(local, request) for request in run]
            for request, (own, own_ms) in zip(run, firsts, strict=True):
                before = backend.round_trips
                other, ms = _timed(hosted, request)
                trips = backend.round_trips - before
                yield Pair(request.automatic, own, other, own_ms, ms, trips)


def _timed(keystrokes: Keystrokes, request: Request) -> tuple[Suggestion, float]:
    start = time.perf_counter()
    return keystrokes.complete(request), 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    typer.run(main)
