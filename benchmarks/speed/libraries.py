"""A module's jars: how soon they are read, their memory, and answers in the meantime.

python -m benchmarks.speed.libraries PROJECT SOURCE_ROOT

Each row is a new process. The project cache answers, so that no model's time hides a wait.
"""

import os
import threading
import time
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from benchmarks.speed.half_lines import Gap, sample_gaps
from benchmarks.speed.index import resident_megabytes
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.index.watch import IndexWatcher
from jdrift.project.detector import Detector
from jdrift.terminal import print_table

_PLACES = 60
_SECONDS_BETWEEN_REQUESTS = 0.1


def main(project: Path, source_root: Path) -> None:
    gaps, rows = sample_gaps(source_root.resolve(), _PLACES), []
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        os.environ["JDRIFT_HOME"] = scratch
        for run, m2 in (("no jars", Path(scratch)), ("first", None), ("again", None)):
            with get_context("spawn").Pool(1) as pool:
                rows.append((run, *pool.apply(_measure, (project.resolve(), gaps, m2))))
    times = "ms meanwhile: count, median, most", "ms afterwards"
    print_table(("run", "jars", "ready, s", *times, "process, MB"), rows)


def _measure(project: Path, gaps: list[Gap], m2: Path | None) -> list[str]:
    index, completer = ProjectIndex(project, Detector(m2, m2), waits=False), Completer.local(None)

    def ms(gap: Gap) -> float:
        start = time.perf_counter()
        text = gap.before + gap.after
        completer.complete(Request(text, len(gap.before), path=gap.path, project=index))
        return 1000 * (time.perf_counter() - start)

    file, ready, start = gaps[0].path, [], time.perf_counter()
    index.classpaths.want(place := index.placement(file), file)

    def note_if_ready() -> None:
        if index.classpaths.of(place):
            ready.append(time.perf_counter() - start)

    watcher, turns = IndexWatcher(index, note_if_ready), cycle(gaps)
    meanwhile: list[float] = []
    threading.Thread(target=watcher.libraries_of, args=(file,)).start()  # as the status asks
    while not (ready and meanwhile):
        meanwhile.append(ms(next(turns)))
        time.sleep(_SECONDS_BETWEEN_REQUESTS)
    while not watcher.is_built:
        time.sleep(_SECONDS_BETWEEN_REQUESTS)
    afterwards = list(map(ms, gaps))
    watcher.stop()
    return [
        str(len(index.detector.dependencies_of(file).libraries)),
        f"{ready[0]:.2f}",
        *(f"{len(t)}, {median(t):.0f}, {max(t):.0f}" for t in (meanwhile, afterwards)),
        f"{resident_megabytes():.0f}",
    ]


if __name__ == "__main__":
    typer.run(main)
