"""What recording adds to a request: two real servers take turns on the same sites.

python -m benchmarks.speed.monitoring FOLDER

Its requests are recorded, so give it a JDRIFT_HOME of its own.
"""

import asyncio
import time
from pathlib import Path
from statistics import median

import typer

from benchmarks.speed.half_lines import sample_gaps
from jdrift.lsp.client import OWN_SERVER, start_editor


def main(folder: Path, sites: int = 40) -> None:
    asyncio.run(_measure(folder.resolve(), sites))


async def _measure(folder: Path, sites: int) -> None:
    times: dict[tuple[bool, int], list[float]] = {}
    async with (
        start_editor(OWN_SERVER, folder, monitored=False) as plain,
        start_editor(OWN_SERVER, folder, monitored=True) as monitored,
    ):
        for number, gap in enumerate(sample_gaps(folder, sites)):
            for editor in (plain, monitored) if number % 2 else (monitored, plain):
                for typed in (0, 1):
                    start = time.perf_counter()
                    await editor.complete(
                        gap.path, gap.before + gap.answer[:typed], gap.after, True
                    )
                    spent = 1000 * (time.perf_counter() - start)
                    times.setdefault((editor is monitored, typed), []).append(spent)
    for typed, kind in enumerate(("at a new place", "the next keystroke")):
        on, off = times[True, typed], times[False, typed]
        ratio = median(a / b for a, b in zip(on, off, strict=True))
        print(f"{kind}: {median(off):.0f} ms; site by site, {ratio:.3f} times that when monitored")


if __name__ == "__main__":
    typer.run(main)
