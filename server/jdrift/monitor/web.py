"""Serves the dashboard and `/metrics`, for `jdrift monitor`."""

import asyncio
import os
import socket
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from jdrift.addresses import is_loopback
from jdrift.errors import JdriftError
from jdrift.monitor.responses import (
    SECURITY_HEADERS,
    dashboard_response,
    metrics_response,
    registry_of,
)
from jdrift.monitor.store import EventStore

_SILENT_SECONDS = 30


class _ImpatientConnection(H11Protocol):
    """Hangs up on a client that sends no request, which uvicorn would wait for without end."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.loop.call_later(_SILENT_SECONDS, self._close_if_silent)

    def _close_if_silent(self) -> None:
        if self.cycle is None:
            self.transport.close()


def listen(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        if os.name != "nt":  # Windows would share a port that is in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise JdriftError(
            f"cannot listen on {host}, port {port} ({error.strerror}): name another"
        ) from error
    return listener


def is_private(listener: socket.socket) -> bool:
    return is_loopback(listener.getsockname()[0])


def serve(store: EventStore, listener: socket.socket) -> None:
    config = uvicorn.Config(
        _app(store, only_loopback=is_private(listener)),
        http=_ImpatientConnection,
        headers=[("Connection", "close")],
        ws="none",
        lifespan="off",
        log_level="error",
        server_header=False,
    )
    uvicorn.Server(config).run([listener])


def _app(store: EventStore, only_loopback: bool) -> Starlette:
    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        if request.method != "GET":
            response = _refusal(HTTPStatus.NOT_IMPLEMENTED, "There is only GET.")
        # A web page can reach loopback through a name of its own, but cannot hide that name.
        elif only_loopback and not is_loopback(_host_named_in(request)):
            response = _refusal(HTTPStatus.FORBIDDEN, "Ask for localhost, or start it with --host.")
        else:
            response = await answer(request)
        response.headers.update(SECURITY_HEADERS)
        return response

    async def dashboard(request: Request) -> Response:
        try:
            return await dashboard_response(store)
        except JdriftError as error:
            return _refusal(HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    async def not_found(request: Request) -> Response:
        return _refusal(HTTPStatus.NOT_FOUND, "There is only / and /metrics.")

    routes = [
        Route("/", dashboard),
        Route("/metrics", partial(metrics_response, registry_of(store))),
        Route("/{other:path}", not_found),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _host_named_in(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', 'localhost')}").hostname or ""
    except ValueError:
        return ""


def _refusal(status: HTTPStatus, reason: str) -> Response:
    return PlainTextResponse(f"{reason}\n".encode(errors="replace"), status)
