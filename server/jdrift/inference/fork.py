"""One user's side of a shared model: the same weights, and caches that nobody else reads."""

import math
from dataclasses import replace

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.inference.adapter_cache import AdapterCache
from jdrift.inference.batch import Base, Row
from jdrift.inference.interface import Logits
from jdrift.inference.onnx_model import Memory, OnnxModel, OnnxState
from jdrift.inference.scheduler import Job
from jdrift.models.prompt import Prompt


class Fork(OnnxModel):
    job: Job
    """Of the request that it serves now."""

    def __init__(self, shared: OnnxModel) -> None:
        vars(self).update(vars(shared))
        self.adapters, self._memory, self._placed = AdapterCache(), Memory(), (None, {})
        self._base: Base | None = None
        self.forget()

    @property
    def size(self) -> int:
        """The bytes that it holds. Its weights, and its adapters' files, are everyone's."""
        caches = self._memory.cache, self._chunk_prefiller and self._chunk_prefiller[1]
        held = (one for cache in caches if cache for one in (cache.pasts, cache.constants))
        tensors = {id(one): one for values in held for one in values.values()}.values()
        return (
            sum(one.tensor_size_in_bytes() for one in tensors)
            + sum(row.nbytes for row in self._memory.scores.values())
            + self._chunks.size
        )

    def read(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> OnnxState:
        if prompt in self._memory.scores:
            return super().read(prompt, check_cancelled)
        with self.job.turn(self._row(prompt)) as logits:
            if logits is not None and not math.isnan(logits.max()):  # alone, it says why
                self._memory.remember(prompt, logits)
            return super().read(prompt)

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        with self.job.turn():
            self._base = None
            logits = super().scores(prompt, keep, self.job.check_cancelled)
            self._base = Base(prompt, self._memory.cache) if self._memory.cache else None
            return logits

    def _row(self, prompt: Prompt) -> Row | None:
        base = self._base
        is_alike = base and replace(base.prompt, decoder_ids=prompt.decoder_ids) == prompt
        return Row(base, prompt.decoder_ids) if base and is_alike else None
