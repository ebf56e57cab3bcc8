"""A decoder part-way through one text. Its cache and its adapter stay on the device."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdrift.inference.interface import Logits
from jdrift.inference.runtime import LoadedGraph

Tensors = Mapping[str, Any]
"""ONNX Runtime's values, by the name of their input."""
Block = NDArray[Any]
"""[caches, heads, tokens, head size]. The caches are each layer's keys, and then its values."""

LENGTH = "length"
"""The input that marks a graph which writes into its cache: how many tokens are there already."""
ELEMENTS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    return sum(takewhile(bool, map(operator.eq, first, second)))


def token_shape(decoder: LoadedGraph) -> tuple[int, int, int]:
    """[caches, heads, head size]"""
    pasts = _pasts(decoder)
    _, heads, _, size = pasts[0].shape
    return len(pasts), heads, size


def _pasts(decoder: LoadedGraph) -> list[Any]:
    return [entry for name, entry in decoder.inputs.items() if name.startswith("past.")]


class KVCache(ABC):
    def __init__(self, decoder: LoadedGraph, constants: Tensors) -> None:
        self.decoder = decoder
        self.constants = constants
        self._pasts = _pasts(decoder)
        self.tokens: list[int] = []
        self._cache: list[Any] = []

    @property
    def pasts(self) -> Tensors:
        return {entry.name: one for entry, one in zip(self._pasts, self._cache, strict=True)}

    def read(self, tokens: Sequence[int], keep: int) -> Logits:
        """Scores what follows each of the last `keep`."""
        logits: Logits = self._step(np.array([tokens], np.int64), np.array([keep], np.int64))[0]
        self.tokens += tokens
        return logits

    def rewind(self, length: int) -> None:
        del self.tokens[length:]

    def since(self, start: int) -> Block:
        return np.stack([one.numpy()[0, :, start : len(self.tokens)] for one in self._cache])

    @contextmanager
    def writing(self, tokens: Sequence[int]) -> Iterator[Block]:
        """Room for tokens that were prefilled elsewhere, which the caller fills. CPU only."""
        start, end = len(self.tokens), len(self.tokens) + len(tokens)
        yield self._with_room_for(end)[:, 0, :, start:end]
        self.tokens += tokens

    @abstractmethod
    def _with_room_for(self, length: int) -> NDArray[Any]:
        """The array whose memory the cache shares from now on."""

    def _copied(self, length: int) -> NDArray[Any]:
        larger = self._blank(length)
        larger[:, 0, :, : len(self.tokens)] = self.since(0)
        return larger

    @abstractmethod
    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]: ...

    def _blank(self, tokens: int, rows: int = 1) -> NDArray[Any]:
        """[caches, rows, heads, tokens, head size]"""
        caches, heads, size = token_shape(self.decoder)
        return np.zeros((caches, rows, heads, tokens, size), ELEMENTS[self._pasts[0].type])


class GrowingKVCache(KVCache):
    """Each step returns a longer cache, which costs little while the text is short."""

    def __init__(self, decoder: LoadedGraph, constants: Tensors, rows: int = 1) -> None:
        super().__init__(decoder, constants)
        self._cache = list(map(decoder.place, self._blank(0, rows)))

    def rewind(self, length: int) -> None:
        if length < len(self.tokens):
            kept = (tensor.numpy()[:, :, :length] for tensor in self._cache)
            self._cache = list(map(self.decoder.place, kept))
        super().rewind(length)

    def _with_room_for(self, length: int) -> NDArray[Any]:
        self._cache = list(map(self.decoder.place, larger := self._copied(length)))
        return larger

    def read_rows(self, ids: NDArray[np.int64]) -> Logits:
        """[rows, 1] to [rows, vocabulary]."""
        return self._step(ids, np.ones(1, np.int64))[:, 0]

    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]:
        arrays = {"ids": ids, "keep": keep}
        logits, *self._cache = self.decoder.run(arrays, self.constants, self.pasts)
        return np.asarray(logits.numpy())


class StaticKVCache(KVCache):
    """The cache is bound once, as both input and output, so a step copies none of it."""

    def __init__(self, decoder: LoadedGraph, constants: Tensors, capacity: int) -> None:
        super().__init__(decoder, constants)
        self._bind(self._blank(capacity))

    def _bind(self, cache: NDArray[Any]) -> None:
        self._array = cache
        self._cache = list(map(self.decoder.place, cache))
        self._binding = self.decoder.binding(self.constants)
        self._binding.bind_output("logits", "cpu")
        outputs = self.decoder.outputs[1:]
        for past, present, tensor in zip(self._pasts, outputs, self._cache, strict=True):
            self._binding.bind_ortvalue_input(past.name, tensor)
            self._binding.bind_ortvalue_output(present, tensor)

    def _with_room_for(self, length: int) -> NDArray[Any]:
        if length > self._array.shape[3]:
            self._bind(self._copied(2 * length))
        return self._array

    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]:
        self._with_room_for(len(self.tokens) + ids.size)
        length = np.array([len(self.tokens)], np.int64)
        for name, value in {"ids": ids, "keep": keep, LENGTH: length}.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits", "cpu")  # again, or it would keep its last shape
        return np.array(self.decoder.run_bound(self._binding)[0].numpy())
