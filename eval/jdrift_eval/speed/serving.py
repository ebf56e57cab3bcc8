"""Memory and latency of the real server, with the model in use, on a folder of Java.

python -m jdrift_eval.speed.serving FOLDER
"""

import asyncio
import random
import re
import time
from pathlib import Path
from statistics import median

import typer

from jdrift.java.lexer import mask
from jdrift.lsp.client import Editor, start_editor

_SAMPLE_SECONDS = 0.005
_STATEMENT_LINE = re.compile(r"^\s{4,}(\w.{10,};)$", re.MULTILINE)


def main(folder: Path, sites: int = 60, seed: int = 0) -> None:
    asyncio.run(_measure(sorted(folder.rglob("*.java")), sites, random.Random(seed)))


async def _measure(files: list[Path], sites: int, rng: random.Random) -> None:
    texts = {path: path.read_text("utf-8", errors="replace") for path in files}
    lines = [(path, line) for path in files for line in _STATEMENT_LINE.finditer(mask(texts[path]))]
    cold: list[float] = []
    warm: list[float] = []
    async with start_editor("--device", "cpu") as editor:
        memory: list[int] = []
        sampler = asyncio.create_task(_sample_memory(editor, memory))
        for path, line in rng.sample(lines, sites):
            middle = (line.start(1) + line.end()) // 2
            for cursor, times in ((middle, cold), (middle + 1, warm)):
                start = time.perf_counter()
                await editor.complete(path, texts[path][:cursor], texts[path][line.end() :])
                times.append(1000 * (time.perf_counter() - start))
        sampler.cancel()
    print(f"peak resident memory: {max(memory) / 1e6:.0f} MB")
    print(f"first request at a place: {median(cold):.0f} ms (median of {sites})")
    print(f"next keystroke there: {median(warm):.0f} ms")


async def _sample_memory(editor: Editor, samples: list[int]) -> None:
    while True:
        samples.append(editor.server.memory_info().rss)
        await asyncio.sleep(_SAMPLE_SECONDS)


if __name__ == "__main__":
    typer.run(main)
