"""Replicas, nginx and a slow network, as real processes and sockets."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from jdrift.completion.completer import Completer
from jdrift.errors import JdriftError
from jdrift.host.laptop.backend import HostBackend
from jdrift.host.laptop.choice import HostChoice
from jdrift.host.laptop.client import Client
from jdrift.host.laptop.model import RemoteModel
from jdrift.host.tokens import Tokens

LOOPBACK = "127.0.0.1"
DEPLOY = Path(__file__).parents[2] / "deploy/host"


@dataclass(frozen=True)
class Host:
    home: Path
    process: subprocess.Popen[str]
    url: str

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def new_user(self, url: str | None = None) -> HostChoice:
        return HostChoice(url=url or self.url, token=Tokens(self.home).add(uuid.uuid4().hex))

    def metrics(self) -> dict[str, float]:
        """Summed over labels, and without the common prefix."""
        headers = {"Authorization": f"Bearer {self.new_user().token}"}
        text = httpx2.get(f"{self.url}/metrics", headers=headers, trust_env=False).text
        totals: dict[str, float] = {}
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                name = sample.name.removeprefix("jdrift_host_")
                totals[name] = totals.get(name, 0) + sample.value
        return totals


def completer_for(choice: HostChoice) -> Completer:
    return Completer(HostBackend(RemoteModel(Client(choice))))


@contextmanager
def start_host(home: Path, *options: object, port: int = 0) -> Iterator[Host]:
    command = [sys.executable, "-m", "jdrift", "host", "serve", "--port", port, *options]
    variables = os.environ | {"JDRIFT_HOME": str(home), "HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(
        list(map(str, command)), env=variables, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            line = ""
            for line in process.stderr or ():
                if found := re.search(r" at (https?://\S+)", line):
                    break
            else:
                raise JdriftError(f"the host did not start: {line}")
            yield Host(home, process, found[1])
        finally:
            process.kill()


def write_certificate(folder: Path) -> tuple[Path, Path]:
    """For loopback. A client trusts it through SSL_CERT_FILE."""
    folder.mkdir(parents=True, exist_ok=True)
    certificate, key = folder / "tls.crt", folder / "tls.key"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=jdrift"
    names = "-addext", f"subjectAltName=IP:{LOOPBACK}"
    command = ["openssl", *options.split(), *names, "-out", str(certificate), "-keyout", str(key)]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@contextmanager
def start_nginx(folder: Path, replicas: Sequence[Host]) -> Iterator[str]:
    """The configuration that is shipped, but for its port, its pid file and its replicas."""
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    shipped = (DEPLOY / "nginx.conf").read_text()
    moved = shipped.replace("listen 8443", f"listen {LOOPBACK}:{port}")
    assert moved != shipped
    (folder / "nginx.conf").write_text(moved.replace("/tmp/nginx.pid", str(folder / "pid")))
    servers = (f"server {LOOPBACK}:{one.port};\n" for one in replicas)
    (folder / "replicas.conf").write_text("".join(servers))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [program, "-e", "stderr", "-c", str(folder / "nginx.conf"), "-g", "daemon off;"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while not (folder / "pid").exists():
                if process.poll() is not None:
                    raise JdriftError(f"nginx did not start: {(folder / 'log').read_text()}")
                time.sleep(0.02)
            yield f"https://{LOOPBACK}:{port}"
        finally:
            process.terminate()


@contextmanager
def delayed(host: Host, round_trip: float) -> Iterator[str]:
    """The host's URL behind a proxy that holds all bytes for half of that time, each way."""
    loop = asyncio.new_event_loop()

    async def carry(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await source.read(65536):
                loop.call_later(round_trip / 2, target.write, data)
        loop.call_later(round_trip / 2, target.close)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # TCP's handshake
        answers, requests = await asyncio.open_connection(LOOPBACK, host.port)
        await asyncio.gather(carry(reader, requests), carry(answers, writer))

    server = loop.run_until_complete(asyncio.start_server(connect, LOOPBACK, 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(server.close)
