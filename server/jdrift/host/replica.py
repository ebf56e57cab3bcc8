"""What a host does, apart from HTTP. It keeps only caches, so many can share a data folder."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from itertools import chain
from pathlib import Path

from jdrift.cancellation import Cancelled
from jdrift.errors import JdriftError, kind_and_place
from jdrift.host.catalogue import Catalogue
from jdrift.host.editors import Caller, Editors, RemoteEditor
from jdrift.host.limits import Limits, Refusal
from jdrift.host.lookahead import Emit, look_ahead
from jdrift.host.metrics import Metrics
from jdrift.host.protocol import (
    MAX_SUFFIX_TOKENS,
    Decode,
    Frame,
    HostCall,
    Read,
    Rescore,
    Shadow,
    UsageReport,
    step_name,
)
from jdrift.host.sparse import SparseScores
from jdrift.inference.batch import Batch
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Route
from jdrift.inference.scheduled_session import ScheduledSession
from jdrift.inference.scheduler import Job, Scheduler
from jdrift.inference.shared_weights import ANSWER_TOKENS
from jdrift.inference.suffix_scores import suffix_nlls
from jdrift.java.sites import SiteKind
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.prompt import Prompt
from jdrift.monitor.compared_adapters import replaced_adapter
from jdrift.monitor.pool import PoolWriter
from jdrift.monitor.shadow import score_window
from jdrift.monitor.signals import LATENCY, TEAM, Count, Labels, Use
from jdrift.monitor.store import today
from jdrift.monitor.windows import Window
from jdrift.scoring.places import SpanKind

_SHADOW_TOKENS_A_STEP = 64
_SITES = "", *SiteKind
_STAGES = "", "context", "decoding", "total"

logger = logging.getLogger(__name__)


class Replica:
    def __init__(self, model: OnnxModel, tokenizer: bytes, limits: Limits) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.metrics, self.editors = Metrics(), Editors(model.weights, limits)
        can_batch = limits.batch > 1 and Batch.is_possible(model.weights)
        self.batch = Batch(model.weights, limits.batch) if can_batch else None
        self.scheduler = Scheduler(self.batch, self.metrics.ran)
        self._pool = PoolWriter()
        self.catalogue = Catalogue(model, self._make_room)
        self.catalogue.describe()
        self.metrics.running.set_function(lambda: self.editors.running)
        self.metrics.waiting.set_function(lambda: self.scheduler.waiting)
        self.metrics.editors.set_function(lambda: len(self.editors))
        self.metrics.cache_bytes.set_function(lambda: self.editors.size)

    def start(self, caller: Caller, call: HostCall, emit: Emit, on_end: Callable[[], None]) -> Job:
        """Refuses at once, or answers from a thread of its own."""
        self._require_fit(call)
        held = self.catalogue.adapter_for(call)
        job = Job(self.scheduler, caller.user, is_background=not isinstance(call, Decode | Rescore))
        editor = self.editors.admit(caller, call.serial, job)
        work = partial(self._answer, editor, job, call, held, emit, on_end)
        threading.Thread(target=work, name="call", daemon=True).start()
        return job

    def count(self, counts: UsageReport) -> None:
        """What this release has no name for is left out, so labels stay few."""
        name = self.model.manifest.name
        self._pool.add_counts(
            Count(
                today(),
                Labels(t.java, t.site, name),
                t.signal,
                t.stage,
                t.bucket,
                t.times,
                t.seconds,
            )
            for t in counts.tallies
            if t.signal in (*Use, LATENCY) and t.site in _SITES and t.stage in _STAGES
        )

    def _answer(
        self,
        editor: RemoteEditor,
        job: Job,
        call: HostCall,
        held: tuple[Adapter, Matrices] | None,
        emit: Emit,
        on_end: Callable[[], None],
    ) -> None:
        try:
            with (
                self.metrics.call_seconds.time(),
                self.editors.lending(editor, job) as scheduled,
                self.scheduler.running(job),
            ):
                job.check_cancelled()
                if held:
                    scheduled.session.adapters.load(held[0], lambda: held[1])
                self._run(call, scheduled, held and held[0], emit)
        except Cancelled:
            self.metrics.cancelled.inc()
        except Exception as error:
            self.metrics.failures.inc()
            logger.error("%s", error if isinstance(error, JdriftError) else kind_and_place(error))
            emit(Frame(error=str(error) if isinstance(error, JdriftError) else "see its log"))
        finally:
            on_end()

    def _run(
        self, call: HostCall, scheduled: ScheduledSession, adapter: Adapter | None, emit: Emit
    ) -> None:
        session, job = scheduled.session, scheduled.job
        model = self.model.with_session(session, scheduled)
        if isinstance(call, Decode):
            look_ahead(call, model, adapter, job, emit)
        elif isinstance(call, Rescore):
            prompt = replace(call.prompt, adapter=adapter)
            nlls = suffix_nlls(model, prompt, call.infills, job.check_cancelled)
            emit(Frame(step=step_name(call.prompt), suffix_nlls=nlls))
        elif isinstance(call, Read) and call.is_chunk:
            with job.turn():
                if model.chunk_capacity:
                    model.prefill_chunk(call.prompt.decoder_ids, adapter, job.check_cancelled)
            emit(Frame(step=step_name(call.prompt)))
        elif isinstance(call, Read):
            logits = model.step(replace(call.prompt, adapter=adapter))[-1]
            scores = SparseScores.of(logits[: len(model.vocabulary.spellings)], None)
            emit(Frame(step=step_name(call.prompt), scores=scores))
        elif isinstance(call, Shadow):
            route = self.catalogue.describe().route(call.java)
            scratch = ScheduledSession(session.scratch(), job)
            model = self.model.with_session(scratch.session, scratch)
            emit(self._shadow(call, model, route) if route.adapter == adapter else Frame(shadow=[]))

    def _shadow(self, call: Shadow, scorer: OnnxModel, route: Route) -> Frame:
        java, path, model = call.java, Path(), call.model
        window = Window(
            TEAM, call.module, call.file, "", path, java, model, call.probe, call.since, frozenset()
        )
        replaced = replaced_adapter(scorer, java, None, route) if call.is_on_trial else None
        scores = score_window(
            scorer, window, route, time.time(), replaced, step=_SHADOW_TOKENS_A_STEP
        )
        self._pool.add_scores(scores)
        return Frame(shadow=scores)

    def _make_room(self, adapters: list[Matrices]) -> None:
        """An adapter of other layers reopens the graphs, and old caches would keep the old ones."""
        if not all(map(self.model.weights.has_room_for, adapters)):
            with self.scheduler.running(Job(self.scheduler, "")) as job, job.turn():
                self.model.session.prepare(*adapters)
                self.editors.forget()

    def _require_fit(self, call: HostCall) -> None:
        prompts: Iterable[Prompt] = ()
        if isinstance(call, Read):
            prompts = [call.prompt, call.prompt.followed_by(call.prompt.draft)]
        elif isinstance(call, Rescore):
            prompts = [call.prompt]
            prompts += [call.prompt.followed_by(one.text + one.suffix) for one in call.infills]
            if not all(0 < len(one.suffix) <= MAX_SUFFIX_TOKENS for one in call.infills):
                reason = f"a suffix has from 1 to {MAX_SUFFIX_TOKENS} tokens"
                raise Refusal(HTTPStatus.BAD_REQUEST, reason)
        elif isinstance(call, Shadow):
            prompts = [call.probe.prompt.followed_by(call.probe.tokens)]
            names = {one.place.name for one in call.probe.spans if one.place.kind == SpanKind.IDIOM}
            named = {one.place.name for one in call.probe.spans if one.place.kind != SpanKind.IDIOM}
            if names - call.since.keys() or named - {""} or len(call.probe.spans) > ANSWER_TOKENS:
                raise Refusal(
                    HTTPStatus.BAD_REQUEST, "only a few places, and idioms' names, are taken"
                )
        elif isinstance(call, Decode):
            places = call.wanted, call.hints.start, *call.hints.frontier
            if any(one.query >= len(call.queries) for one in places):
                raise Refusal(HTTPStatus.BAD_REQUEST, "a hypothesis lacks its query")
            prompts = [call.queries[one.query].prompt.followed_by(one.tokens) for one in places]
        size, most = len(self.model.vocabulary.spellings), self.model.manifest.context_tokens
        for prompt in prompts:
            encoder_ids, ids = prompt.encoder_ids, prompt.decoder_ids
            if len(encoder_ids) > most or len(ids) > most + 2 * ANSWER_TOKENS:
                reason = f"a prompt is over the model's {most:,} tokens"
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
            is_whole = ids and bool(encoder_ids) == (self.model.manifest.family == "t5")
            is_split = min(prompt.chunks, default=1) > 0 and sum(prompt.chunks) < len(ids)
            if not (
                is_whole and is_split and all(0 <= one < size for one in chain(encoder_ids, ids))
            ):
                raise Refusal(HTTPStatus.BAD_REQUEST, "a prompt is not one for this model")
