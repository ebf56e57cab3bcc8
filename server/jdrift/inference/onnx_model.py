"""A model of any family on ONNX Runtime. It reads nothing twice if it can help it."""

import operator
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
from jdrift.inference.kv_cache import LENGTH, GrowingKVCache, KVCache, StaticKVCache, Tensors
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
# A long prompt is read in pieces, so that it can be cancelled part-way.
_TOKENS_PER_STEP = 128
_ANSWER_TOKENS = 128
_REMEMBERED_BYTES = 16_000_000
_REMEMBERED_PROMPTS = 32, 128
_UNSEEN = -1e30


@dataclass(frozen=True, eq=False)
class _State:
    model: "OnnxModel"
    prompt: Prompt
    logits: Logits

    def extend(self, tokens: Sequence[int], keep: int = 1) -> "_State":
        prompt = self.prompt.followed_by(tokens)
        return _State(self.model, prompt, self.model.scores(prompt, keep))


@dataclass
class _Memory:
    cache: KVCache | None = None
    read_with: tuple[tuple[int, ...], Adapter | None] = (), None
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
        self._decoder = AdaptableGraph(graphs / "decoder.onnx", device)
        self._graphs = [one for one in (self._encoder, self._decoder) if one]
        self.lora_widths = {k: v for one in self._graphs for k, v in one.widths().items()}
        self.takes_batches = PADDING in self._decoder.session.optional_inputs
        self.vocabulary = Vocabulary(Tokenizer.from_file(str(folder / TOKENIZER)))
        self.format = format_of(manifest, self.vocabulary)
        self.adapters = AdapterCache()
        self._memory = _Memory()
        self._placed: tuple[Adapter | None, Tensors] = None, {}
        self.runs = 0
        """Of either graph."""

    def prepare(self, *more: Matrices) -> None:
        """Makes room for each adapter that has been loaded, which spares its first request that."""
        self._memory.cache, self._placed = None, (None, {})  # they hold the sessions
        for graph in self._graphs:
            graph.open_for([*self.adapters.held(), *more])

    def read(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> _State:
        check_cancelled()
        memory = self._memory
        if prompt not in memory.scores:
            drafted = prompt.followed_by(prompt.draft)
            rows = self.scores(drafted, 1 + len(prompt.draft), check_cancelled)
            for count, row in enumerate(rows):
                memory.remember(prompt.followed_by(prompt.draft[:count]), row[None])
        memory.scores.move_to_end(prompt)
        return _State(self, prompt, memory.scores[prompt])

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        """Reads only what differs from the previous prompt, even if that one was cancelled."""
        cache, tokens = self._cache_for(prompt), prompt.decoder_ids
        start = sum(takewhile(bool, map(operator.eq, cache.tokens, tokens[:-keep])))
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
        padding = np.full(ids.shape, _UNSEEN, np.float32)
        for row, prompt in enumerate(prompts):
            ids[row, : len(prompt.encoder_ids)], padding[row, : len(prompt.encoder_ids)] = (
                prompt.encoder_ids,
                0,
            )
        decoder = self._decoder.session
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
        kept, self._memory = self._memory, _Memory()
        try:
            yield
        finally:
            self._memory = kept

    def forget(self) -> None:
        """Makes the next read a cold one."""
        self._memory.scores.clear()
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
            capacity = self.manifest.context_tokens + _ANSWER_TOKENS
            decoder, memory.read_with = self._decoder.session, wanted
            memory.cache = (
                StaticKVCache(decoder, constants, capacity)
                if LENGTH in decoder.inputs
                else GrowingKVCache(decoder, constants)
            )
        return memory.cache

    def _matrices(self, adapter: Adapter | None) -> Tensors:
        if adapter and adapter != self._placed[0]:
            matrices = self.adapters.weights(adapter)
            if unknown := matrices.keys() - self.lora_widths.keys():  # never serve part of one
                raise JdriftError(f"{self.manifest.name} has no input for {min(unknown)}")
            if not all(graph.takes(matrices) for graph in self._graphs):
                self.prepare(matrices)
            fed = (pair for graph in self._graphs for pair in graph.feed(matrices).items())
            place = self._decoder.session.place
            self._placed = adapter, {name: place(matrix) for name, matrix in fed}
        return self._placed[1] if adapter else {}

    def _constants(self, encoder_ids: np.ndarray, optional: Tensors) -> Tensors:
        """What the decoder is given at every step: those inputs, and the encoder's output."""
        constants = self._decoder.session.taken(optional)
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
