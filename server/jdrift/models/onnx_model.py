"""T5 and decoder-only models. They differ only in whether an encoder runs first."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from jdrift.errors import JdriftError
from jdrift.models.interface import Adapter, Checkpoint, Logits, Prompt, never_cancelled
from jdrift.models.manifest import TOKENIZER, Manifest, Precision
from jdrift.models.runtime import CudaUnavailable, Device, open_session, require_cuda
from jdrift.models.vocabulary import Vocabulary

Tensors = Mapping[str, NDArray[np.float32]]
# A long prompt is read in pieces, so that it can be cancelled part-way.
_TOKENS_PER_STEP = 128


@dataclass(frozen=True, eq=False)
class TransformerState:
    decoder: Any
    source: tuple[int, ...]
    constants: Tensors
    """The encoder's keys and values, and LoRA matrices."""
    cache: Tensors
    """Keys and values by input name: [1, heads, tokens, head size]."""
    tokens: tuple[int, ...] = ()
    logits: Logits = field(default_factory=lambda: np.empty((0, 0), np.float32))

    def extend(self, tokens: Sequence[int], keep: int = 1) -> "TransformerState":
        step = {"ids": np.array([tokens], np.int64), "keep": np.array([keep], np.int64)}
        logits, *cache = self.decoder.run(None, {**step, **self.constants, **self.cache})
        return replace(
            self,
            cache=dict(zip(self.cache, cache, strict=True)),
            tokens=(*self.tokens, *tokens),
            logits=logits[0],
        )

    def rewind(self, length: int) -> "TransformerState":
        """Forgets all but the first tokens. It has no logits until it is extended."""
        cache = {name: tensor[:, :, :length] for name, tensor in self.cache.items()}
        return TransformerState(
            self.decoder, self.source, self.constants, cache, self.tokens[:length]
        )


class Transformer:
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
        graphs = folder / precision
        has_encoder = manifest.family == "t5"
        self._encoder = open_session(graphs / "encoder.onnx", device) if has_encoder else None
        self._decoder = open_session(graphs / "decoder.onnx", device)
        self.vocabulary = Vocabulary(Tokenizer.from_file(str(folder / TOKENIZER)))
        self._latest: TransformerState | None = None
        self._latest_adapter: Adapter | None = None

    @property
    def lora_widths(self) -> dict[str, int]:
        sessions = filter(None, (self._encoder, self._decoder))
        inputs = (entry for session in sessions for entry in session.get_overridable_initializers())
        return {entry.name: entry.shape[entry.name.endswith("B")] for entry in inputs}

    def start(self, source: Sequence[int], lora: Tensors | None = None) -> TransformerState:
        """The state before the decoder has read anything."""
        constants = _inputs_for(self._decoder, lora or {})
        if self._encoder:
            feeds = {"ids": np.array([source], np.int64), **_inputs_for(self._encoder, lora or {})}
            names = [output.name for output in self._encoder.get_outputs()]
            constants |= zip(names, self._encoder.run(None, feeds), strict=True)
        cache = {
            entry.name: np.zeros((1, entry.shape[1], 0, entry.shape[3]), np.float32)
            for entry in self._decoder.get_inputs()
            if entry.name.startswith("past.")
        }
        return TransformerState(self._decoder, tuple(source), constants, cache)

    def read(self, prompt: Prompt, checkpoint: Checkpoint = never_cancelled) -> TransformerState:
        """Reads only what differs from the previous prompt, even if that one was cancelled."""
        checkpoint()
        adapter = prompt.adapter
        if self._latest and (
            self._latest.source != prompt.source or self._latest_adapter != adapter
        ):
            self.forget()
        self._latest_adapter = adapter
        state = self._latest or self.start(prompt.source, adapter.matrices if adapter else None)
        shared = sum(takewhile(bool, map(operator.eq, state.tokens, prompt.opening[:-1])))
        self._latest = state = state.rewind(shared)
        for start in range(shared, len(prompt.opening), _TOKENS_PER_STEP):
            checkpoint()
            self._latest = state = state.extend(prompt.opening[start : start + _TOKENS_PER_STEP])
        return state

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is read inside does not displace the prompt that the next keystroke will share."""
        kept = self._latest, self._latest_adapter
        try:
            yield
        finally:
            self._latest, self._latest_adapter = kept

    def forget(self) -> None:
        """Makes the next read a cold one."""
        self._latest = None


def load_model(
    folder: Path, manifest: Manifest, device: Device, exact: bool = False
) -> Transformer:
    if device == Device.CUDA:
        require_cuda()
        # The 8-bit operators would run on the CPU.
        return Transformer(folder, manifest, "fp32", device)
    if device == Device.AUTO:
        with suppress(CudaUnavailable):
            return load_model(folder, manifest, Device.CUDA)
    return Transformer(folder, manifest, "fp32" if exact else manifest.precision)


def _inputs_for(session: Any, lora: Tensors) -> dict[str, NDArray[np.float32]]:
    names = (entry.name for entry in session.get_overridable_initializers())
    return {name: lora[name] for name in names if name in lora}
