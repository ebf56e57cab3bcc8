"""Real Java typed key by key through `jdrift serve`, with the model in use, beside its peers.

python -m benchmarks.speed.keystrokes FOLDER [--beside TREE,HOME] [--llama PROGRAM --gguf FILE]

Each key waits for its answer. The engines take turns, a visit at a time. Its requests
are recorded, so give it a JDRIFT_HOME of its own.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
import typer

from benchmarks.speed.editors import OURS, Beside, start_editors
from benchmarks.speed.floor import measure_floor
from benchmarks.speed.llama_server import LlamaServer, start_llama
from benchmarks.speed.sessions import Visit, sample_visits
from jdrift.completion.analysis import Silence, site_of
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import KeptPrompt
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.interface import Model
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.lsp.client import Editor
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.terminal import notice, print_table

_PAUSE_SECONDS, _LINE_END_SECONDS = 1.0, 0.3
_HEADINGS = "engine", "p50", "p95", "cold p50", "p95", "after a pause", "CPU a key", "MB"


@dataclass
class Tally:
    ms: list[float] = field(default_factory=list)
    cold: list[float] = field(default_factory=list)
    after_a_pause: list[float] = field(default_factory=list)
    cpu_seconds: float = 0.0
    megabytes: list[float] = field(default_factory=list)
    shown: int = 0
    right: int = 0

    def add(self, visit: Visit, number: int, seconds: float, process: psutil.Process) -> None:
        self.ms.append(1000 * seconds)
        if not number:
            (self.after_a_pause if visit.pauses_first else self.cold).append(1000 * seconds)
        self.megabytes.append(process.memory_info().rss / 1e6)

    @contextmanager
    def charging(self, process: psutil.Process) -> Iterator[None]:
        self.cpu_seconds -= sum(process.cpu_times()[:2])
        yield
        self.cpu_seconds += sum(process.cpu_times()[:2])

    def row(self) -> list[str]:
        times = *np.percentile(self.ms, [50, 95]), *np.percentile(self.cold, [50, 95])
        rest = np.median(self.after_a_pause), 1000 * self.cpu_seconds / len(self.ms) or np.nan
        return [
            *(f"{ms:.1f}".replace("nan", "-") for ms in (*times, *rest)),
            f"{max(self.megabytes):.0f}",
        ]


def main(
    folder: Path,
    visits: int = 20,
    llama: Path | None = None,
    gguf: Path | None = None,
    beside: Beside = None,
) -> None:
    sample = sample_visits(folder := folder.resolve(), visits)
    tallies = asyncio.run(
        _replay(folder, sample, (llama, gguf) if llama and gguf else None, beside or [])
    )
    print(f"{len(sample)} visits, {len(tallies[OURS].ms):,} keys; times in ms")
    print(measure_floor())
    print_table(_HEADINGS, ([name, *tally.row()] for name, tally in tallies.items()))
    ours = tallies[OURS]
    fifths = (f"{max(part):.0f}" for part in np.array_split(ours.megabytes, 5))
    for name, tally in tallies.items():
        print(f"{name}: {tally.shown} shown, {tally.right} right" if tally.shown else "", end="; ")
    print(f"jdrift's MB by fifths: {' '.join(fifths)}")


async def _replay(
    folder: Path, visits: list[Visit], llama: tuple[Path, Path] | None, beside: list[str]
) -> dict[str, Tally]:
    async with AsyncExitStack() as stack:
        editors = await start_editors(stack, folder, beside)
        peer = _Peer(stack.enter_context(start_llama(*llama)), folder) if llama else None
        tallies = {name: Tally() for name in editors}
        for visit in visits:
            for name, editor in editors.items():
                offers = await _type(editor, visit, tallies[name])  # ours are the last
            if peer:
                peer.type(visit, offers)
        return tallies | (peer.tallies if peer else {})


def _requests(visit: Visit, project: ProjectIndex | None = None) -> list[Request]:
    """On arrival, and after each key."""
    places = (visit.before, visit.after), *((key.before, key.after) for key in visit.presses())
    return [
        Request(left + right, len(left), True, None, visit.path, project) for left, right in places
    ]


async def _type(editor: Editor, visit: Visit, tally: Tally) -> list[str]:
    """Keys at which jdrift does not consult its model at all are not counted, for any engine."""
    offers = []
    with tally.charging(editor.server):
        await editor.open(visit.path, visit.before, visit.after)
        if visit.pauses_first:
            editor.rest()
            await asyncio.sleep(_PAUSE_SECONDS)
        for number, (key, request) in enumerate(
            zip(visit.presses(), _requests(visit)[1:], strict=True)
        ):
            start = time.perf_counter()
            editor.type(key.text, key.after)
            offers.append(offer := (await editor.ask(automatic=True)).text)
            seconds = time.perf_counter() - start
            if not isinstance(site_of(request), Silence):
                tally.add(visit, number, seconds, editor.server)
                rest = visit.written[request.offset - len(visit.before) :] + visit.after
                tally.shown += bool(offer)
                tally.right += bool(offer) and rest.startswith(offer)
            elif key.text == ";":
                await asyncio.sleep(_LINE_END_SECONDS)
        editor.close()
    return offers


class _Peer:
    """It is sent jdrift's own prompts, ready made, and may read ahead wherever the user pauses."""

    def __init__(self, server: LlamaServer, folder: Path) -> None:
        self._server = server
        self._model: Model = load_model(
            selected_model(ModelStore(), notice, notice).stored, Device.CPU
        )
        self._completer, self._kept = Completer.local(self._model), KeptPrompt(self._model)
        self._project = ProjectIndex(folder)
        self._project.refresh()
        self.tallies = {"llama.cpp": Tally(), "llama.cpp, as few tokens as jdrift": Tally()}

    def type(self, visit: Visit, offers: list[str]) -> None:
        whole, brief = self.tallies.values()
        arrival, *requests = _requests(visit, self._project)
        process = self._server.process
        with whole.charging(process):
            if visit.pauses_first:
                self._read_ahead(arrival)
            for number, (request, offer) in enumerate(zip(requests, offers, strict=True)):
                if not isinstance(site_of(request), Silence):
                    arrivals = self._server.write(self._prompt(request))
                    needed = min(len(self._model.vocabulary.encode(offer)), len(arrivals) - 1)
                    whole.add(visit, number, arrivals[-1], process)
                    brief.add(visit, number, arrivals[needed], process)
                elif request.text[request.offset - 1] == ";":
                    self._read_ahead(request)

    def _read_ahead(self, request: Request) -> None:
        if prompt := self._prompt(request):
            self._server.write(prompt, 1)

    def _prompt(self, request: Request) -> tuple[int, ...]:
        request = self._kept.lend(request)
        self._kept.keep(request, query := self._completer.query(request))
        if query is None:
            return ()
        # It cannot heal a token, so it reads what jdrift leaves out for that.
        typed = self._model.vocabulary.spelling_out(query.healing_prefixes[0])
        return query.prompt.followed_by(typed).decoder_ids


if __name__ == "__main__":
    typer.run(main)
