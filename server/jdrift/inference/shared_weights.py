"""The part of a loaded model that all editors share: its graphs. It keeps no model output."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from jdrift.cancellation import CheckCancelled
from jdrift.errors import JdriftError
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
from jdrift.inference.kv_chunks import Tokens, capacity_for
from jdrift.inference.lora import AdaptableGraph
from jdrift.inference.runtime import Device
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.manifest import Manifest, Precision
from jdrift.models.prompt import Prompt
from jdrift.models.vocabulary import Vocabulary

PADDING = "padding"
"""The input with which a T5 takes several sources at once: it is added to attention's scores."""
UNSEEN = -1e30
"""The value of `PADDING` at a position that attention must ignore."""
ANSWER_TOKENS = 128
"""The room that a KV cache has beyond the model's context."""
# A long prompt is prefilled in steps, so that it can be cancelled part-way.
_TOKENS_PER_STEP = 128


class SharedWeights:
    """Only one thread may run the graphs at a time."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        vocabulary: Vocabulary,
        precision: Precision,
        device: Device,
    ) -> None:
        self.manifest, self.precision, self.device = manifest, precision, device
        self.vocabulary_size = len(vocabulary.spellings)
        self.encoder = None
        if manifest.family == "t5":
            self.encoder = AdaptableGraph(folder / precision / "encoder.onnx", manifest, device)
        self.decoder = AdaptableGraph(folder / precision / "decoder.onnx", manifest, device)
        self._graphs = [one for one in (self.encoder, self.decoder) if one]
        self.lora_widths = {k: v for one in self._graphs for k, v in one.widths().items()}
        self.takes_batches = PADDING in self.decoder.loaded.optional_inputs
        # A GPU prefills each prompt whole, which spares it copies of KV chunks from main memory.
        uses_chunks = manifest.rope_frequencies and device == Device.CPU
        self.chunk_capacity = capacity_for(token_shape(self.decoder.loaded)) if uses_chunks else 0
        self.sink = tuple(vocabulary.encode("\n")[-1:])
        """The attention sink: a first token that says nothing, with which all KV chunks begin."""
        self.runs = 0
        """How often the encoder or the decoder has run."""

    def has_room_for(self, matrices: Matrices) -> bool:
        """Whether the graphs, as they are open now, have an input for each of the matrices."""
        return all(graph.takes(matrices) for graph in self._graphs)

    def open_for(self, adapters: Sequence[Matrices]) -> None:
        for graph in self._graphs:
            graph.open_for(adapters)

    def place(self, matrices: Matrices) -> Tensors:
        """An adapter as the graphs' inputs, on their device."""
        fed = (pair for graph in self._graphs for pair in graph.feed(matrices).items())
        return {name: self.decoder.loaded.place(matrix) for name, matrix in fed}

    def constants(self, encoder_ids: np.ndarray, optional: Tensors) -> Tensors:
        """What the decoder is given at every step: optional inputs, and the encoder's output."""
        constants = self.decoder.loaded.taken(optional)
        if self.encoder:
            encoder = self.encoder.loaded
            encoded = encoder.run({"ids": encoder_ids}, encoder.taken(optional))
            constants |= zip(encoder.outputs, encoded, strict=True)
            self.runs += 1
        return constants

    def new_cache(self, constants: Tensors, capacity: int) -> KVCache:
        decoder = self.decoder.loaded
        if LENGTH in decoder.inputs:
            return StaticKVCache(decoder, constants, capacity)
        return GrowingKVCache(decoder, constants)

    def prefill(
        self, cache: KVCache, tokens: Tokens, keep: int, check_cancelled: CheckCancelled
    ) -> Logits:
        """Makes the cache hold these tokens, and scores what follows each of the last `keep`."""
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
        decoder = self.decoder.loaded
        constants = self.constants(ids, {PADDING: decoder.place(padding)})
        cache = GrowingKVCache(decoder, constants, len(prompts))
        written = np.array([prompt.decoder_ids for prompt in prompts], np.int64)
        while written.shape[1] <= most and not (written[:, 1:] == end).any(axis=1).all():
            logits = cache.read_rows(written[:, -1:].copy())[:, : self.vocabulary_size]
            written = np.column_stack([written, logits.argmax(axis=1)])
        return [list(takewhile(end.__ne__, row)) for row in written[:, 1:].tolist()]
