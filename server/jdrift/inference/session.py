"""One editor's KV caches, over weights that are shared. It prefills nothing twice if it can."""

from dataclasses import dataclass, field

import numpy as np
from cachetools import LRUCache

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.errors import JdriftError
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.interface import Logits
from jdrift.inference.kv_cache import KVCache, Tensors, shared_length
from jdrift.inference.kv_chunks import ChunkCache, KVChunk, Tokens
from jdrift.inference.shared_weights import ANSWER_TOKENS, SharedWeights
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.prompt import Prompt

_CHUNK_TOKENS = 256
_REMEMBERED_BYTES = 16_000_000
_REMEMBERED_PROMPTS = 32, 128


@dataclass
class _AcrossPrompts:
    """What a session keeps whatever its last prompt was. Its scratch sessions share this."""

    chunks: ChunkCache
    adapters: AdapterCache = field(default_factory=AdapterCache)
    prefiller: tuple[Adapter | None, KVCache] | None = None
    """The cache in which KV chunks are computed, and the adapter that it uses."""
    placed: tuple[Adapter | None, Tensors] = field(default_factory=lambda: (None, {}))
    """The adapter that was used last, and its matrices on the device."""


class Session:
    """For one thread at a time."""

    def __init__(self, weights: SharedWeights, kept: _AcrossPrompts | None = None) -> None:
        self.weights = weights
        self._kept = kept or _AcrossPrompts(ChunkCache(weights.chunk_capacity))
        self.adapters = self._kept.adapters
        self.cache: KVCache | None = None
        """The keys and values of the last prompt."""
        self._made_with: tuple[Tokens, Adapter | None] = (), None
        """The encoder's tokens and the adapter for which `cache` is valid."""
        self._leading_chunks: list[Tokens] = []
        """The KV chunks with which `cache` begins, after the sink."""
        self._row_bytes = weights.vocabulary_size * np.float32().nbytes
        most = int(np.clip(_REMEMBERED_BYTES // self._row_bytes, *_REMEMBERED_PROMPTS))
        self._logits: LRUCache[Prompt, Logits] = LRUCache(most)
        """The scores of recent prompts."""

    def scratch(self) -> "Session":
        """A session for background scoring, whose prompts do not displace this one's."""
        return Session(self.weights, self._kept)

    @property
    def size(self) -> int:
        """The bytes that it holds. The weights and the adapters' files are shared, and left out."""
        caches = self.cache, self._kept.prefiller and self._kept.prefiller[1]
        held = (one for cache in caches if cache for one in (cache.pasts, cache.constants))
        tensors = {id(one): one for values in held for one in values.values()}.values()
        return (
            sum(one.tensor_size_in_bytes() for one in tensors)
            + len(self._logits) * self._row_bytes
            + self._kept.chunks.size
        )

    def next_logits(self, prompt: Prompt, check_cancelled: CheckCancelled) -> Logits:
        """Scores the token after the prompt. The prompt's draft is scored in the same step."""
        check_cancelled()
        if prompt not in self._logits:
            drafted = prompt.followed_by(prompt.draft)
            self.remember(prompt, self.scores(drafted, 1 + len(prompt.draft), check_cancelled))
        return self._logits[prompt]

    def remembers(self, prompt: Prompt) -> bool:
        return prompt in self._logits

    def remember(self, prompt: Prompt, rows: Logits) -> None:
        """The first row follows the prompt, and each further one follows a token of its draft."""
        for count, row in enumerate(rows):
            # A view would keep all the rows alive.
            self._logits[prompt.followed_by(prompt.draft[:count])] = row[None].copy()

    def scores(self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled) -> Logits:
        """Prefills only what differs from the previous prompt, even if that one was cancelled."""
        cache = self._cache_for(prompt)
        chunks = prompt.split()[0] if self.weights.chunk_capacity else []
        self._begin_with(cache, chunks, prompt.adapter, check_cancelled)
        tokens = self.weights.sink * bool(chunks) + prompt.decoder_ids
        return self.weights.prefill(cache, tokens, keep, check_cancelled)

    def unread(self, chunk: Tokens, adapter: Adapter | None) -> int:
        """How many of the chunk's tokens are still to be prefilled."""
        known = self._kept.chunks.beginning(chunk, adapter)
        return len(chunk) - (known.length if known else 0)

    def prefill_chunk(
        self, tokens: Tokens, adapter: Adapter | None, check_cancelled: CheckCancelled
    ) -> KVChunk:
        weights, kept = self.weights, self._kept
        known = kept.chunks.beginning(tokens, adapter)
        if known and known.length == len(tokens):
            return known
        check_cancelled()
        if not kept.prefiller or kept.prefiller[0] != adapter:
            kept.prefiller = adapter, weights.new_cache(self._placed(adapter), _CHUNK_TOKENS)
        _, cache = kept.prefiller
        start = 1 + (known.length if known else 0)
        if known and shared_length(cache.tokens, weights.sink + tokens) < start:
            self._rewind_to_sink(cache)
            with cache.writing(tokens[: known.length]) as block:
                known.write(block, 0, weights.manifest.rope_frequencies)
        weights.prefill(cache, weights.sink + tokens, 1, check_cancelled)
        new = KVChunk.of(cache.since(start))
        kept.chunks.add(tokens, adapter, chunk := known.followed_by(new) if known else new)
        return chunk

    def prepare(self, *adapters: Matrices) -> None:
        """Opens the graphs with inputs for these adapters too, so that no request waits for it."""
        # A cache would keep the old graphs alive, and with them a second copy of the weights.
        self.cache, self._kept.prefiller, self._kept.placed = None, None, (None, {})
        self.weights.open_for(adapters)

    def forget(self) -> None:
        """Makes the next prompt a cold one."""
        self._logits.clear()
        self._leading_chunks.clear()
        self._kept.chunks, self._kept.prefiller = ChunkCache(self.weights.chunk_capacity), None
        if self.cache and not self.weights.encoder:
            self.cache.rewind(0)
        else:
            self.cache = None

    def _cache_for(self, prompt: Prompt) -> KVCache:
        weights, wanted = self.weights, (prompt.encoder_ids, prompt.adapter)
        if self.cache is None or self._made_with != wanted:
            self.cache = None  # so that two caches are never held at once
            ids = np.array([prompt.encoder_ids], np.int64)
            constants = weights.constants(ids, self._placed(prompt.adapter))
            capacity = weights.manifest.context_tokens + ANSWER_TOKENS
            self._made_with, self._leading_chunks = wanted, []
            self.cache = weights.new_cache(constants, capacity)
        return self.cache

    def _begin_with(
        self,
        cache: KVCache,
        chunks: list[Tokens],
        adapter: Adapter | None,
        check_cancelled: CheckCancelled,
    ) -> None:
        held = self._leading_chunks
        if held == chunks:
            return
        del held[shared_length(held, chunks) :]
        if held:
            cache.rewind(1 + sum(map(len, held)))
        elif chunks:
            self._rewind_to_sink(cache)
        else:
            cache.rewind(0)
        for tokens in chunks[len(held) :]:
            chunk = self.prefill_chunk(tokens, adapter, check_cancelled)
            shift = len(cache.tokens) - 1
            with cache.writing(tokens) as block:
                chunk.write(block, shift, self.weights.manifest.rope_frequencies)
            held.append(tokens)

    def _rewind_to_sink(self, cache: KVCache) -> None:
        cache.rewind(shared_length(cache.tokens, self.weights.sink))
        if not cache.tokens:
            self.weights.prefill(cache, self.weights.sink, 1, never_cancelled)

    def _placed(self, adapter: Adapter | None) -> Tensors:
        weights = self.weights
        if adapter and adapter != self._kept.placed[0]:
            matrices = self.adapters.weights(adapter)
            if unknown := matrices.keys() - weights.lora_widths.keys():  # never serve part of one
                raise JdriftError(f"{weights.manifest.name} has no input for {min(unknown)}")
            if not weights.has_room_for(matrices):
                self.prepare(matrices)
            self._kept.placed = adapter, weights.place(matrices)
        return self._kept.placed[1] if adapter else {}
