"""The language server's handlers."""

import asyncio
import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from jdrift.completion.completer import Request
from jdrift.errors import JdriftError, kind_and_place
from jdrift.lsp import completions
from jdrift.lsp.documents import Document
from jdrift.lsp.engine import Engine
from jdrift.lsp.lifetime import exit_now, exit_with
from jdrift.lsp.progress import work_done
from jdrift.lsp.protocol import Protocol
from jdrift.models.runtime import Device
from jdrift.models.store import ModelStore

STATUS = "jdrift/status"
STATUS_CHANGED = "jdrift/statusChanged"
_STORE_POLL_SECONDS = 1

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """What the status says of a file's last request."""

    refusal: str | None = None
    veto: str | None = None


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, engine: Engine) -> None:
        super().__init__("jdrift", version("jdrift"), protocol_cls=Protocol)
        self.engine = engine
        self.model_keeper: asyncio.Task[None] | None = None
        self.outcomes: dict[str, Outcome] = {}
        self.feature(types.INITIALIZE)(initialize)
        self.feature(types.INITIALIZED)(initialized)
        self.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(
            inline_completion
        )
        self.feature(STATUS)(status)

    def status_changed(self) -> None:
        self.protocol.notify(STATUS_CHANGED, {})

    def shutdown(self) -> None:
        """Called at the end of input."""
        exit_now(0)

    def report_server_error(self, error: Exception, source: Any) -> None:
        logger.error("%s", kind_and_place(error))


def serve_stdio(device: Device) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # pygls logs whole messages, documents included, when one goes wrong.
    logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)
    wire, sys.stdout = sys.stdout.buffer, sys.stderr  # libraries print
    Server(Engine(ModelStore(), device)).start_io(stdout=wire)


def initialize(ls: Server, params: types.InitializeParams) -> None:
    if params.process_id:
        exit_with(params.process_id)
    capabilities = params.capabilities.text_document
    if not (capabilities and capabilities.inline_completion):
        options = types.CompletionOptions(trigger_characters=["."])
        ls.feature(types.TEXT_DOCUMENT_COMPLETION, options)(plain_completion)


def initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.model_keeper = asyncio.ensure_future(_keep_model_loaded(ls))


async def inline_completion(
    ls: Server, params: types.InlineCompletionParams
) -> types.InlineCompletionList:
    text = await _suggest(
        ls, params.text_document.uri, lambda document: completions.inline_request(document, params)
    )
    return types.InlineCompletionList([completions.inline_item(text, params)] if text else [])


async def plain_completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    uri = params.text_document.uri
    document = ls.protocol.documents.get(uri)
    text = await _suggest(ls, uri, lambda document: completions.plain_request(document, params))
    items = [completions.plain_item(text, document, params.position)] if text and document else []
    return types.CompletionList(is_incomplete=True, items=items)


async def status(ls: Server, params: Any) -> dict[str, Any]:
    uri = getattr(params, "uri", "")
    engine = ls.engine
    level = await asyncio.to_thread(engine.level_of, _path_of(uri))
    build_is_broken = engine.state == "ready" and level.problem
    model = engine.completer.model if engine.completer else None
    return {
        "java": level.java,
        "source": level.source,
        "preview": level.preview,
        "model": model.manifest.name if model else None,
        "stand_in": engine.stand_in,
        "adapter": None,
        "device": model.device if model else None,
        "state": "degraded" if build_is_broken else engine.state,
        "reason": level.problem if build_is_broken else engine.reason,
        **ls.outcomes.get(uri, Outcome())._asdict(),
    }


def _path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri else None
    return Path(path) if path else None


async def _suggest(ls: Server, uri: str, request_for: Callable[[Document], Request]) -> str:
    text = ""
    try:
        if uri not in ls.protocol.documents:
            raise JdriftError("the editor has not opened this file")
        request = replace(request_for(ls.protocol.documents[uri]), path=_path_of(uri))
        suggestion = await ls.engine.complete(request)
        text, veto = suggestion.text, next(iter(suggestion.vetoes), None)
        outcome = Outcome(None if text else veto, veto)
    except JdriftError as error:
        outcome = Outcome(str(error))
    except Exception as error:
        ls.report_server_error(error, None)
        outcome = Outcome("the request failed: see the log")
    if outcome != ls.outcomes.get(uri, Outcome()):
        ls.outcomes[uri] = outcome
        ls.status_changed()
    return text


async def _keep_model_loaded(ls: Server) -> None:
    while True:
        await _load_model(ls)
        while not ls.engine.is_stale:
            await asyncio.sleep(_STORE_POLL_SECONDS)


async def _load_model(ls: Server) -> None:
    async with work_done(ls, "jdrift") as report:

        def on_progress() -> None:
            report(ls.engine.reason or "")
            ls.status_changed()

        await ls.engine.load(on_progress)
    ls.outcomes.clear()
    ls.status_changed()
