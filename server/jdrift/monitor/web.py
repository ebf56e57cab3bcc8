"""Serves the dashboard and `/metrics`."""

import os
import socket
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from jdrift.addresses import is_loopback
from jdrift.errors import JdriftError
from jdrift.monitor.dashboard import CONTENT_POLICY, render
from jdrift.monitor.metrics import StoreCollector
from jdrift.monitor.store import EventStore

_TEXT, _HTML = "text/plain; charset=utf-8", "text/html; charset=utf-8"


class MonitorServer(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would share a port that is in use

    def __init__(self, store: EventStore, host: str, port: int) -> None:
        self.store = store
        self.registry = CollectorRegistry()
        self.registry.register(StoreCollector(store))
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise JdriftError(
                f"cannot listen on {host}, port {port} ({error.strerror}): name another"
            ) from error
        self.is_private = is_loopback(str(self.server_address[0]))


class _Handler(BaseHTTPRequestHandler):
    server: MonitorServer
    timeout = 30

    def do_GET(self) -> None:
        status, kind, body = self._answer(self.path.partition("?")[0])
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", CONTENT_POLICY)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer(self, path: str) -> tuple[HTTPStatus, str, bytes]:
        # A web page can reach loopback through a name of its own, but cannot hide that name.
        if self.server.is_private and not is_loopback(self._host):
            return HTTPStatus.FORBIDDEN, _TEXT, b"Ask for localhost, or start it with --host.\n"
        if path == "/metrics":
            encode, kind = choose_encoder(self.headers.get("Accept", ""))
            return HTTPStatus.OK, kind, encode(self.server.registry)
        if path != "/":
            return HTTPStatus.NOT_FOUND, _TEXT, b"There is only / and /metrics.\n"
        try:
            return HTTPStatus.OK, _HTML, render(self.server.store).encode()
        except JdriftError as error:
            return HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, f"{error}\n".encode(errors="replace")

    @property
    def _host(self) -> str:
        try:
            return urlsplit(f"//{self.headers.get('Host', 'localhost')}").hostname or ""
        except ValueError:
            return ""
