"""All that decoding knows of a model."""

from collections.abc import Iterator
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


class Model(Protocol):
    manifest: Manifest
    vocabulary: Vocabulary
    device: str
    device_reason: str

    @property
    def format(self) -> PromptFormat: ...

    def step(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> Logits:
        """Scores the next token, as [1, vocabulary]. It prefills only what is new."""

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        """Scores what follows each of the prompt's last `keep` tokens."""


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


def generate(model: Model, prompt: Prompt) -> Iterator[int]:
    """Greedy decoding with no constraint and no end. The caller stops it."""
    while True:
        yield (token := int(model.step(prompt)[-1, : len(model.vocabulary.spellings)].argmax()))
        prompt = prompt.followed_by([token])
