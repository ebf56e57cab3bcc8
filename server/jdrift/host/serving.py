"""Runs a replica on uvicorn."""

import socket
import ssl
import sys
from collections.abc import Callable
from pathlib import Path

import uvicorn

from jdrift.errors import JdriftError, first_line
from jdrift.host.app import HostApp
from jdrift.host.replica import Replica
from jdrift.host.tokens import Tokens
from jdrift.permissions import make_private_folder

# Longer than a laptop or a proxy keeps one, so that the host never closes a connection in use.
_KEEP_ALIVE_SECONDS = 75
_DRAIN_SECONDS = 10
# A step passes through three threads, and by default each may wait 5 ms for the interpreter.
_SWITCH_SECONDS = 0.0005


def bound(address: str, port: int) -> socket.socket:
    """Before the model loads, so that a port in use is told at once. It does not listen yet."""
    try:
        family, *_, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        # asyncio turns Nagle's delay off only where the protocol is named.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # Windows would share a port in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(place)
    except (OSError, UnicodeError) as error:
        raise JdriftError(
            f"cannot listen on {address}, port {port} ({first_line(error)}): name another"
        ) from error
    return listener


def serve(
    replica: Replica,
    listener: socket.socket,
    tls: tuple[Path, Path] | None,
    on_listening: Callable[[], None],
) -> None:
    make_private_folder((tokens := Tokens()).folder)
    config = uvicorn.Config(
        HostApp(replica, tokens).asgi,
        log_level="warning",
        access_log=False,
        server_header=False,
        lifespan="off",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        ssl_certfile=tls and tls[0],
        ssl_keyfile=tls and tls[1],
    )
    try:
        config.load()
    except ssl.SSLError as error:
        raise JdriftError("the certificate and the key are not a pair of PEM files") from error
    sys.setswitchinterval(_SWITCH_SECONDS)
    listener.listen()
    on_listening()
    uvicorn.Server(config).run([listener])
