"""llama.cpp's server as a peer, with its prompt cache."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from jdrift.errors import JdriftError
from jdrift.inference.runtime import thread_count

_HOST = "127.0.0.1"
_STATEMENT_TOKENS = 48


class LlamaServer:
    def __init__(self, process: psutil.Process, port: int) -> None:
        self.process = process
        self._port = port

    def write(
        self, prompt: Sequence[int], most: int = _STATEMENT_TOKENS, slot: int = 0
    ) -> list[float]:
        """The seconds after which each token came, to the end of the statement or line."""
        request = {"prompt": prompt, "n_predict": most, "temperature": 0, "samplers": ["top_k"]}
        request["id_slot"] = slot
        options = {"top_k": 1, "cache_prompt": True, "stream": True, "stop": [";", "\n"]}
        connection, start = HTTPConnection(_HOST, self._port), time.perf_counter()
        connection.request("POST", "/completion", json.dumps(request | options))
        if (response := connection.getresponse()).status != 200:
            raise JdriftError(f"llama.cpp answered {response.status}: {response.read().decode()}")
        return [time.perf_counter() - start for line in response if line.startswith(b"data:")]


@contextmanager
def start_llama(program: Path, gguf: Path, slots: int = 1) -> Iterator[LlamaServer]:
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    settings = {"model": gguf, "host": _HOST, "port": port, "threads": thread_count()}
    settings |= {"parallel": slots, "ctx-size": 1024 * slots, "cache-ram": 0, "cache-reuse": 32}
    command = [
        str(program),
        *(word for key, value in settings.items() for word in (f"--{key}", str(value))),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not _is_ready(port):
                if process.poll() is not None:
                    raise JdriftError(f"{program} exited with {process.returncode}")
                time.sleep(0.2)
            yield LlamaServer(psutil.Process(process.pid), port)
        finally:
            process.kill()


def _is_ready(port: int) -> bool:
    with suppress(ConnectionError):
        (connection := HTTPConnection(_HOST, port)).request("GET", "/health")
        return connection.getresponse().status == 200
    return False
