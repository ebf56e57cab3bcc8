"""The memory of `jdrift serve` over many requests, with the model in use and monitoring on.

python -m benchmarks.speed.memory FOLDER

Its requests are recorded, so give it a JDRIFT_HOME of its own.
"""

import asyncio
from pathlib import Path

import numpy as np
import typer

from benchmarks.speed.sessions import sample_visits
from jdrift.lsp.client import OWN_SERVER, start_editor

# Long enough for the last file to be read ahead, and for saved code to be scored.
_IDLE_SECONDS, _LOOKS_A_SECOND = 10, 20


def main(folder: Path, requests: int = 10_000) -> None:
    typing, idle = asyncio.run(_megabytes(folder.resolve(), requests))
    fifths = " ".join(f"{max(part):.0f}" for part in np.array_split(typing, 5))
    print(f"{len(typing):,} requests; the most MB in each fifth: {fifths}")
    print(f"in a pause after them: at most {max(idle):.0f} MB, and then {idle[-1]:.0f}")


async def _megabytes(folder: Path, requests: int) -> tuple[list[float], list[float]]:
    typing: list[float] = []
    idle = []
    async with start_editor(OWN_SERVER, folder, monitored=True, hurried=True) as editor:
        for visit in sample_visits(folder, requests):
            await editor.open(visit.path, visit.before, visit.after)
            for key in visit.presses():
                editor.type(key.text, key.after)
                await editor.ask(automatic=True)
                typing.append(editor.server.memory_info().rss / 1e6)
            editor.save()
            if len(typing) >= requests:
                break
            editor.close()
        for _ in range(_IDLE_SECONDS * _LOOKS_A_SECOND):
            await asyncio.sleep(1 / _LOOKS_A_SECOND)
            idle.append(editor.server.memory_info().rss / 1e6)
    return typing, idle


if __name__ == "__main__":
    typer.run(main)
