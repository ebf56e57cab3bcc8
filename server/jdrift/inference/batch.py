"""One step of the decoder for many texts at once, each under an adapter of its own.

A text takes a batch slot, which is its row in tensors that stay on the device. Its session's cache
is copied there once and never written to, so a slot can be given up at any time.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from jdrift.inference.interface import Logits
from jdrift.inference.kv_cache import ELEMENTS, LENGTH, KVCache, Tensors, shared_length
from jdrift.inference.runtime import LoadedGraph
from jdrift.inference.shared_weights import ANSWER_TOKENS, PADDING, UNSEEN, SharedWeights
from jdrift.models.prompt import Prompt

# A graph that writes into its cache takes one token of each row. The others take any number.
_MOST_STEPS, _MOST_TOKENS = 3, 32


@dataclass(frozen=True, eq=False)
class CachedPrompt:
    """A cache, for as long as it holds this prompt."""

    prompt: Prompt
    cache: KVCache


class Row(NamedTuple):
    base: CachedPrompt
    ids: tuple[int, ...]
    """The tokens to score, which take the place of the cached prompt's `decoder_ids`."""


@dataclass
class _BatchSlot:
    base: CachedPrompt | None = None
    ids: list[int] = field(default_factory=list)
    offset: int = 0
    """The cache may begin with tokens that are not the prompt's."""
    adapter: object = None
    """The adapter whose matrices this slot holds."""


class _Slab:
    """A tensor on the device, with one row for each batch slot."""

    def __init__(self, graph: LoadedGraph, rows: int, shape: Sequence[int], dtype: Any) -> None:
        self.shape, self.dtype = tuple(shape), dtype
        self._value = graph.place(np.zeros((rows, *shape), dtype))

    def view(self, first: int, rows: Sequence[int]) -> tuple[Any, ...]:
        """The rows from `first` on, as the arguments that an ONNX Runtime binding takes."""
        start = first * math.prod(self.shape) * np.dtype(self.dtype).itemsize
        device = self._value.device_name().lower()
        return device, 0, self.dtype, (*rows, *self.shape), self._value.data_ptr() + start


class Batch:
    """For one thread at a time."""

    def __init__(self, weights: SharedWeights, size: int) -> None:
        self._weights, self.size = weights, size
        self._slots = [_BatchSlot() for _ in range(size)]
        self._is_t5 = weights.manifest.family == "t5"
        self._in_place = LENGTH in weights.decoder.loaded.inputs
        self._capacity = weights.manifest.context_tokens + ANSWER_TOKENS * (not self._is_t5)
        self._caches: dict[str, _Slab] = {}
        self._matrices: dict[str, _Slab] = {}
        self._copiers: dict[Any, LoadedGraph] = {}

    @staticmethod
    def is_possible(weights: SharedWeights) -> bool:
        """With one scale for a whole tensor, a row's rounding would depend on the others."""
        graph = weights.decoder.loaded
        has_rows = weights.takes_batches or LENGTH in graph.inputs | graph.optional_inputs
        return has_rows and weights.precision != "int8-dynamic" and weights.decoder.allows_batching

    def holds(self, row: Row) -> bool:
        return any(slot.base is row.base for slot in self._slots)

    def takes(self, row: Row) -> bool:
        """Whether the row can join a batch. One with many new tokens is quicker alone."""
        base, prompt = row.base, row.base.prompt
        held = next((one.ids for one in self._slots if one.base is base), prompt.decoder_ids)
        kept = self._kept(held, row)
        return (
            base.cache.decoder is self._weights.decoder.loaded
            and kept >= sum(prompt.chunks)
            and len(row.ids) - kept <= (_MOST_STEPS if self._in_place else _MOST_TOKENS)
            and max(len(row.ids) + _offset(base) + 1, len(prompt.encoder_ids)) <= self._capacity
        )

    def release(self, base: CachedPrompt | None) -> None:
        for slot in self._slots:
            if slot.base is base:
                slot.base = None

    def step(self, rows: Sequence[Row]) -> list[Logits | None]:
        """[1, vocabulary] for each; None for one that needs another step."""
        places = [self._join(row, rows) for row in rows]
        slots = self._slots[: max(places) + 1]
        # A slot that sits this step out writes past its end, where nothing reads.
        lengths = [slot.offset + len(slot.ids) if slot.base else 0 for slot in slots]
        fed: list[tuple[int, ...]] = [() for _ in slots]
        is_done = []
        for at, row in zip(places, rows, strict=True):
            slot = slots[at]
            kept = self._kept(slot.ids, row)
            lengths[at], fed[at] = slot.offset + kept, row.ids[kept:]
            if self._in_place:
                fed[at] = fed[at][:1]
                slot.ids[kept:] = fed[at]
            is_done.append(kept + len(fed[at]) == len(row.ids))
        width = max(map(len, fed))
        ids = np.array([(*one, *[0] * (width - len(one))) for one in fed], np.int64)
        logits = self._run(ids, lengths, dict(zip(places, rows, strict=True)))
        return [
            logits[at, len(fed[at]) - 1][None].copy() if done else None
            for at, done in zip(places, is_done, strict=True)
        ]

    def _kept(self, held: Sequence[int], row: Row) -> int:
        """A T5's rows would all need the same length, so its few tokens are read again."""
        return 0 if self._is_t5 else shared_length(held, row.ids[:-1])

    def _join(self, row: Row, rows: Sequence[Row]) -> int:
        bases, base = [slot.base for slot in self._slots], row.base
        if base in bases:
            return bases.index(base)
        stepping = {one.base for one in rows}
        spare = (at for at, one in enumerate(bases) if one not in stepping)
        at = min(spare, key=lambda at: bases[at] is not None)
        cache, slot = base.cache, self._slots[at]
        slot.base = None
        for name, tensor in (_named(cache, "cross.") if self._is_t5 else cache.pasts).items():
            if name not in self._caches:
                _, heads, _, size = tensor.shape()
                shape, dtype = (heads, self._capacity, size), ELEMENTS[tensor.data_type()]
                self._caches[name] = _Slab(cache.decoder, self.size, shape, dtype)
            self._copy(tensor, self._caches[name], at)
        slot.base, slot.ids, slot.offset = base, list(base.prompt.decoder_ids), _offset(base)
        return at

    def _run(
        self, ids: NDArray[np.int64], lengths: Sequence[int], rows: Mapping[int, Row]
    ) -> NDArray[np.float32]:
        graph, (count, width) = self._weights.decoder.loaded, ids.shape
        arrays: dict[str, NDArray[Any]] = {"ids": ids, "keep": np.array([width], np.int64)}
        first = next(iter(rows.values())).base
        if self._is_t5:
            arrays[PADDING] = padding = np.zeros((count, self._capacity), np.float32)
            for at, row in rows.items():
                padding[at, len(row.base.prompt.encoder_ids) :] = UNSEEN
            for name, past in first.cache.pasts.items():
                _, heads, _, size = past.shape()
                arrays[name] = np.zeros((count, heads, 0, size), ELEMENTS[past.data_type()])
        else:
            arrays[LENGTH] = np.array(lengths, np.int64)

        is_mixed = any(row.base.prompt.adapter != first.prompt.adapter for row in rows.values())
        binding = graph.binding({} if is_mixed else _named(first.cache, ".lora_"))
        for name, slab in (self._caches | (self._stacked(rows) if is_mixed else {})).items():
            if name in graph.inputs or name in graph.optional_inputs:
                binding.bind_input(name, *slab.view(0, [count]))
        for name, array in arrays.items():
            if name in graph.inputs:
                binding.bind_cpu_input(name, array)
            else:  # which an input with a default cannot be
                binding.bind_ortvalue_input(name, graph.place(array))
        binding.bind_output("logits", "cpu")
        if self._in_place:
            for name, slab in zip(graph.outputs[1:], self._caches.values(), strict=True):
                binding.bind_output(name, *slab.view(0, [count]))
        return np.asarray(graph.run_bound(binding)[0].numpy())

    def _stacked(self, rows: Mapping[int, Row]) -> dict[str, _Slab]:
        """Each row's matrices, padded with zeros to the highest rank."""
        graph = self._weights.decoder.loaded
        stale = {at: row for at, row in rows.items() if self._slots[at].adapter != _key(row)}
        for row in stale.values():
            for name, matrix in _named(row.base.cache, ".lora_").items():
                known = self._matrices.get(name)
                shape = tuple(map(max, matrix.shape(), known.shape if known else (0, 0)))
                if not known or shape != known.shape:
                    self._matrices[name] = _Slab(graph, self.size, shape, np.float32)
                    stale = dict(rows)
                    for slot in self._slots:
                        slot.adapter = None
        nothing = graph.place(np.zeros((1, 1), np.float32))
        for at, row in stale.items():
            self._slots[at].adapter = None
            for name, slab in self._matrices.items():
                self._copy(row.base.cache.constants.get(name, nothing), slab, at)
            self._slots[at].adapter = _key(row)
        return self._matrices

    def _copy(self, tensor: Any, slab: _Slab, row: int) -> None:
        """Copies and pads with a graph of one node, so that nothing leaves the device."""
        if slab.dtype not in self._copiers:
            device = self._weights.device
            self._copiers[slab.dtype] = LoadedGraph(
                self._weights.decoder.path, device, _pad(slab.dtype)
            )
        copier, shape = self._copiers[slab.dtype], tensor.shape()
        rows = [1] * (len(shape) - len(slab.shape))
        ends = np.subtract([*rows, *slab.shape], shape, dtype=np.int64)
        binding = copier.binding({"x": tensor})
        binding.bind_cpu_input("pads", np.concatenate([0 * ends, ends]))
        binding.bind_output("y", *slab.view(row, rows))
        copier.run_bound(binding)


def _offset(base: CachedPrompt) -> int:
    return len(base.cache.tokens) - len(base.prompt.decoder_ids)


def _key(row: Row) -> object:
    return (row.base.prompt.adapter,)


def _named(cache: KVCache, part: str) -> Tensors:
    return {name: one for name, one in cache.constants.items() if part in name}


def _pad(dtype: Any) -> bytes:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    x, y = (helper.make_tensor_value_info(name, element, None) for name in "xy")
    pads = helper.make_tensor_value_info("pads", TensorProto.INT64, None)
    graph = helper.make_graph([helper.make_node("Pad", ["x", "pads"], ["y"])], "", [x, pads], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=11)
    return bytes(model.SerializeToString())
