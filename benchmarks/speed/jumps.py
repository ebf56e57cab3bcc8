"""The first key after a jump, through `jdrift serve`, beside other checkouts or other models.

python -m benchmarks.speed.jumps FOLDER [--beside TREE,HOME]...

The server is never told where the cursor goes. The engines take turns, each with one file open.
"""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path

import numpy as np
import psutil
import typer

from benchmarks.speed.editors import Beside, start_editors
from benchmarks.speed.floor import measure_floor
from benchmarks.speed.sessions import Visit, sample_visits
from jdrift.lsp.client import Editor
from jdrift.terminal import print_table

_IDLE_SECONDS = 10
_LOOK_SECONDS = 1.3
_RESTING_SHARE = 0.05


def main(folder: Path, visits: int = 20, beside: Beside = None) -> None:
    """Each file is visited once, so that nothing of it has been read before."""
    sample = sample_visits(folder := folder.resolve(), 100 * visits)
    firsts = {visit.path: visit for visit in reversed(sample)}
    chosen = [visit for visit in sample if firsts[visit.path] is visit][: 2 * visits + 1]
    times = asyncio.run(_replay(folder, chosen, beside or []))
    lines = np.median([(one.before + one.after).count("\n") for one in chosen])
    print(f"{len(chosen) - 1} files, with a median of {lines:.0f} lines; times in ms")
    print(measure_floor())
    print_table(
        ["engine", "idle for 10 s, p50", "p95", "just opened, p50", "p95"],
        (
            [name, *(f"{at:.0f}" for kind in (ms[1::2], ms[2::2]) for at in _spread(kind))]
            for name, ms in times.items()
        ),
    )


def _spread(ms: list[float]) -> list[float]:
    return list(np.percentile(ms, [50, 95]))


async def _replay(folder: Path, visits: list[Visit], beside: list[str]) -> dict[str, list[float]]:
    """The first visit only warms up. Every other one of the rest waits."""
    times = defaultdict(list)
    async with AsyncExitStack() as stack:
        editors = await start_editors(stack, folder, beside)
        for number, visit in enumerate(visits):
            for name, editor in editors.items():
                times[name].append(await _jump(editor, visit, waits=bool(number % 2)))
    return times


async def _jump(editor: Editor, visit: Visit, waits: bool) -> float:
    await editor.open(visit.path, visit.before, visit.after)
    if waits:
        await _idle(editor.server)
    key, start = next(visit.presses()), time.perf_counter()
    editor.type(key.text, key.after)
    await editor.ask(automatic=True)
    ms = 1000 * (time.perf_counter() - start)
    editor.close()
    return ms


async def _idle(server: psutil.Process) -> None:
    """Once the server has stopped working, the rest of the wait would change nothing."""
    end = time.monotonic() + _IDLE_SECONDS
    server.cpu_percent()
    while (left := end - time.monotonic()) > 0:
        await asyncio.sleep(min(left, _LOOK_SECONDS))
        if server.cpu_percent() < 100 * _RESTING_SHARE:
            return


if __name__ == "__main__":
    typer.run(main)
