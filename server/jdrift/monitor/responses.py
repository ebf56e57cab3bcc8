"""The dashboard and the metrics as HTTP responses, for `jdrift monitor` and for a team's host."""

import asyncio

from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from jdrift.monitor.dashboard import render
from jdrift.monitor.metrics import StoreCollector
from jdrift.monitor.store import EventStore

SECURITY_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def registry_of(store: EventStore) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(StoreCollector(store))
    return registry


async def dashboard_response(store: EventStore) -> Response:
    return HTMLResponse(await asyncio.to_thread(render, store), headers=SECURITY_HEADERS)


async def metrics_response(registry: CollectorRegistry, request: Request) -> Response:
    encode, kind = choose_encoder(request.headers.get("Accept", ""))
    return Response(await asyncio.to_thread(encode, registry), headers={"Content-Type": kind})
