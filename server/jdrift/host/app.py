"""The host's HTTP interface."""

import asyncio
import base64
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from prometheus_client import CollectorRegistry
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from jdrift.errors import JdriftError, kind_and_place
from jdrift.host import protocol
from jdrift.host.editors import Caller
from jdrift.host.limits import RateLimit, Refusal
from jdrift.host.protocol import EDITOR_HEADER, MAX_BODY_BYTES, Frame, HostCall, Message
from jdrift.host.replica import Replica
from jdrift.host.tokens import Tokens
from jdrift.monitor.pool import Pool
from jdrift.monitor.responses import dashboard_response, metrics_response, registry_of
from jdrift.storage import first_problem

_BODY_SECONDS = 10
_EDITOR_CHARACTERS = 64
_HEADERS = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": 'Bearer, Basic realm="jdrift"'},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "1"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "1"},
}

Handler = Callable[[Request, Caller], Awaitable[Response]]
Sent = TypeVar("Sent", bound=Message)

logger = logging.getLogger(__name__)


class HostApp:
    def __init__(self, replica: Replica, tokens: Tokens) -> None:
        self._replica, self._tokens, self._rate = replica, tokens, RateLimit()
        self._pool = Pool.team_only()
        gets: dict[str, Handler] = {
            "/": self._dashboard,
            "/metrics": partial(self._metrics, replica.metrics.registry),
            "/team/metrics": partial(self._metrics, registry_of(self._pool)),
            protocol.DESCRIBE: self._describe,
            protocol.TOKENIZER: self._tokenizer,
        }
        posts: dict[str, Handler] = {
            protocol.DECODE: partial(self._call, protocol.Decode),
            protocol.RESCORE: partial(self._call, protocol.Rescore),
            protocol.READ: partial(self._call, protocol.Read),
            protocol.SCORE: partial(self._call, protocol.Shadow),
            protocol.CANCEL: self._cancel,
            protocol.COUNTS: self._count,
        }
        self.asgi = Starlette(
            routes=[
                Route("/health", self._health),
                Route("/ready", self._ready),
                *(self._guarded(path, handler, "GET") for path, handler in gets.items()),
                *(self._guarded(path, handler, "POST") for path, handler in posts.items()),
            ]
        )

    def _guarded(self, path: str, handler: Handler, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                response = await handler(request, await self._caller(request))
            except Refusal as refusal:
                response = _refused(refusal.status, str(refusal))
            except Exception as error:  # the server would log its message, which may quote code
                is_expected = isinstance(error, JdriftError | OSError)
                logger.error("%s", error if is_expected else kind_and_place(error))
                response = _refused(HTTPStatus.INTERNAL_SERVER_ERROR, "see its log")
            self._replica.metrics.requests.labels(path, int(response.status_code)).inc()
            return response

        return Route(path, endpoint, methods=[method])

    async def _caller(self, request: Request) -> Caller:
        token = _token_in(request)
        if not (user := await asyncio.to_thread(self._tokens.owner, token)):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "it does not accept this token")
        self._rate.spend(user)
        return Caller(user, request.headers.get(EDITOR_HEADER, "")[:_EDITOR_CHARACTERS])

    async def _health(self, request: Request) -> Response:
        if self._replica.scheduler.thread.is_alive():
            return PlainTextResponse("ok\n")
        return _refused(HTTPStatus.SERVICE_UNAVAILABLE, "it has stopped running the model")

    async def _ready(self, request: Request) -> Response:
        """A replica that has lost its volume would turn every token away."""
        with suppress(OSError):
            if await asyncio.to_thread(self._tokens.folder.is_dir):
                return PlainTextResponse("ready\n")
        return _refused(HTTPStatus.SERVICE_UNAVAILABLE, "its data folder cannot be read")

    async def _describe(self, request: Request, caller: Caller) -> Response:
        description = await asyncio.to_thread(self._replica.catalogue.describe)
        return Response(description.model_dump_json(), media_type="application/json")

    async def _tokenizer(self, request: Request, caller: Caller) -> Response:
        return Response(self._replica.tokenizer, media_type="application/json")

    async def _call(self, kind: type[HostCall], request: Request, caller: Caller) -> Response:
        call, loop = await _message(kind, request), asyncio.get_running_loop()
        lines: asyncio.Queue[str] = asyncio.Queue()

        def put(line: str = "") -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(lines.put_nowait, line)

        def emit(frame: Frame) -> None:
            put(frame.model_dump_json(exclude_defaults=True) + "\n")

        job = await asyncio.to_thread(self._replica.start, caller, call, emit, put)

        async def streamed() -> AsyncIterator[str]:
            try:
                while line := await lines.get():
                    yield line
            finally:
                job.cancel()  # if the editor has hung up

        unbuffered = {"X-Accel-Buffering": "no"}
        return StreamingResponse(streamed(), headers=unbuffered, media_type="application/jsonl")

    async def _cancel(self, request: Request, caller: Caller) -> Response:
        self._replica.editors.cancel(caller, (await _message(protocol.Cancel, request)).serial)
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _count(self, request: Request, caller: Caller) -> Response:
        await asyncio.to_thread(self._replica.count, await _message(protocol.UsageReport, request))
        return Response(status_code=HTTPStatus.NO_CONTENT)

    async def _dashboard(self, request: Request, caller: Caller) -> Response:
        return await dashboard_response(self._pool)

    async def _metrics(self, source: CollectorRegistry, request: Request, _: Caller) -> Response:
        return await metrics_response(source, request)


def _token_in(request: Request) -> str:
    """A browser gives it as the password, and would add that to another site's POST too."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic" and request.method != "POST":
        with suppress(ValueError):
            return base64.b64decode(value).decode().partition(":")[2]
    return value.strip() if scheme.lower() == "bearer" else ""


async def _message(kind: type[Sent], request: Request) -> Sent:
    body, declared = bytearray(), int(request.headers.get("Content-Length", 0))
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            chunks = request.stream()
            while max(declared, len(body)) <= MAX_BODY_BYTES:
                if not (chunk := await anext(chunks, b"")):
                    return kind.model_validate_json(body)
                body += chunk
    except (TimeoutError, ClientDisconnect):
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "the request did not arrive whole") from None
    except ValidationError as error:
        problem = first_problem(error, depth=2)  # deeper keys are code, and the laptop logs this
        reason = f"it cannot read the request ({problem}): use one release on both"
        raise Refusal(HTTPStatus.BAD_REQUEST, reason) from None
    reason = f"a request is over the limit of {MAX_BODY_BYTES:,} bytes"
    raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)


def _refused(status: HTTPStatus, reason: str) -> Response:
    return PlainTextResponse(f"{reason}\n", status, _HEADERS.get(status))
