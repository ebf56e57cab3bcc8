"""The host's model, behind the same interface as a local one."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from tokenizers import Tokenizer

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.errors import JdriftError
from jdrift.host import protocol
from jdrift.host.laptop.client import Client, HostError
from jdrift.host.laptop.exchange import SHADOW, Exchange
from jdrift.host.protocol import Frame
from jdrift.inference.interface import Logits
from jdrift.inference.kv_chunks import ChunkCache, KVChunk, Tokens
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats import format_of
from jdrift.models.formats.plain import running_text
from jdrift.models.prompt import Prompt
from jdrift.models.vocabulary import Vocabulary
from jdrift.monitor.signals import Score
from jdrift.monitor.windows import Window
from jdrift.scoring.places import SpanKind
from jdrift.storage import digest

_REMEMBERED_STEPS = 128


class RemoteModel:
    """A host's model. Scores are exact for the likeliest tokens, and averaged over the rest."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.description = client.describe()
        self.manifest, self.device = self.description.manifest, self.description.device
        self.device_reason = f"on the host {client.url}"
        self.vocabulary = Vocabulary(Tokenizer.from_str(client.tokenizer(self.manifest)))
        self.format = format_of(self.manifest, self.vocabulary)
        self.chunk_capacity = self.description.chunk_capacity
        self._chunks = ChunkCache(self.chunk_capacity)
        """Empty chunks, which note what the host should hold. If it does not, it is only slower."""
        self._steps: tuple[Adapter | None, dict[str, Frame]] = None, {}

    def refresh(self, seconds: float) -> None:
        description = self.client.describe(seconds)
        if description.manifest != self.manifest:
            raise HostError(f"the host {self.client.url} has changed its model")
        self.description = description

    def recent_steps(self, adapter: Adapter | None) -> dict[str, Frame]:
        """The last search's scores, to add to. The keys of one word take much the same steps."""
        scored_with, frames = self._steps
        kept = list(frames.items())[-_REMEMBERED_STEPS:] if scored_with == adapter else []
        self._steps = adapter, dict(kept)
        return self._steps[1]

    def exchange(
        self, java: int | None, adapter: Adapter | None, check: CheckCancelled, is_sequel: bool
    ) -> Exchange:
        """An adapter is only ever named, by its hash."""
        fields = {"model": self.manifest.identity, "adapter": adapter and adapter.sha256}
        return Exchange(self.client, check, java=java or 0, is_sequel=is_sequel, **fields)

    def step(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> Logits:
        scores = self._read(prompt, False, check_cancelled).scores
        assert scores
        self.note_read(prompt.split()[0], prompt.adapter)
        return scores.dense(len(self.vocabulary.spellings), None)

    def prefill_chunk(
        self,
        tokens: Tokens,
        adapter: Adapter | None,
        check_cancelled: CheckCancelled = never_cancelled,
    ) -> None:
        self._read(running_text(tokens, adapter), True, check_cancelled)
        self.note_read([tokens], adapter)

    def unread(self, chunk: Tokens, adapter: Adapter | None) -> int:
        known = self._chunks.beginning(chunk, adapter)
        return len(chunk) - (known.length if known else 0)

    def note_read(self, chunks: Iterable[Tokens], adapter: Adapter | None) -> None:
        for chunk in chunks:
            if self.unread(chunk, adapter):
                self._chunks.add(chunk, adapter, KVChunk.of(np.empty((0, 0, len(chunk), 1))))

    def _read(self, prompt: Prompt, is_chunk: bool, check_cancelled: CheckCancelled) -> Frame:
        ask = partial(protocol.Read, prompt=replace(prompt, adapter=None), is_chunk=is_chunk)
        with self.exchange(None, prompt.adapter, check_cancelled, True) as exchange:
            return exchange.frame(protocol.step_name(prompt), protocol.READ, ask)

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        if keep > 1:
            raise JdriftError("a host scores one token at a time: name a local model with --model")
        return self.step(prompt, check_cancelled)

    def forget(self) -> None:
        """Makes the next request a cold one."""
        self._steps = None, {}
        self.client.editor = uuid.uuid4().hex
        self._chunks = ChunkCache(self.chunk_capacity)

    def score_window(
        self, window: Window, is_on_trial: bool, check_cancelled: CheckCancelled
    ) -> list[Score]:
        """The host pools the figures. Names of folders and libraries are put back here."""
        spans = tuple(
            one
            if one.place.kind == SpanKind.IDIOM
            else one._replace(place=one.place._replace(name=""))
            for one in window.probe.spans
        )
        ask = partial(
            protocol.Shadow,
            module=digest(window.workspace, window.module),
            file=digest(window.workspace, window.file),
            probe=replace(window.probe, spans=spans),
            since={name: window.since[name] for name in window.idioms},
            is_on_trial=is_on_trial,
        )
        adapter = self.description.route(window.java).adapter
        with self.exchange(window.java, adapter, check_cancelled, True) as exchange:
            pooled = exchange.frame(SHADOW, protocol.SCORE, ask).shadow or []
        return [
            replace(
                score,
                workspace=window.workspace,
                module=window.module,
                file=window.file,
                module_name=window.module_name,
                marks=(place.name,) if place.name else (),
                is_novel=score.is_novel or place.name in window.new_libraries,
            )
            for score, place in zip(pooled, window.places, strict=False)
        ]
