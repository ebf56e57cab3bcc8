"""Export: write fp32 graphs, prove them against transformers, then find an 8-bit scheme."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.runtime import CudaUnavailable, Device, has_cuda_build
from jdrift.models.acquire import origin_stamp
from jdrift.models.manifest import MANIFEST, TOKENIZER, Family, Precision, Reference
from jdrift.models.prompt import Prompt
from jdrift.models.provenance import is_private
from jdrift.progress import Progress
from jdrift.scoring import checks
from jdrift.scoring.calibration import calibrate
from jdrift.scoring.cases import easy_cases
from jdrift.scoring.trials import BUILT_IN, built_in_trials
from jdrift.storage import sha256
from jdrift_training.export import gru, llama, t5
from jdrift_training.export.graph import write_probe
from jdrift_training.pretrained import Checkpoint, load_checkpoint

# Fastest first. A dynamic scale spans all the tokens of a step, so a decoder that reuses part
# of its last prompt would answer differently from a cold one.
_SCHEMES: dict[Family, tuple[Precision, ...]] = {
    "t5": ("int8-dynamic", "int8-rotated", "int8-blocks"),
    "decoder": ("int8-rotated", "int8-blocks"),
    "gru": ("int8-rotated",),
}
_WRITERS: dict[Family, Callable[[Any, Path, Precision], None]] = {
    "t5": t5.write_graphs,
    "decoder": llama.write_graphs,
    "gru": gru.write_graphs,
}
_REFERENCE_TOKENS = 8


def export(name: str, folder: Path, base: str | None, progress: Progress) -> None:
    stamp = origin_stamp(name)
    checkpoint = load_checkpoint(name, base, progress)
    checkpoint.tokenizer.save(str(folder / TOKENIZER))
    origin = {"origin_stamp": stamp, "base": base, "private": is_private(name)}
    manifest = checkpoint.manifest(name).model_copy(update=origin)

    def build(precision: Precision) -> OnnxModel:
        write_precision(checkpoint, folder, precision)
        if precision == "fp16":
            with suppress(CudaUnavailable):  # the CPU multiplies in fp32, and so never overflows
                return OnnxModel(folder, manifest, precision, Device.CUDA)
        return OnnxModel(folder, manifest, precision)

    progress("Exporting to ONNX")
    exact = build("fp32")
    progress("Checking the export against transformers")
    prompts = [checks.query_for(exact, case).prompt for case in easy_cases()[::4]]
    references = tuple(greedy_reference(checkpoint.model, prompt) for prompt in prompts)
    exact.manifest = manifest = manifest.model_copy(update={"references": references})
    if not checks.matches_reference(exact):
        raise JdriftError(f"the export of {name} differs from transformers: choose another model")

    progress("Reading Java in fp32")
    expected = checks.top_tokens(exact)
    agreement: dict[Precision, float] = {}

    def faithful(scheme: Precision) -> OnnxModel | None:
        progress(f"Trying {scheme} weights")
        candidate = build(scheme)
        try:
            agreement[scheme] = checks.agreement(expected, checks.top_tokens(candidate))
        except JdriftError:  # it overflowed, where fp32 did not
            progress(f"The {scheme} graphs overflow: going on without them")
            agreement[scheme] = 0.0
        if agreement[scheme] >= checks.MIN_AGREEMENT:
            return candidate
        del candidate
        shutil.rmtree(folder / scheme)
        return None

    if has_cuda_build():
        faithful("fp16")
    model = next(filter(None, map(faithful, _SCHEMES[checkpoint.family])), exact)

    progress("Completing easy Java cases")
    results = checks.run_easy_cases(model)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    findings = {
        "precision": model.precision,
        "agreement": agreement,
        "easy_cases_passed": sum(result.passed for result in results),
        "spaced_output": manifest.spaced_output
        or _writes_spaced_tokens([result.suggestion for result in results]),
        "files": {path.relative_to(folder).as_posix(): sha256(path) for path in files},
    }
    model.manifest = manifest = manifest.model_copy(update=findings)
    progress("Calibrating on built-in cases")
    tuning = calibrate(model, built_in_trials(), BUILT_IN, lambda step: None).tuning
    manifest.model_copy(update={"tuning": tuning}).write(folder / MANIFEST)


def write_precision(checkpoint: Checkpoint, folder: Path, precision: Precision) -> None:
    (folder / precision).mkdir()
    _WRITERS[checkpoint.family](checkpoint.model, folder / precision, precision)
    if precision in ("int8-dynamic", "int8-rotated"):
        write_probe(folder / precision)


def greedy_reference(model: Any, prompt: Prompt, length: int = _REFERENCE_TOKENS) -> Reference:
    """Not `generate`, which would apply the checkpoint's penalties and stop at its end token."""
    tokens = list(prompt.decoder_ids)
    encoded = (
        model.get_encoder()(torch.tensor([prompt.encoder_ids])) if prompt.encoder_ids else None
    )
    for _ in range(length):
        ids = torch.tensor([tokens])
        if encoded:
            output = model(encoder_outputs=encoded, decoder_input_ids=ids)
        else:
            output = model(ids, logits_to_keep=1)
        tokens.append(int(output.logits[0, -1].argmax()))
    return Reference(
        source=prompt.encoder_ids, opening=prompt.decoder_ids, output=tuple(tokens[-length:])
    )


def _writes_spaced_tokens(suggestions: list[str]) -> bool:
    ended = [text for text in suggestions if text.endswith(";") and text.strip() != ";"]
    return 2 * sum(text.endswith(" ;") for text in ended) > len(ended)
