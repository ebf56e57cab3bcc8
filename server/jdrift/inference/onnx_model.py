"""A model of any family on ONNX Runtime. It reads nothing twice if it can help it."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.errors import JdriftError
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.interface import Logits
from jdrift.inference.kv_cache import (
    LENGTH,
    GrowingKVCache,
    KVCache,
    StaticKVCache,
    Tensors,
    shared_length,
    token_shape,
)
from jdrift.inference.kv_chunks import ChunkCache, KVChunk, Tokens, capacity_for
from jdrift.inference.lora import AdaptableGraph
from jdrift.inference.runtime import CudaUnavailable, Device, require_cuda
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.formats import format_of
from jdrift.models.manifest import TOKENIZER, Manifest, Precision
from jdrift.models.prompt import Prompt
from jdrift.models.store import StoredModel
from jdrift.models.vocabulary import Vocabulary

PADDING = "padding"
"""The input with which a T5 takes several sources at once: it is added to attention's scores."""
# A long prompt is read in steps, so that it can be cancelled part-way.
_TOKENS_PER_STEP = 128
ANSWER_TOKENS = 128
_CHUNK_TOKENS = 256
_REMEMBERED_BYTES = 16_000_000
_REMEMBERED_PROMPTS = 32, 128
UNSEEN = -1e30


@dataclass(frozen=True, eq=False)
class OnnxState:
    model: "OnnxModel"
    prompt: Prompt
    logits: Logits

    def extend(self, tokens: Sequence[int], keep: int = 1) -> "OnnxState":
        prompt = self.prompt.followed_by(tokens)
        return OnnxState(self.model, prompt, self.model.scores(prompt, keep))


@dataclass
class Memory:
    cache: KVCache | None = None
    read_with: tuple[tuple[int, ...], Adapter | None] = (), None
    chunks: list[Tokens] = field(default_factory=list)
    """Those with which the cache begins, after the sink."""
    scores: OrderedDict[Prompt, Logits] = field(default_factory=OrderedDict)
    """The most recently wanted last."""

    def remember(self, prompt: Prompt, logits: Logits) -> None:
        self.scores[prompt] = logits.copy()  # a view would keep all the step's rows
        while len(self.scores) > np.clip(_REMEMBERED_BYTES // logits.nbytes, *_REMEMBERED_PROMPTS):
            self.scores.popitem(last=False)


class OnnxModel:
    """For one thread at a time."""

    def __init__(
        self, folder: Path, manifest: Manifest, precision: Precision, device: Device = Device.CPU
    ) -> None:
        try:
            manifest.verify(folder, (TOKENIZER, f"{precision}/"))
        except JdriftError as error:
            raise JdriftError(f"{error}: run `jdrift model pull {manifest.name}`") from error
        self.manifest = manifest
        self.precision = precision
        self.device: str = device.value
        self.device_reason = "it was asked for"
        graphs = folder / precision
        has_encoder = manifest.family == "t5"
        self._encoder = AdaptableGraph(graphs / "encoder.onnx", device) if has_encoder else None
        self.decoder = AdaptableGraph(graphs / "decoder.onnx", device)
        self._graphs = [one for one in (self._encoder, self.decoder) if one]
        self.lora_widths = {k: v for one in self._graphs for k, v in one.widths().items()}
        self.takes_batches = PADDING in self.decoder.session.optional_inputs
        self.vocabulary = Vocabulary(Tokenizer.from_file(str(folder / TOKENIZER)))
        self.format = format_of(manifest, self.vocabulary)
        self.adapters = AdapterCache()
        self._memory = Memory()
        self._placed: tuple[Adapter | None, Tensors] = None, {}
        # A GPU reads the whole prompt, which spares it copies of pieces from the host.
        reads_apart = manifest.rope_frequencies and device == Device.CPU
        self.chunk_capacity = capacity_for(token_shape(self.decoder.session)) if reads_apart else 0
        self._chunks = ChunkCache(self.chunk_capacity)
        self._chunk_prefiller: tuple[Adapter | None, KVCache] | None = None
        # Attention rests on a text's first token, so the pieces share one that says nothing.
        self._sink = tuple(self.vocabulary.encode("\n")[-1:])
        self.runs = 0
        """Of either graph."""

    def has_room_for(self, matrices: Matrices) -> bool:
        return all(graph.takes(matrices) for graph in self._graphs)

    def prepare(self, *adapters: Matrices) -> None:
        """Makes room for these adapters too, which spares their first request that."""
        # They hold the sessions.
        self._memory.cache, self._chunk_prefiller, self._placed = None, None, (None, {})
        for graph in self._graphs:
            graph.open_for(adapters)

    def read(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> OnnxState:
        check_cancelled()
        memory = self._memory
        if prompt not in memory.scores:
            drafted = prompt.followed_by(prompt.draft)
            rows = self.scores(drafted, 1 + len(prompt.draft), check_cancelled)
            for count, row in enumerate(rows):
                memory.remember(prompt.followed_by(prompt.draft[:count]), row[None])
        memory.scores.move_to_end(prompt)
        return OnnxState(self, prompt, memory.scores[prompt])

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        """Reads only what differs from the previous prompt, even if that one was cancelled."""
        cache = self._cache_for(prompt)
        chunks = prompt.split()[0] if self.chunk_capacity else []
        self._begin_with(cache, chunks, prompt.adapter, check_cancelled)
        tokens = self._sink * bool(chunks) + prompt.decoder_ids
        return self._read(cache, tokens, keep, check_cancelled)

    def unread(self, chunk: Tokens, adapter: Adapter | None) -> int:
        known = self._chunks.beginning(chunk, adapter) if self.chunk_capacity else None
        return len(chunk) - (known.length if known else 0)

    def prefill_chunk(
        self,
        tokens: Tokens,
        adapter: Adapter | None,
        check_cancelled: CheckCancelled = never_cancelled,
    ) -> KVChunk:
        known = self._chunks.beginning(tokens, adapter)
        if known and known.length == len(tokens):
            return known
        check_cancelled()
        if not self._chunk_prefiller or self._chunk_prefiller[0] != adapter:
            self._chunk_prefiller = adapter, self._new_cache(self._matrices(adapter), _CHUNK_TOKENS)
        _, reader = self._chunk_prefiller
        start = 1 + (known.length if known else 0)
        if known and shared_length(reader.tokens, self._sink + tokens) < start:
            self._restart(reader)
            with reader.writing(tokens[: known.length]) as block:
                known.write(block, 0, self.manifest.rope_frequencies)
        self._read(reader, self._sink + tokens, 1, check_cancelled)
        new = KVChunk.of(reader.since(start))
        self._chunks.add(tokens, adapter, chunk := known.followed_by(new) if known else new)
        return chunk

    def _begin_with(
        self,
        cache: KVCache,
        chunks: list[Tokens],
        adapter: Adapter | None,
        check_cancelled: CheckCancelled,
    ) -> None:
        held = self._memory.chunks
        if held == chunks:
            return
        del held[shared_length(held, chunks) :]
        if held:
            cache.rewind(1 + sum(map(len, held)))
        elif chunks:
            self._restart(cache)
        else:
            cache.rewind(0)
        for tokens in chunks[len(held) :]:
            chunk, shift = (
                self.prefill_chunk(tokens, adapter, check_cancelled),
                len(cache.tokens) - 1,
            )
            with cache.writing(tokens) as block:
                chunk.write(block, shift, self.manifest.rope_frequencies)
            held.append(tokens)

    def _restart(self, cache: KVCache) -> None:
        """Leaves it with the sink alone."""
        cache.rewind(shared_length(cache.tokens, self._sink))
        if not cache.tokens:
            self._read(cache, self._sink, 1, never_cancelled)

    def _read(
        self, cache: KVCache, tokens: Tokens, keep: int, check_cancelled: CheckCancelled
    ) -> Logits:
        start = shared_length(cache.tokens, tokens[:-keep])
        cache.rewind(start)
        while len(tokens) - keep - start > _TOKENS_PER_STEP:
            cache.read(tokens[start : start + _TOKENS_PER_STEP], 1)
            start += _TOKENS_PER_STEP
            self.runs += 1
            check_cancelled()
        self.runs += 1
        rows = cache.read(tokens[start:], keep)
        if np.isnan(rows.max()):
            raise JdriftError(f"the model overflowed in {self.precision}: try --device cpu")
        return rows

    def write_all(self, prompts: Sequence[Prompt], end: int, most: int) -> list[list[int]]:
        """Greedy answers, without their end token, of a T5 that `takes_batches`."""
        ids = np.zeros((len(prompts), max(len(one.encoder_ids) for one in prompts)), np.int64)
        padding = np.full(ids.shape, UNSEEN, np.float32)
        for row, prompt in enumerate(prompts):
            ids[row, : len(prompt.encoder_ids)], padding[row, : len(prompt.encoder_ids)] = (
                prompt.encoder_ids,
                0,
            )
        decoder = self.decoder.session
        constants = self._constants(ids, {PADDING: decoder.place(padding)})
        cache = GrowingKVCache(decoder, constants, len(prompts))
        written = np.array([prompt.decoder_ids for prompt in prompts], np.int64)
        while written.shape[1] <= most and not (written[:, 1:] == end).any(axis=1).all():
            logits = cache.read_rows(written[:, -1:].copy())[:, : len(self.vocabulary.spellings)]
            written = np.column_stack([written, logits.argmax(axis=1)])
        return [list(takewhile(end.__ne__, row)) for row in written[:, 1:].tolist()]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is read inside does not displace the prompt that the next keystroke will share."""
        kept, self._memory = self._memory, Memory()
        try:
            yield
        finally:
            self._memory = kept

    def forget(self) -> None:
        """Makes the next read a cold one."""
        self._memory.scores.clear()
        self._memory.chunks.clear()
        self._chunks, self._chunk_prefiller = ChunkCache(self.chunk_capacity), None
        if self._memory.cache and not self._encoder:
            self._memory.cache.rewind(0)
        else:
            self._memory.cache = None

    def _cache_for(self, prompt: Prompt) -> KVCache:
        memory, wanted = self._memory, (prompt.encoder_ids, prompt.adapter)
        if memory.cache is None or memory.read_with != wanted:
            memory.cache = None  # so that two caches are never held at once
            ids = np.array([prompt.encoder_ids], np.int64)
            constants = self._constants(ids, self._matrices(prompt.adapter))
            capacity = self.manifest.context_tokens + ANSWER_TOKENS
            memory.read_with, memory.chunks = wanted, []
            memory.cache = self._new_cache(constants, capacity)
        return memory.cache

    def _new_cache(self, constants: Tensors, capacity: int) -> KVCache:
        decoder = self.decoder.session
        if LENGTH in decoder.inputs:
            return StaticKVCache(decoder, constants, capacity)
        return GrowingKVCache(decoder, constants)

    def _matrices(self, adapter: Adapter | None) -> Tensors:
        if adapter and adapter != self._placed[0]:
            matrices = self.adapters.weights(adapter)
            if unknown := matrices.keys() - self.lora_widths.keys():  # never serve part of one
                raise JdriftError(f"{self.manifest.name} has no input for {min(unknown)}")
            if not self.has_room_for(matrices):
                self.prepare(matrices)
            fed = (pair for graph in self._graphs for pair in graph.feed(matrices).items())
            place = self.decoder.session.place
            self._placed = adapter, {name: place(matrix) for name, matrix in fed}
        return self._placed[1] if adapter else {}

    def _constants(self, encoder_ids: np.ndarray, optional: Tensors) -> Tensors:
        """What the decoder is given at every step: those inputs, and the encoder's output."""
        constants = self.decoder.session.taken(optional)
        if self._encoder:
            encoder = self._encoder.session
            encoded = encoder.run({"ids": encoder_ids}, encoder.taken(optional))
            constants |= zip(encoder.outputs, encoded, strict=True)
            self.runs += 1
        return constants


def load_model(stored: StoredModel, device: Device, exact: bool = False) -> OnnxModel:
    """`exact` takes the fp32 weights."""
    folder, manifest = stored.folder, stored.manifest
    if device == Device.CPU:
        return OnnxModel(folder, manifest, "fp32" if exact else manifest.precision)
    if device == Device.CUDA:
        require_cuda()
        # The 8-bit operators would run on the CPU.
        has_half = any(name.startswith("fp16/") for name in manifest.files)
        return OnnxModel(folder, manifest, "fp16" if has_half and not exact else "fp32", device)
    try:
        model = load_model(stored, Device.CUDA, exact)
        model.device_reason = "ONNX Runtime's CUDA provider loaded"
    except CudaUnavailable as error:
        model = load_model(stored, Device.CPU, exact)
        model.device_reason = error.cause
    return model
