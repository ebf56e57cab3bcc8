"""Several people typing at once, against a host and against llama.cpp's server.

python -m benchmarks.host.throughput FOLDER [--llama PROGRAM --gguf FILE] [--recording FILE]

A laptop's share of the work would take the host's cores, so each person's calls are recorded
first, and then replayed. Only keys at which jdrift asks its model count, and each follows the
answer to the last at once. It adds tokens, so give it a JDRIFT_HOME of its own.
"""

import pickle
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import psutil
import typer

from benchmarks.host.keys import project_at, requests_of
from benchmarks.host.rig import Host, start_host
from benchmarks.speed.llama_server import LlamaServer, start_llama
from benchmarks.speed.sessions import sample_visits
from jdrift.cancellation import never_cancelled
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import Keystrokes
from jdrift.host import protocol
from jdrift.host.laptop.backend import HostBackend
from jdrift.host.laptop.client import Client
from jdrift.host.laptop.exchange import Ask, Exchange
from jdrift.host.laptop.model import RemoteModel
from jdrift.storage import data_home
from jdrift.terminal import print_table

_HEADINGS = "engine", "suggestions a second", "p50 ms", "p95 ms", "CPU ms each"


@dataclass
class Key:
    calls: list[tuple[str, protocol.Decode]] = field(default_factory=list)
    """For each step that the laptop takes, what it would send if it had to ask."""
    prompt: tuple[int, ...] = ()
    suggested_tokens: int = 0


class _RecordingModel(RemoteModel):
    key: Key

    def exchange(self, *arguments: Any) -> Exchange:
        exchange = super().exchange(*arguments)
        frame = exchange.frame

        def recorded(step: str, path: str, ask: Ask) -> protocol.Frame:
            call = ask(serial=0, **exchange.fields)
            assert isinstance(call, protocol.Decode)
            self.key.calls.append((step, call))
            return frame(step, path, ask)

        exchange.frame = recorded  # type: ignore[method-assign]
        return exchange


def main(
    folder: Path,
    people: int = 8,
    visits_each: int = 1,
    batch: Annotated[list[int] | None, typer.Option(help="Repeatable; else `people`.")] = None,
    llama: Path | None = None,
    gguf: Path | None = None,
    recording: Annotated[Path | None, typer.Option(help="Written, or read if it exists.")] = None,
) -> None:
    if not (recording and recording.exists()):
        typists = _record(folder, people, visits_each)
        if recording:
            recording.write_bytes(pickle.dumps(typists))
            return
    else:
        typists = pickle.loads(recording.read_bytes())
    print(f"{len(typists)} people, {sum(map(len, typists))} keys")
    rows = []
    for size in batch or [people]:
        with start_host(data_home(), "--device", "cpu", "--batch", size) as host:
            laptops = [(Client(host.new_user()), dict[str, protocol.Frame]()) for _ in typists]
            figures = _race(typists, partial(_ask_host, laptops), psutil.Process(host.process.pid))
            rows.append([f"jdrift, --batch {size}", *figures])
            _describe(host, sum(map(len, typists)))
    if llama and gguf:
        for name, is_brief in (("to the end of the statement", False), ("as few tokens", True)):
            with start_llama(llama, gguf, len(typists)) as server:
                figures = _race(typists, partial(_ask_llama, server, is_brief), server.process)
                rows.append([f"llama.cpp, {name}", *figures])
    print_table(_HEADINGS, rows)


def _record(folder: Path, people: int, visits_each: int) -> list[list[Key]]:
    project = project_at(folder)
    visits, typists = sample_visits(project.root, people * visits_each), []
    with start_host(data_home(), "--device", "cpu") as host:
        for person in range(people):
            model = _RecordingModel(Client(host.new_user()))
            keystrokes, keys = Keystrokes(Completer(HostBackend(model))), []
            for request in (r for one in visits[person::people] for r in requests_of(one, project)):
                key = model.key = Key()
                suggestion = keystrokes.complete(request)
                if key.calls:
                    call = key.calls[0][1]
                    query = call.queries[call.wanted.query]
                    # llama.cpp cannot heal a token, so it reads what jdrift leaves out for that.
                    typed = model.vocabulary.spelling_out(query.healing_prefixes[0])
                    key.prompt = query.prompt.followed_by(typed).decoder_ids
                    key.suggested_tokens = len(model.vocabulary.encode(suggestion.text))
                    keys.append(key)
            typists.append(keys)
    return typists


def _ask_host(
    laptops: list[tuple[Client, dict[str, protocol.Frame]]], person: int, key: Key
) -> None:
    client, remembered = laptops[person]
    with Exchange(client, never_cancelled) as exchange:
        exchange.frames = remembered
        for step, call in key.calls:
            exchange.frame(step, protocol.DECODE, partial(_renumbered, call))


def _renumbered(call: protocol.HostCall, **fields: Any) -> protocol.HostCall:
    return call.model_copy(update=fields)


def _ask_llama(server: LlamaServer, is_brief: bool, person: int, key: Key) -> None:
    if is_brief:
        server.write(key.prompt, key.suggested_tokens + 1, person)
    else:
        server.write(key.prompt, slot=person)


def _race(
    typists: Sequence[list[Key]], ask: Callable[[int, Key], None], server: psutil.Process
) -> list[str]:
    def type_all(person: int) -> list[float]:
        times = [time.perf_counter()]
        for key in typists[person]:
            ask(person, key)
            times.append(time.perf_counter())
        return list(1000 * np.diff(times))

    start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(len(typists)) as pool:
        ms = np.concatenate(list(pool.map(type_all, range(len(typists)))))
    seconds, cpu = time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu
    figures = (*np.percentile(ms, [50, 95]), 1000 * cpu / len(ms))
    return [f"{len(ms) / seconds:.1f}", *(f"{one:.0f}" for one in figures)]


def _describe(host: Host, keys: int) -> None:
    metrics = host.metrics()
    each = {
        "calls": metrics["call_seconds_count"] / keys,
        "runs": metrics["batch_rows_count"] / keys,
        "rows": metrics["batch_rows_sum"] / keys,
        "ms in the model": 1000 * metrics["busy_seconds_total"] / keys,
    }
    print(", ".join(f"{value:.2f} {name}" for name, value in each.items()), end=" a key; ")
    print(f"{metrics['cache_bytes'] / metrics['editors'] / 1e6:.0f} MB an editor")


if __name__ == "__main__":
    typer.run(main)
