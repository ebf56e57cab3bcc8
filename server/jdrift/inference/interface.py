"""All that decoding knows of a model."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats import PromptFormat
from jdrift.models.manifest import Manifest
from jdrift.models.prompt import Prompt
from jdrift.models.vocabulary import Vocabulary

Logits = NDArray[np.float32]


class State(Protocol):
    """A model part-way through a text. It never changes: to fork or rewind, keep an older one."""

    @property
    def logits(self) -> Logits:
        """[keep, vocabulary]. The last row scores the next token."""

    def extend(self, tokens: Sequence[int], keep: int = 1) -> "State":
        """Reads the tokens in one step, and scores what follows each of the last `keep`."""


class Model(Protocol):
    manifest: Manifest
    vocabulary: Vocabulary
    device: str
    device_reason: str

    @property
    def format(self) -> PromptFormat: ...

    def read(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> State: ...

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        """What follows each of the prompt's last `keep` tokens."""


@runtime_checkable
class KeepsChunks(Protocol):
    """A model that prefills each chunk of a prompt alone, and reuses its KV cache elsewhere."""

    @property
    def chunk_capacity(self) -> int:
        """How many tokens of chunks are kept. Zero if this model prefills each prompt whole."""

    def unread(self, chunk: tuple[int, ...], adapter: Adapter | None) -> int:
        """How many of the chunk's tokens have not been prefilled."""

    def prefill_chunk(
        self,
        tokens: tuple[int, ...],
        adapter: Adapter | None,
        check_cancelled: CheckCancelled = never_cancelled,
    ) -> object:
        """Prefills one chunk, and leaves the last prompt's KV cache as it is."""
