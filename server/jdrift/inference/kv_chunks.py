"""KV chunks: keys and values of texts that were prefilled apart, for use anywhere in a prompt."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdrift.inference.kv_cache import Block, shared_length
from jdrift.models.adapters.adapter import Adapter

Tokens = tuple[int, ...]

_CAPACITY_BYTES = 64_000_000


def capacity_for(token_shape: tuple[int, int, int]) -> int:
    """How many tokens are kept."""
    caches, heads, size = token_shape
    return _CAPACITY_BYTES // (caches * heads * (size + np.float32().nbytes))


class KVChunk(NamedTuple):
    """In 8 bits, with a scale for each token of each head, so that a beginning stands alone."""

    values: NDArray[np.int8]
    scales: NDArray[np.float32]

    @classmethod
    def of(cls, block: Block) -> "KVChunk":
        scales = np.maximum(np.abs(block).max(axis=-1, keepdims=True), 1e-12) / np.float32(127)
        return cls(np.rint(block / scales).astype(np.int8), scales)

    @property
    def length(self) -> int:
        return int(self.values.shape[2])

    def first(self, count: int) -> "KVChunk":
        return KVChunk(self.values[:, :, :count], self.scales[:, :, :count])

    def followed_by(self, other: "KVChunk") -> "KVChunk":
        values = np.concatenate([self.values, other.values], axis=2)
        return KVChunk(values, np.concatenate([self.scales, other.scales], axis=2))

    def write(self, block: Block, shift: int, frequencies: Sequence[float]) -> None:
        """Writes the chunk as if it stood `shift` positions later, by rotating its keys."""
        angles = np.tile(shift * np.array(frequencies), 2)
        signs = np.repeat([-1, 1], len(frequencies))
        np.multiply(self.values, self.scales, out=block)
        # Not as a matrix product: BLAS's threads would spin on, against the model's.
        keys = block[::2]
        partners = np.roll(keys, len(frequencies), axis=-1)
        partners *= (signs * np.sin(angles)).astype(np.float32)
        keys *= np.cos(angles).astype(np.float32)
        keys += partners


class ChunkCache:
    """The least recently used chunks are dropped. The capacity is in tokens."""

    def __init__(self, capacity: int) -> None:
        self._chunks: OrderedDict[tuple[Adapter | None, Tokens], KVChunk] = OrderedDict()
        self._room = capacity

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(part.nbytes for chunk in self._chunks.values() for part in chunk)

    def beginning(self, tokens: Tokens, adapter: Adapter | None) -> KVChunk | None:
        """The longest prefilled start of these tokens. It may be the start of another chunk."""
        key, length = (adapter, tokens), len(tokens)
        if key not in self._chunks:
            alike = (one for one in self._chunks if one[1][:2] == tokens[:2] and one[0] == adapter)
            shared = ((one, shared_length(one[1], tokens)) for one in alike)
            key, length = max(shared, key=lambda pair: pair[1], default=(key, 0))
        if not length:
            return None
        # A short match is no use of a chunk, or any similar line would keep another file's alive.
        if length == len(tokens) or 2 * length > len(key[1]):
            self._chunks.move_to_end(key)
        return self._chunks[key].first(length)

    def add(self, tokens: Tokens, adapter: Adapter | None, chunk: KVChunk) -> None:
        for key in list(self._chunks):
            if key[1] == tokens[: len(key[1])] and key[0] == adapter:  # this one holds it too
                self._room += self._chunks.pop(key).length
        self._chunks[adapter, tokens] = chunk
        self._room -= chunk.length
        while self._room < 0:
            self._room += self._chunks.popitem(last=False)[1].length
