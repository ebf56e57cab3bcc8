"""The index of a large project: its memory, answers while it builds, and how soon it sees a save.

python -m benchmarks.speed.index FOLDER

It adds one file to the folder, and removes it again.
"""

import time
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import psutil
import typer

from benchmarks.speed.half_lines import Gap, sample_gaps
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.index.watch import IndexWatcher
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.terminal import notice
from jdrift.workspace.walk import own_files

_REQUESTS = 20
_PLACES_FOR_MEMORY = 100
_SAVES = 10
_SECONDS_BETWEEN_REQUESTS = 0.5


def main(folder: Path) -> None:
    folder = folder.resolve()
    files = list(own_files(folder, ".java"))
    gaps = sample_gaps(folder, _REQUESTS)
    lines = sum(path.read_bytes().count(b"\n") for path in files)
    print(f"{len(files):,} files, {lines:,} lines")
    completer = Completer.local(
        load_model(selected_model(ModelStore(), notice, notice).stored, Device.CPU)
    )

    def ms(gap: Gap, index: ProjectIndex | None, completer: Completer = completer) -> float:
        start = time.perf_counter()
        request = Request(gap.before + gap.after, len(gap.before), path=gap.path, project=index)
        completer.complete(request)
        return 1000 * (time.perf_counter() - start)

    def report(when: str, times: list[float]) -> None:
        print(
            f"{when}: {len(times)} requests, median {median(times):.0f} ms, most {max(times):.0f}"
        )

    report("with no index", [ms(gap, None) for gap in gaps])
    start = time.perf_counter()
    watcher = IndexWatcher(ProjectIndex(folder), lambda: None)
    during, turns = [], cycle(gaps)
    while not watcher.is_built:
        during.append(ms(next(turns), watcher.index))
        time.sleep(_SECONDS_BETWEEN_REQUESTS)
    print(f"built in {time.perf_counter() - start:.1f} s, with requests in between")
    report("while indexing", during)
    report("once indexed", [ms(gap, watcher.index) for gap in gaps])
    report("the cache alone", [ms(gap, watcher.index, Completer.local(None)) for gap in gaps])
    report(
        "from a save to its suggestion",
        [_ms_to_see_a_save(watcher.index, n) for n in range(_SAVES)],
    )
    watcher.stop()
    report_memory(folder)


def report_memory(folder: Path) -> None:
    """In a new process, where no model grows and no freed memory is there to be reused."""
    with get_context("spawn").Pool(1) as pool:
        built, used = pool.apply(_growth, (folder, sample_gaps(folder, _PLACES_FOR_MEMORY)))
    print(f"the index takes {built:.0f} MB, and {used:.0f} after {_PLACES_FOR_MEMORY} places")


def _growth(folder: Path, gaps: list[Gap]) -> tuple[float, float]:
    """The symbol table parses classes as it is asked."""
    start, completer = resident_megabytes(), Completer.local(None)
    (index := ProjectIndex(folder)).refresh()
    built = resident_megabytes()
    for gap in gaps:
        text = gap.before + gap.after
        completer.complete(Request(text, len(gap.before), path=gap.path, project=index))
    return built - start, resident_megabytes() - start


def resident_megabytes() -> float:
    return float(psutil.Process().memory_info().rss) / 1e6


def _ms_to_see_a_save(index: ProjectIndex, number: int) -> float:
    opening, answer = "class A { void f() { jdriftProbe.", f"saved{number}();"
    request = Request(opening, len(opening), path=index.root / "Asking.java", project=index)
    saved, start = index.root / f"JdriftProbe{number}.java", time.perf_counter()
    with saved.open("x") as file:
        file.write(f"{opening}{answer} }} }}")
    try:
        while answer not in [
            choice.text for choice in Completer.local(None).complete(request).choices
        ]:
            time.sleep(0.02)
        return 1000 * (time.perf_counter() - start)
    finally:
        saved.unlink()


if __name__ == "__main__":
    typer.run(main)
