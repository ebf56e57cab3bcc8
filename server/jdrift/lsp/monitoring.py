"""Turns what happens in the editor into events, and scores new code while the editor is idle."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from jdrift.cancellation import Cancelled, CheckCancelled
from jdrift.completion.completer import Completer
from jdrift.completion.keystrokes import document_of
from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import kind_and_place
from jdrift.host.laptop.client import HostError
from jdrift.host.laptop.gate import Withheld
from jdrift.host.laptop.link import ReportingStore
from jdrift.inference.interface import Model
from jdrift.inference.router import Route
from jdrift.java.availability import Target
from jdrift.java.layout import squeezed
from jdrift.lsp.engine import Engine
from jdrift.lsp.work_queue import Priority, QueuedJob
from jdrift.monitor import wording
from jdrift.monitor.authorship import Authorship
from jdrift.monitor.offers import Accepted, Offer, Versions
from jdrift.monitor.recorder import Recorder
from jdrift.monitor.signals import Labels, Score, Setup, Use
from jdrift.monitor.verdicts import Finding
from jdrift.monitor.windows import ChangedFile, Window, windows_of
from jdrift.scoring.masking import is_test_path
from jdrift.workspace.disk import with_line_feeds
from jdrift.workspace.documents import Document

KEPT_AFTER_SECONDS = 60.0
_POLL_SECONDS = 1
_MOST_WAITING = 50

logger = logging.getLogger(__name__)


@dataclass
class _MonitoredFile:
    document: Document
    offer: Offer | None = None
    last_shown: str = ""
    authorship: Authorship = field(default_factory=Authorship)
    versions: Versions = field(default_factory=Versions)
    scored: dict[object, set[str]] = field(default_factory=dict)
    """The idioms that have been scored in this file, by level and adapter."""


class Monitoring:
    """Runs on the event loop, and never waits for the disk."""

    def __init__(self, engine: Engine, scores: bool, on_change: Callable[[], object]) -> None:
        self._store = ReportingStore(engine.models.hosting)
        self.recorder = Recorder(self._store, on_change)
        self._engine = engine
        self._files: dict[str, _MonitoredFile] = {}
        self._saved: dict[Path, _MonitoredFile] = {}
        self._windows: deque[tuple[Completer, Window]] = deque(maxlen=_MOST_WAITING)
        """Each window is scored only by the completer that admitted its text."""
        self._has_work = asyncio.Event()
        self._scorer = asyncio.ensure_future(self._score_when_idle()) if scores else None

    @property
    def _is_scoring(self) -> bool:
        return bool(self._scorer) and not self._engine.queue.is_paused

    def answered(
        self, uri: str, asked_of: str, request: Request, suggestion: Suggestion, total: float
    ) -> None:
        """`asked_of` is the document's text then. The request's may hold an IntelliSense entry."""
        java, route, count = suggestion.java or 0, suggestion.route, self.recorder.count
        adapter = route.adapter.name if route.adapter else ""
        labels = Labels(java, suggestion.site or "", suggestion.model or "", adapter)
        count(labels, Use.REQUESTS)
        for stage, seconds in (*suggestion.seconds.items(), ("total", total)):
            self.recorder.time(labels, stage, seconds)
        if suggestion.vetoes:
            count(labels, Use.VETOES)

        file = self._files.get(uri)
        if not (file and suggestion.choices and file.document.text == asked_of):
            return
        texts = [choice.text for choice in suggestion.choices]
        offer = Offer(labels, document_of(request), request.offset, texts)
        is_again = offer.outcome == file.last_shown
        if is_again and file.offer:
            offer.is_counted, offer.is_begun = file.offer.is_counted, file.offer.is_begun
        file.offer, file.last_shown = offer, offer.outcome
        if not is_again:
            count(labels, Use.SHOWN)
            if not suggestion.model:
                count(labels, Use.CACHE_HITS)

    def failed(self) -> None:
        self.recorder.count(Labels(), Use.ERRORS)

    def edited(self, uri: str, document: Document | None) -> None:
        """`document` is None once it is closed."""
        if document is None or len(document.text) > MAX_FILE_CHARACTERS:
            self._files.pop(uri, None)
            return
        file = self._files.setdefault(uri, _MonitoredFile(document))
        old, file.document = file.document, document
        is_redo = file.versions.is_redo(document.text)
        is_suggestion = bool(file.offer and self._follow_offer(file, file.offer, is_redo))
        if self._is_scoring:
            file.authorship.note_edit(old, document, is_suggestion)

    def saved(self, uri: str, path: Path | None) -> None:
        root, file = self._root_of(path), self._files.get(uri)
        if self._is_scoring and file and path and root and not is_test_path(path.relative_to(root)):
            self._saved[path] = _MonitoredFile(
                file.document, authorship=file.authorship, scored=file.scored
            )
            self._has_work.set()

    def drift(
        self, model: Model | None, path: Path | None, java: int | None, route: Route
    ) -> dict[str, Any] | None:
        finding = self._finding(model, path, java, route)
        # A remedy that ran here would change nothing on the host.
        is_hosted = self._engine.models.is_hosted(model)
        no_remedy = {"remedy": None, "command": None} if is_hosted else {}
        return wording.as_json(finding) | no_remedy if finding else None

    def _finding(
        self, model: Model | None, path: Path | None, java: int | None, route: Route
    ) -> Finding | None:
        findings = self.recorder.findings.get(str(self._root_of(path)), [])
        setup = Setup.of(java, model.manifest, route) if java and model else None
        return next((one for one in findings if one.setup == setup), None)

    def _follow_offer(self, file: _MonitoredFile, offer: Offer, is_redo: bool) -> bool:
        """Counts what the edit did to the offer. Returns whether it inserted some of it."""
        use, span = offer.follow(file.document)
        if not offer.choices:
            file.offer = None
        if not use or is_redo:
            return bool(use)
        text, count = file.document.text, partial(self.recorder.count, offer.labels)
        count(Use.SAVED_CHARACTERS, len(squeezed(text[span.start : span.stop])) - 1)
        if use == Use.ACCEPTED:
            count(use)
            check = partial(self._check_kept, file, offer.labels, Accepted.at(text, span))
            asyncio.get_running_loop().call_later(KEPT_AFTER_SECONDS, check)
        elif not offer.is_counted:
            offer.is_counted = True
            count(use)
        return True

    def _check_kept(self, file: _MonitoredFile, labels: Labels, accepted: Accepted) -> None:
        if accepted.is_still_in(file.document.text):
            self.recorder.count(labels, Use.KEPT)

    def _root_of(self, path: Path | None) -> Path | None:
        return project.root if (project := self._engine.workspaces.index_of(path)) else None

    async def _score_when_idle(self) -> None:
        while await self._has_work.wait():
            try:
                with self._engine.queue.open(Priority.SHADOW_SCORE) as job:
                    await self._score_one(job)
            except Cancelled:
                pass  # it is tried again when the user is next idle
            except (HostError, Withheld):
                self._windows.clear()  # the status says why
            except Exception as error:
                logger.error("%s", kind_and_place(error))
                self._windows.clear()
            if not (self._windows or self._saved):
                self._has_work.clear()

    async def _score_one(self, job: QueuedJob) -> None:
        """Cuts a saved file into windows, or else scores a window."""
        engine, queue = self._engine, self._engine.queue
        await queue.wait_for_turn(job)
        if ready := [path for path in self._saved if not engine.is_loading(path)]:
            self._windows += await queue.run(
                job, lambda _: self._windows_of(ready[-1]), uses_model=False
            )
        elif self._windows and engine.models.state != "loading":
            self.recorder.score(await queue.run(job, self._score_last))
            self._windows.pop()
        else:
            await asyncio.sleep(_POLL_SECONDS)

    def _windows_of(self, path: Path) -> list[tuple[Completer, Window]]:
        file = self._saved.pop(path)
        engine, authorship = self._engine, file.authorship
        completer, project = engine.serving(path).completer, engine.workspaces.index_of(path)
        model = completer.model
        if not (model and project and (target := engine.level_of(path).target)):
            return []
        if project.source_set(path).is_test:
            return []
        route, new = completer.route(target, path), []
        scored = file.scored.setdefault((target.java, route.adapter), set())

        def is_new(code: str, start: int, end: int) -> bool:
            if has_typed := authorship.has_typed(code, start, end):
                new.append((code, start, end))
            return has_typed

        admitted = completer.backend.admit(
            Request(file.document.text, 0, path=path, project=project)
        )
        text = with_line_feeds(admitted.text.removeprefix("\ufeff"))
        change = ChangedFile(str(project.root), project, path, text, time.time(), is_new, scored)
        windows = windows_of(change, model.format, route, self._store)
        for span in new:
            authorship.forget(*span)
        scored.update(name for window in windows for name in window.idioms)
        return [(completer, window) for window in windows]

    def _score_last(self, check_cancelled: CheckCancelled) -> list[Score]:
        completer, window = self._windows[-1]
        model, path, java = completer.model, window.path, window.java
        scorer = self._engine.models.shadow_scorer(model)
        if not scorer or completer is not self._engine.serving(path).completer:
            return []
        finding = self._finding(model, path, java, completer.route(Target(java), path))
        return scorer.score_window(window, finding is None or finding.is_on_trial, check_cancelled)
