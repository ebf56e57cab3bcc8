"""Export: write fp32 graphs, then find the fastest 8-bit scheme that agrees with them."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from jdrift.convert import gru, llama, t5
from jdrift.convert.configs import Config, DecoderConfig, GruSettings, T5Config, read_config
from jdrift.convert.description import CheckpointDescription, describe
from jdrift.convert.graph import write_probe
from jdrift.convert.weights import Weights
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, open_model
from jdrift.inference.runtime import CudaUnavailable, Device, has_cuda_build
from jdrift.models.acquire import origin_stamp
from jdrift.models.manifest import MANIFEST, TOKENIZER, Family, Manifest, Precision, Tuning
from jdrift.models.provenance import is_private
from jdrift.models.selection import FALLBACK_MODEL
from jdrift.models.store import ModelStore
from jdrift.progress import Milestone, Progress
from jdrift.scoring import checks
from jdrift.scoring.calibration import calibrate
from jdrift.scoring.cases import easy_cases
from jdrift.scoring.trials import BUILT_IN, built_in_trials
from jdrift.storage import sha256

# Fastest first. A dynamic scale spans all the tokens of a step, so a decoder that reuses part
# of its last prompt would answer differently from a cold one.
_SCHEMES: dict[Family, tuple[Precision, ...]] = {
    "t5": ("int8-dynamic", "int8-rotated", "int8-blocks"),
    "decoder": ("int8-rotated", "int8-blocks"),
    "gru": ("int8-rotated",),
}
_WRITERS: dict[Family, tuple[type[Config], Callable[[Any, Weights, Path, Precision], None]]] = {
    "t5": (T5Config, t5.write_graphs),
    "decoder": (DecoderConfig, llama.write_graphs),
    "gru": (GruSettings, gru.write_graphs),
}
# Between two graphs of the same weights, the relative error of the scores is about 1e-6.
_SAME_SCORES = 1e-4


class Converter:
    """One checkpoint, ready to be written in any precision."""

    def __init__(self, description: CheckpointDescription, progress: Progress) -> None:
        kind, self._write = _WRITERS[description.family]
        name = description.name
        self._config = read_config(kind, name, description.settings)  # before the download
        place = description.weights(progress)
        progress(f"Reading {name}")
        self._weights = Weights(name, place)
        self._tokenizer = description.tokenizer
        self.manifest = description.manifest()
        if isinstance(config := self._config, DecoderConfig):
            frequencies = tuple(config.rope_parameters.frequencies(config.head_size).tolist())
            self.manifest = self.manifest.model_copy(update={"rope_frequencies": frequencies})

    def build(self, folder: Path, precision: Precision) -> OnnxModel:
        (folder / TOKENIZER).write_text(self._tokenizer.to_str(), "utf-8")
        (folder / precision).mkdir()
        self._write(self._config, self._weights, folder / precision, precision)
        if precision in ("int8-dynamic", "int8-rotated"):
            write_probe(folder / precision)
        if precision == "fp16":
            with suppress(CudaUnavailable):  # the CPU multiplies in fp32, and so never overflows
                return open_model(folder, self.manifest, precision, Device.CUDA)
        return open_model(folder, self.manifest, precision)


def export(
    name: str, folder: Path, base: str | None, progress: Progress, previous: Path | None = None
) -> None:
    """`previous` is an export of the same weights in an older format, whose place this takes."""
    origin = {"origin_stamp": origin_stamp(name), "base": base, "private": is_private(name)}
    description = describe(name, base, progress)
    footprint = description.footprint()
    progress(Milestone(footprint.describe(name)))
    footprint.require_room(name, ModelStore().root, may_swap=True)
    converter = Converter(description, progress)
    progress("Exporting to ONNX")
    exact = converter.build(folder, "fp32")
    inherited = _inherited(previous, exact) if previous else {}
    progress("Reading Java in fp32")
    expected = checks.top_tokens(exact)
    agreement: dict[Precision, float] = {}

    def faithful(scheme: Precision) -> OnnxModel | None:
        progress(f"Trying {scheme} weights")
        candidate = converter.build(folder, scheme)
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
    model = next(filter(None, map(faithful, _SCHEMES[exact.manifest.family])), exact)

    progress("Completing easy Java cases")
    results = checks.run_easy_cases(model)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    findings = {
        "precision": model.precision,
        "agreement": agreement,
        "easy_cases_passed": sum(result.passed for result in results),
        "spaced_output": model.manifest.spaced_output
        or _writes_spaced_tokens([result.suggestion for result in results]),
        "files": {path.relative_to(folder).as_posix(): sha256(path) for path in files},
    }
    model.manifest = manifest = model.manifest.model_copy(update=origin | findings | inherited)
    if manifest.tuning.calibrated_on is None and name != FALLBACK_MODEL:  # the defaults are its own
        progress("Calibrating on built-in cases")
        tuning = calibrate(model, built_in_trials(), BUILT_IN, lambda step: None).tuning
        manifest = manifest.model_copy(update={"tuning": tuning})
    manifest.write(folder / MANIFEST)


def _inherited(previous: Path, exact: OnnxModel) -> dict[str, Any]:
    """A hub name may stand for other weights by now, which its adapters would not fit."""
    old = Manifest.read(previous / MANIFEST)
    prompt = checks.query_for(exact, easy_cases()[0]).prompt
    before, now = (one.step(prompt) for one in (open_model(previous, old, "fp32"), exact))
    if before.shape != now.shape or (
        np.linalg.norm(now - before) > _SAME_SCORES * np.linalg.norm(before)
    ):
        raise JdriftError(
            f"{old.name} now has other weights: to take them, remove the model and pull it again"
        )
    # What export itself calibrated was for that release's ranking, and can be found again.
    tuning = Tuning() if old.tuning.calibrated_on == BUILT_IN else old.tuning
    return {"tuning": tuning, "private": old.private, "first_export": old.identity}


def _writes_spaced_tokens(suggestions: list[str]) -> bool:
    ended = [text for text in suggestions if text.endswith(";") and text.strip() != ";"]
    return 2 * sum(text.endswith(" ;") for text in ended) > len(ended)
