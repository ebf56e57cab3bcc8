"""The language server's handlers."""

import asyncio
import logging
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from jdrift.completion.request import Choice, Request, Suggestion
from jdrift.errors import JdriftError, kind_and_place
from jdrift.inference.runtime import Device, onnxruntime
from jdrift.logs import start_logging
from jdrift.lsp import completions, imports
from jdrift.lsp.engine import Engine
from jdrift.lsp.intellij import IntelliJ, is_intellij
from jdrift.lsp.lifetime import before_exit, exit_now, exit_with
from jdrift.lsp.monitoring import Monitoring
from jdrift.lsp.options import Options, read_options
from jdrift.lsp.positions import ClientDocument
from jdrift.lsp.progress import work_done
from jdrift.lsp.protocol import Protocol
from jdrift.lsp.status import status_of
from jdrift.models.store import ModelStore
from jdrift.project.level import Level
from jdrift.workspace.disk import absolute, with_line_feeds
from jdrift.workspace.documents import Document

STATUS = "jdrift/status"
STATUS_CHANGED = "jdrift/statusChanged"
CURSOR_MOVED = "jdrift/cursorMoved"
CLASSPATH = "jdrift/classpath"
PAUSE = "jdrift/pause"
_POLL_SECONDS = 1
_RESTART_SECONDS = 10

logger = logging.getLogger(__name__)


class RequestOutcome(NamedTuple):
    """What the status says of a file's last request."""

    refusal: str | None = None
    veto: str | None = None


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, engine: Engine) -> None:
        super().__init__("jdrift", version("jdrift"), protocol_cls=Protocol)
        self.engine = engine
        self.keepers: list[asyncio.Task[None]] = []
        self.monitoring: Monitoring | None = None
        self.options = Options()
        self.outcomes: dict[str, RequestOutcome] = {}
        self.reported_levels: dict[str, Level] = {}
        self.folders: list[str] = []
        """The folders' URIs. pygls holds them decoded, so its own would be decoded twice."""
        self.wants_line_feeds = False
        self.intellij: IntelliJ | None = None
        self._importing: asyncio.Future[None] | None = None
        self.feature(types.INITIALIZE)(initialize)
        self.feature(types.INITIALIZED)(initialized)
        self.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())(
            inline_completion
        )
        self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(follow_folders)
        self.feature(STATUS)(status)
        self.feature(CURSOR_MOVED)(cursor_moved)
        self.feature(CLASSPATH)(take_classpath)
        self.feature(PAUSE)(pause)
        self.command(imports.ADD_IMPORTS)(add_imports)
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
        self.protocol.on_edit = self._edited
        self.protocol.on_open = self._opened

    def _opened(self, uri: str, text: str) -> None:
        self.engine.prefill.follow(Request(text, 0, path=_path_of(uri)))

    def _edited(self, uri: str, document: Document | None) -> None:
        self.engine.queue.note_key()
        self.engine.workspaces.edit(_path_of(uri), document)
        if document is None:
            self.reported_levels.pop(uri, None)
            self.engine.prefill.close(_path_of(uri))
        if self.monitoring:
            self.monitoring.edited(uri, document)
        if self.intellij and (due := self.intellij.edited(uri, document)):
            self._importing = asyncio.ensure_future(add_imports(self, uri, *due))

    def status_changed(self) -> None:
        self.protocol.notify(STATUS_CHANGED, {})

    def shutdown(self) -> None:
        """Called at the end of input."""
        exit_now(0)

    def report_server_error(self, error: Exception, source: Any) -> None:
        logger.error("%s", kind_and_place(error))


def serve_stdio(device: Device) -> None:
    start_logging(logging.INFO)
    wire, sys.stdout = sys.stdout.buffer, sys.stderr  # libraries print
    with suppress(JdriftError):  # the status will say so
        onnxruntime()  # on Windows, a blocked read of stdin would stall its loading
    Server(Engine(ModelStore(), device)).start_io(stdout=wire)


def initialize(ls: Server, params: types.InitializeParams) -> None:
    if params.process_id:
        exit_with(params.process_id)
    ls.folders = [folder.uri for folder in params.workspace_folders or ()] or [
        params.root_uri or ""
    ]
    # Neovim sends a file's CRLF, but would insert the CR of ghost text as ^M.
    ls.wants_line_feeds = bool(params.client_info and params.client_info.name == "Neovim")
    ls.intellij = IntelliJ() if is_intellij(params.client_info) else None
    ls.options, problem = read_options(params.initialization_options)
    ls.engine.set_paused(ls.options.paused)
    if problem:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, problem))
    if ls.options.monitoring:
        changed = _from_any_thread(ls.status_changed)
        ls.monitoring = Monitoring(ls.engine, ls.options.shadow_scoring, changed)
        before_exit.append(ls.monitoring.recorder.close)
    capabilities = params.capabilities.text_document
    if not (capabilities and capabilities.inline_completion):
        triggers = types.CompletionOptions(trigger_characters=["."])
        ls.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(plain_completion)


def initialized(ls: Server, params: types.InitializedParams) -> None:
    jobs = [_keep_model_loaded, _follow_levels, *[_review_models] * ls.options.model_check]
    ls.keepers = [asyncio.ensure_future(_keep_running(job, ls)) for job in jobs]
    follow_folders(ls, None)


def follow_folders(ls: Server, params: types.DidChangeWorkspaceFoldersParams | None) -> None:
    if params:
        removed = {_path_of(folder.uri) for folder in params.event.removed}
        ls.folders = [uri for uri in ls.folders if _path_of(uri) not in removed]
        ls.folders += [folder.uri for folder in params.event.added]
    roots = list(filter(None, map(_path_of, ls.folders)))
    ls.engine.workspaces.follow(roots, _from_any_thread(ls.status_changed))
    if ls.monitoring:
        ls.monitoring.recorder.judge(roots)


def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if ls.monitoring:
        ls.monitoring.saved(params.text_document.uri, _path_of(params.text_document.uri))


def pause(ls: Server, params: Any) -> None:
    ls.engine.set_paused(params.paused is not False)  # a malformed value must not resume
    ls.status_changed()


def cursor_moved(ls: Server, params: Any) -> None:
    if document := ls.protocol.documents.get(params.uri):
        offset = document.offset(types.Position(params.position.line, params.position.character))
        path = _path_of(params.uri)
        ls.engine.warm(Request(document.text, offset, path=path, document=document.document))


def take_classpath(ls: Server, params: Any) -> None:
    if module := _path_of(params.uri):
        ls.engine.workspaces.give_classpath(
            module, params.main, getattr(params, "test", params.main)
        )


async def inline_completion(
    ls: Server, params: types.InlineCompletionParams
) -> types.InlineCompletionList:
    choices = await _suggest(
        ls, params.text_document.uri, lambda document: completions.inline_request(document, params)
    )
    if ls.wants_line_feeds:
        choices = tuple(replace(one, text=with_line_feeds(one.text)) for one in choices)
    return types.InlineCompletionList([completions.inline_item(one, params) for one in choices])


async def plain_completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    uri = params.text_document.uri
    document = ls.protocol.documents.get(uri)
    choices = await _suggest(ls, uri, lambda document: completions.plain_request(document, params))
    items = completions.plain_items(choices, document, params.position) if document else []
    return types.CompletionList(is_incomplete=True, items=items)


async def add_imports(ls: Server, uri: str, *names: str) -> None:
    """By now the suggestion is in the text, and the user may have typed on."""
    document = ls.protocol.documents.get(uri)
    if document and (edits := imports.text_edits(document, names)):
        edit = types.WorkspaceEdit(changes={uri: edits})
        await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "Add imports"))


async def status(ls: Server, params: Any) -> dict[str, Any]:
    uri = getattr(params, "uri", "")
    path = _path_of(uri)
    level = await asyncio.to_thread(ls.engine.level_of, path)
    ls.reported_levels.pop(uri, None)  # the file in use comes last
    ls.reported_levels[uri] = level
    outcome = ls.outcomes.get(uri, RequestOutcome())
    return await status_of(ls.engine, ls.monitoring, path, level, bool(uri)) | outcome._asdict()


def _from_any_thread(call: Callable[[], None]) -> Callable[[], object]:
    return partial(asyncio.get_running_loop().call_soon_threadsafe, call)


def _path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri else None
    return absolute(Path(path)) if path else None


async def _suggest(
    ls: Server, uri: str, request_for: Callable[[ClientDocument], Request]
) -> tuple[Choice, ...]:
    choices: tuple[Choice, ...] = ()
    try:
        suggestion = await _answer(ls, uri, request_for)
        choices, veto = suggestion.choices, next(iter(suggestion.vetoes), None)
        outcome = RequestOutcome(None if choices else veto, veto)
    except Exception as error:
        if not (is_refusal := isinstance(error, JdriftError)):
            ls.report_server_error(error, None)
        outcome = RequestOutcome(str(error) if is_refusal else "the request failed: see the log")
        if ls.monitoring:
            ls.monitoring.failed()
    if outcome != ls.outcomes.get(uri, RequestOutcome()):
        ls.outcomes[uri] = outcome
        ls.status_changed()
    return choices


async def _answer(
    ls: Server, uri: str, request_for: Callable[[ClientDocument], Request]
) -> Suggestion:
    if (document := ls.protocol.documents.get(uri)) is None:
        raise JdriftError("the editor has not opened this file")
    start = time.perf_counter()
    seconds = ls.options.time_budget_ms / 1000
    request = replace(request_for(document), path=_path_of(uri), seconds=seconds)
    if ls.intellij:
        request = ls.intellij.with_trigger(uri, request)
    suggestion = await ls.engine.complete(request)
    if suggestion and ls.intellij:
        ls.intellij.offered(uri, request, suggestion.choices)
    if suggestion and ls.monitoring:
        ls.monitoring.answered(uri, document.text, request, suggestion, time.perf_counter() - start)
    return suggestion or Suggestion()  # a newer request came


async def _keep_running(job: Callable[[Server], Awaitable[None]], ls: Server) -> None:
    """Starts a background job again after it fails, so that one bad input does not end it."""
    while True:
        try:
            await job(ls)
        except Exception as error:
            ls.report_server_error(error, None)
        await asyncio.sleep(_RESTART_SECONDS)


async def _keep_model_loaded(ls: Server) -> None:
    models = ls.engine.models
    while True:
        await _load_model(ls)
        stamp = models.stamp
        while not models.is_stale:
            await asyncio.sleep(_POLL_SECONDS)
            if stamp != (stamp := models.stamp):
                ls.engine.prefill.restart()
                ls.status_changed()


async def _review_models(ls: Server) -> None:
    engine = ls.engine

    def must_wait() -> bool:
        """With a host, no model is downloaded to be checked."""
        return engine.is_loading() or engine.queue.is_paused or engine.models.hosting.is_chosen

    await engine.review.keep_up(ls, must_wait, _from_any_thread(ls.status_changed))


async def _follow_levels(ls: Server) -> None:
    """Polls, since a build's files may lie anywhere, as a parent pom does.

    Each turn looks at the file in use and at one other, so that open files cost nothing.
    """
    for turn in count():
        await asyncio.sleep(_POLL_SECONDS)
        if not (known := list(ls.reported_levels.items())):
            continue
        for uri, reported in dict([known[-1], known[turn % len(known)]]).items():
            level = await asyncio.to_thread(ls.engine.level_of, _path_of(uri))
            if level != reported:
                ls.reported_levels[uri] = level
                ls.status_changed()


async def _load_model(ls: Server) -> None:
    async with work_done(ls, "jdrift") as report:

        def on_progress() -> None:
            report(ls.engine.models.reason or "")
            ls.status_changed()

        await ls.engine.models.load(on_progress)
    ls.engine.prefill.restart()
    ls.outcomes.clear()
    ls.status_changed()
