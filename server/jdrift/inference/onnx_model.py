"""A model of any family on ONNX Runtime, as one editor sees it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from tokenizers import Tokenizer

from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.errors import JdriftError
from jdrift.inference.interface import Logits
from jdrift.inference.kv_chunks import KVChunk, Tokens
from jdrift.inference.runtime import CudaUnavailable, Device, require_cuda
from jdrift.inference.session import Session
from jdrift.inference.shared_weights import SharedWeights
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.formats import PromptFormat, format_of
from jdrift.models.manifest import TOKENIZER, Manifest, Precision
from jdrift.models.prompt import Prompt
from jdrift.models.store import StoredModel
from jdrift.models.vocabulary import Vocabulary


class SessionRunner(Protocol):
    """What runs a session: the `Session` itself, or on a host a `ScheduledSession` around it."""

    def next_logits(self, prompt: Prompt, check_cancelled: CheckCancelled) -> Logits: ...

    def scores(self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled) -> Logits: ...


@dataclass(eq=False)
class OnnxModel:
    """For one thread at a time."""

    manifest: Manifest
    vocabulary: Vocabulary
    format: PromptFormat
    session: Session
    runner: SessionRunner
    device_reason: str = "it was asked for"

    def __post_init__(self) -> None:
        self.weights = weights = self.session.weights
        self.adapters, self.lora_widths = self.session.adapters, weights.lora_widths
        self.precision, self.chunk_capacity = weights.precision, weights.chunk_capacity
        self.device: str = weights.device.value

    def with_session(self, session: Session, runner: SessionRunner | None = None) -> "OnnxModel":
        return replace(self, session=session, runner=runner or session)

    def scratch(self) -> "OnnxModel":
        """The same model with a scratch cache, which leaves the editor's last prompt in place."""
        return self.with_session(self.session.scratch())

    def step(self, prompt: Prompt, check_cancelled: CheckCancelled = never_cancelled) -> Logits:
        return self.runner.next_logits(prompt, check_cancelled)

    def scores(
        self, prompt: Prompt, keep: int, check_cancelled: CheckCancelled = never_cancelled
    ) -> Logits:
        return self.runner.scores(prompt, keep, check_cancelled)

    def unread(self, chunk: Tokens, adapter: Adapter | None) -> int:
        return self.session.unread(chunk, adapter)

    def prefill_chunk(
        self,
        tokens: Tokens,
        adapter: Adapter | None,
        check_cancelled: CheckCancelled = never_cancelled,
    ) -> KVChunk:
        return self.session.prefill_chunk(tokens, adapter, check_cancelled)

    def forget(self) -> None:
        self.session.forget()


def open_model(
    folder: Path, manifest: Manifest, precision: Precision, device: Device = Device.CPU
) -> OnnxModel:
    try:
        manifest.verify(folder, (TOKENIZER, f"{precision}/"))
    except JdriftError as error:
        raise JdriftError(f"{error}: run `jdrift model pull {manifest.name}`") from error
    vocabulary = Vocabulary(Tokenizer.from_file(str(folder / TOKENIZER)))
    session = Session(SharedWeights(folder, manifest, vocabulary, precision, device))
    return OnnxModel(manifest, vocabulary, format_of(manifest, vocabulary), session, session)


def load_model(stored: StoredModel, device: Device, exact: bool = False) -> OnnxModel:
    """`exact` takes the fp32 weights."""
    folder, manifest = stored.folder, stored.manifest
    if device == Device.CPU:
        return open_model(folder, manifest, "fp32" if exact else manifest.precision)
    if device == Device.CUDA:
        require_cuda()
        # The 8-bit operators would run on the CPU.
        has_half = any(name.startswith("fp16/") for name in manifest.files)
        return open_model(folder, manifest, "fp16" if has_half and not exact else "fp32", device)
    try:
        model = load_model(stored, Device.CUDA, exact)
        model.device_reason = "ONNX Runtime's CUDA provider loaded"
    except CudaUnavailable as error:
        model = load_model(stored, Device.CPU, exact)
        model.device_reason = error.cause
    return model
