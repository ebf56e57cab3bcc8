"""All that decoding knows of a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jdrift.models.manifest import Manifest
from jdrift.models.vocabulary import Vocabulary

Logits = NDArray[np.float32]
Checkpoint = Callable[[], None]
"""Called between steps. It raises Cancelled to stop the work."""


def never_cancelled() -> None:
    pass


@dataclass(frozen=True)
class Adapter:
    name: str = field(compare=False)
    sha256: str
    matrices: Mapping[str, NDArray[np.float32]] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Prompt:
    source: tuple[int, ...]
    """What an encoder reads; empty without one."""
    opening: tuple[int, ...]
    """What the decoder reads before it writes. Never empty."""
    adapter: Adapter | None = None
    draft: tuple[int, ...] = field(default=(), compare=False)
    """A guess at what follows. A model may score it in the same step, to answer sooner if so."""

    def followed_by(self, tokens: Sequence[int]) -> "Prompt":
        return Prompt(self.source, (*self.opening, *tokens), self.adapter)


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

    def read(self, prompt: Prompt, checkpoint: Checkpoint = never_cancelled) -> State: ...
