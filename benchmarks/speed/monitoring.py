"""What monitoring adds to a request: two real servers take turns on the same sites.

python -m benchmarks.speed.monitoring FOLDER

Its requests are recorded, so give it a JDRIFT_HOME of its own.
"""

import asyncio
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import typer

from benchmarks.speed.half_lines import Gap, sample_gaps
from jdrift.lsp.client import OWN_SERVER, Editor, start_editor
from jdrift.lsp.work_queue import POLICIES, Priority

_KINDS = "at a new place", "the next keystroke", "a key in the middle of a shadow score"
_PATIENCE_SECONDS = 30
_BUSY_PERCENT = 80


def main(folder: Path, sites: int = 40) -> None:
    asyncio.run(_measure(folder.resolve(), sites))


async def _measure(folder: Path, sites: int) -> None:
    times: dict[tuple[bool, str], list[float]] = defaultdict(list)
    async with (
        start_editor(OWN_SERVER, folder, monitored=False) as plain,
        start_editor(OWN_SERVER, folder, monitored=True) as monitored,
    ):
        for number, gap in enumerate(sample_gaps(folder, sites)):
            for editor in (plain, monitored) if number % 2 else (monitored, plain):
                spent = await _visit(editor, gap, editor is monitored)
                for kind, ms in zip(_KINDS, spent, strict=True):
                    times[editor is monitored, kind].append(ms)
    for kind in _KINDS:
        pairs = [
            (on, off) for on, off in zip(times[True, kind], times[False, kind], strict=True) if on
        ]
        added = [on - off for on, off in pairs]
        print(
            f"{kind}, {len(pairs)} sites: {median(off for _, off in pairs):.0f} ms;"
            f" site by site, monitoring adds a median of {median(added):+.1f} ms"
        )


async def _visit(editor: Editor, gap: Gap, is_monitored: bool) -> list[float]:
    """Milliseconds for each kind of request. The last is zero if nothing was being scored."""
    await editor.open(gap.path, gap.before, gap.after)
    spent = [await _timed(editor)]
    editor.type(gap.answer[0], gap.after)
    spent.append(await _timed(editor))
    for key in gap.answer[1:]:
        editor.type(key, gap.after)
    editor.save()
    editor.type(" ", gap.after)
    await asyncio.sleep(POLICIES[Priority.SHADOW_SCORE].idle_seconds)
    is_scoring = is_monitored and await _until_scoring(editor)
    editor.type(" ", gap.after)
    last = await _timed(editor)
    editor.close()
    return [*spent, last * (is_scoring or not is_monitored)]


async def _until_scoring(editor: Editor) -> bool:
    """Until it has been busy for longer than it takes to choose the places."""
    deadline, busy = time.monotonic() + _PATIENCE_SECONDS, 0
    editor.server.cpu_percent()
    while busy < 3 and time.monotonic() < deadline:
        await asyncio.sleep(random.uniform(0.04, 0.06))
        busy = busy + 1 if editor.server.cpu_percent() > _BUSY_PERCENT else 0
    return busy == 3


async def _timed(editor: Editor) -> float:
    start = time.perf_counter()
    await editor.ask(True)
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    typer.run(main)
