"""Memory and latency of the real server, with the model in use, on a folder of Java.

python -m jdrift_eval.speed.serving FOLDER
"""

import asyncio
import time
from pathlib import Path
from statistics import median

import typer

from jdrift.lsp.client import OWN_SERVER, Editor, start_editor
from jdrift_eval.gaps import sample_gaps

_SAMPLE_SECONDS = 0.005


def main(folder: Path, sites: int = 60) -> None:
    asyncio.run(_measure(folder.resolve(), sites))


async def _measure(folder: Path, sites: int) -> None:
    cold: list[float] = []
    warm: list[float] = []
    async with start_editor([*OWN_SERVER, "--device", "cpu"], folder) as editor:
        memory: list[int] = []
        sampler = asyncio.create_task(_sample_memory(editor, memory))
        for gap in sample_gaps(sorted(folder.rglob("*.java")), sites):
            for before, times in ((gap.before, cold), (gap.before + gap.answer[0], warm)):
                start = time.perf_counter()
                await editor.complete(gap.path, before, gap.after, automatic=times is warm)
                times.append(1000 * (time.perf_counter() - start))
        sampler.cancel()
    print(f"peak resident memory: {max(memory) / 1e6:.0f} MB")
    print(f"asked for at a new place: {median(cold):.0f} ms (median of {sites})")
    print(f"next keystroke there: {median(warm):.0f} ms")


async def _sample_memory(editor: Editor, samples: list[int]) -> None:
    while True:
        samples.append(editor.server.memory_info().rss)
        await asyncio.sleep(_SAMPLE_SECONDS)


if __name__ == "__main__":
    typer.run(main)
