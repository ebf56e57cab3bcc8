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

from jdrift.cancellation import Cancelled
from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.completion.request import Request, Suggestion
from jdrift.errors import kind_and_place
from jdrift.inference.router import Route
from jdrift.lsp.engine import Engine
from jdrift.monitor import wording
from jdrift.monitor.authorship import Authorship
from jdrift.monitor.offers import Accepted, Offer
from jdrift.monitor.recorder import Recorder
from jdrift.monitor.shadow import Gap, new_gaps
from jdrift.monitor.signals import Labels, Setup, Use
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import gravest
from jdrift.scoring.masking import is_test_path
from jdrift.workspace.disk import with_line_feeds

IDLE_SECONDS = 2.0
KEPT_AFTER_SECONDS = 60.0
# Of the time, while there is anything to score.
_SHARE_SCORING = 0.1
_MOST_WAITING = 50

logger = logging.getLogger(__name__)


@dataclass
class _File:
    text: str
    offer: Offer | None = None
    last_shown: str = ""
    authorship: Authorship = field(default_factory=Authorship)


class Monitoring:
    """Runs on the event loop, and never waits for the disk."""

    def __init__(self, engine: Engine, scores: bool, on_change: Callable[[], object]) -> None:
        self.recorder = Recorder(EventStore(), on_change)
        self._engine = engine
        self._files: dict[str, _File] = {}
        self._served: dict[tuple[Path | None, int], Route] = {}
        self._saved: dict[Path, _File] = {}
        self._gaps: deque[Gap] = deque(maxlen=_MOST_WAITING)
        self._has_work = asyncio.Event()
        self._busy_at = 0.0
        self._scorer = asyncio.ensure_future(self._score_when_idle()) if scores else None

    def asked(self) -> None:
        self._busy_at = time.monotonic()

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
        if suggestion.model:
            place = self._root_of(request.path), java
            if self._served.setdefault(place, route).adapter != route.adapter:
                count(labels, Use.SWAPS)
            self._served[place] = route

        file = self._files.get(uri)
        if not (file and suggestion.choices and file.text == asked_of):
            return
        offer = Offer(labels, request.text, request.offset, [c.text for c in suggestion.choices])
        is_again = offer.outcome == file.last_shown
        offer.is_counted = bool(is_again and file.offer and file.offer.is_counted)
        file.offer, file.last_shown = offer, offer.outcome
        if not is_again:
            count(labels, Use.SHOWN)
            if not suggestion.model:
                count(labels, Use.CACHE_HITS)

    def failed(self) -> None:
        self.recorder.count(Labels(), Use.ERRORS)

    def edited(self, uri: str, text: str | None) -> None:
        """`text` is None once the document is closed."""
        self._engine.interrupt_background()
        self._busy_at = time.monotonic()
        if text is None or len(text) > MAX_FILE_CHARACTERS:
            self._files.pop(uri, None)
            return
        file = self._files.setdefault(uri, _File(text))
        old, file.text = file.text, text
        if self._scorer:
            file.authorship.note_edit(old, text)
        if file.offer:
            self._follow_offer(file, file.offer)

    def saved(self, uri: str, path: Path | None) -> None:
        root, file = self._root_of(path), self._files.get(uri)
        if self._scorer and file and path and root and not is_test_path(path.relative_to(root)):
            self._saved[path] = _File(file.text, authorship=file.authorship)
            self._has_work.set()

    def drift(self, path: Path | None, java: int | None, route: Route) -> dict[str, Any] | None:
        model = self._engine.completer.model
        findings = self.recorder.findings.get(str(self._root_of(path)), [])
        setup = Setup.of(java, model.manifest, route) if java and model else None
        finding = gravest(one for one in findings if one.stream.setup == setup)
        return wording.as_json(finding) if finding else None

    def _follow_offer(self, file: _File, offer: Offer) -> None:
        use, span = offer.follow(file.text)
        if use:
            file.authorship.note_suggestion(file.text, span)
        if use == Use.ACCEPTED:
            self.recorder.count(offer.labels, use)
            check = partial(self._check_kept, file, offer.labels, Accepted.at(file.text, span))
            asyncio.get_running_loop().call_later(KEPT_AFTER_SECONDS, check)
        elif use and not offer.is_counted:
            offer.is_counted = True
            self.recorder.count(offer.labels, use)
        if not offer.choices:
            file.offer = None

    def _check_kept(self, file: _File, labels: Labels, accepted: Accepted) -> None:
        if accepted.is_still_in(file.text):
            self.recorder.count(labels, Use.KEPT)

    def _root_of(self, path: Path | None) -> Path | None:
        keeper = self._engine.workspaces.keeper_of(path)
        return keeper.index.root if keeper else None

    async def _score_when_idle(self) -> None:
        while await self._has_work.wait():
            while (wait := self._busy_at + IDLE_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            start = time.monotonic()
            try:
                await self._score_one()
            except Cancelled:
                pass  # it is tried again at the next pause
            except Exception as error:
                logger.error("%s", kind_and_place(error))
                self._gaps.clear()
            if not (self._gaps or self._saved):
                self._has_work.clear()
            await asyncio.sleep((time.monotonic() - start) * (1 / _SHARE_SCORING - 1))

    async def _score_one(self) -> None:
        if self._saved:
            path, file = self._saved.popitem()
            self._gaps += await asyncio.to_thread(_typed_gaps, path, file)
        elif self._gaps:
            if self._engine.is_loading:
                self._busy_at = time.monotonic()
                return
            if score := await self._engine.score(self._gaps[-1]):
                self.recorder.score(score)
            self._gaps.pop()


def _typed_gaps(path: Path, file: _File) -> list[Gap]:
    text = with_line_feeds(file.text.removeprefix("\ufeff"))
    gaps = new_gaps(path, text, lambda start, end: file.authorship.has_typed(text, start, end))
    for gap in gaps:
        file.authorship.forget(text, gap.start, gap.end)
    return gaps
