"""A decoder part-way through one text. Its cache and its adapter stay on the device."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdrift.inference.interface import Logits
from jdrift.inference.runtime import Session

Tensors = Mapping[str, Any]
"""ONNX Runtime's values, by the name of their input."""

LENGTH = "length"
"""The input that marks a graph which writes into its cache: how many tokens are there already."""
_ELEMENTS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class KVCache(ABC):
    def __init__(self, decoder: Session, constants: Tensors) -> None:
        self._decoder = decoder
        self._constants = constants
        self._pasts = [entry for name, entry in decoder.inputs.items() if name.startswith("past.")]
        self.tokens: list[int] = []

    def read(self, tokens: Sequence[int], keep: int) -> Logits:
        """Scores what follows each of the last `keep`."""
        logits: Logits = self._step(np.array([tokens], np.int64), np.array([keep], np.int64))[0]
        self.tokens += tokens
        return logits

    def rewind(self, length: int) -> None:
        del self.tokens[length:]

    @abstractmethod
    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]: ...

    def _blank(self, tokens: int, rows: int = 1) -> NDArray[Any]:
        """[caches, rows, heads, tokens, head size]"""
        _, heads, _, size = self._pasts[0].shape
        shape = len(self._pasts), rows, heads, tokens, size
        return np.zeros(shape, _ELEMENTS[self._pasts[0].type])


class GrowingKVCache(KVCache):
    """Each step returns a longer cache, which costs little while the text is short."""

    def __init__(self, decoder: Session, constants: Tensors, rows: int = 1) -> None:
        super().__init__(decoder, constants)
        self._cache = list(map(decoder.place, self._blank(0, rows)))

    def rewind(self, length: int) -> None:
        if length < len(self.tokens):
            kept = (tensor.numpy()[:, :, :length] for tensor in self._cache)
            self._cache = list(map(self._decoder.place, kept))
        super().rewind(length)

    def read_rows(self, ids: NDArray[np.int64]) -> Logits:
        """[rows, 1] to [rows, vocabulary]."""
        return self._step(ids, np.ones(1, np.int64))[:, 0]

    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]:
        cache = {entry.name: one for entry, one in zip(self._pasts, self._cache, strict=True)}
        logits, *self._cache = self._decoder.run({"ids": ids, "keep": keep}, self._constants, cache)
        return np.asarray(logits.numpy())


class StaticKVCache(KVCache):
    """The cache is bound once, as both input and output, so a step copies none of it."""

    def __init__(self, decoder: Session, constants: Tensors, capacity: int) -> None:
        super().__init__(decoder, constants)
        self._bind(self._blank(capacity))

    def _bind(self, cache: NDArray[Any]) -> None:
        self._capacity = cache.shape[3]
        self._cache = list(map(self._decoder.place, cache))
        self._binding = self._decoder.binding(self._constants)
        self._binding.bind_output("logits", "cpu")
        outputs = self._decoder.outputs[1:]
        for past, present, tensor in zip(self._pasts, outputs, self._cache, strict=True):
            self._binding.bind_ortvalue_input(past.name, tensor)
            self._binding.bind_ortvalue_output(present, tensor)

    def _step(self, ids: NDArray[np.int64], keep: NDArray[np.int64]) -> NDArray[np.float32]:
        if (needed := len(self.tokens) + ids.size) > self._capacity:
            larger = self._blank(2 * needed)
            larger[:, :, :, : self._capacity] = [tensor.numpy() for tensor in self._cache]
            self._bind(larger)
        length = np.array([len(self.tokens)], np.int64)
        for name, value in {"ids": ids, "keep": keep, LENGTH: length}.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits", "cpu")  # again, or it would keep its last shape
        return np.array(self._decoder.run_bound(self._binding)[0].numpy())
