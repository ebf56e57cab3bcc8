"""Reads a PEFT folder into the matrices that a graph takes, or says why it cannot serve."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, FiniteFloat, PositiveInt, ValidationError

from jdrift.errors import JdriftError
from jdrift.models.tensors import FLOATS, UnreadableTensors, read_tensors
from jdrift.storage import first_problem

CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
PICKLED_WEIGHTS = "adapter_model.bin"
MAX_BYTES = 500_000_000
# Trained weights are near 1. Far above that, a layer's output overflows.
_DIVERGED = 1e6
_TENSOR = re.compile(r"(?:base_model\.model\.)?(.+\.lora_[AB])\.weight")
_CACHED_FROM_THE_HUB = re.compile(r"models--[^/\\]+?--([^/\\]+)[/\\]snapshots")
# Settings with which an adapter is more than a product added to a frozen layer.
_UNSUPPORTED = {
    "use_dora": "uses DoRA",
    "modules_to_save": "replaces whole modules",
    "trainable_token_indices": "retrains token embeddings",
    "lora_bias": "has biases",
    "layer_replication": "repeats layers",
    "alora_invocation_tokens": "is an activated LoRA",
    "use_qalora": "uses QALoRA",
    "use_bdlora": "uses block-diagonal LoRA",
    "arrow_config": "routes between adapters",
    "kasa_config": "uses KaSA",
}
_CHANGES_THE_BASE = ("pissa", "olora", "corda", "loftq", "lora_ga", "astra")

Matrices = dict[str, NDArray[np.float32]]
"""MODULE.lora_A is [in, rank], and MODULE.lora_B is [rank, out] with the scale multiplied in."""
Widths = Mapping[str, int]
"""By the same names: the side of the matrix that is not its rank."""


class _Config(BaseModel):
    model_config = ConfigDict(extra="allow")

    peft_type: str
    base_model_name_or_path: str | None = None
    r: PositiveInt = 8
    rank_pattern: dict[str, PositiveInt] | None = None
    lora_alpha: FiniteFloat = 8
    alpha_pattern: dict[str, FiniteFloat] | None = None
    use_rslora: bool = False
    init_lora_weights: bool | str = True

    def scale(self, module: str, rank: int) -> float:
        if rank != _setting_for(module, self.rank_pattern, self.r):
            raise JdriftError(f"has weights of another rank than its {CONFIG} gives: save it again")
        alpha = _setting_for(module, self.alpha_pattern, self.lora_alpha)
        return alpha / (math.sqrt(rank) if self.use_rslora else rank)


def _setting_for(module: str, patterns: Mapping[str, float] | None, default: float) -> float:
    try:
        found = (
            v for key, v in (patterns or {}).items() if re.fullmatch(rf"(.*\.)?({key})", module)
        )
        return next(found, default)
    except re.error as error:
        raise JdriftError(f"has a pattern in {CONFIG} that cannot be read ({error})") from error


def read_peft_folder(folder: Path, model: str, widths: Widths, same_base: bool = False) -> Matrices:
    """Its errors finish a sentence that begins with the adapter's name.

    `same_base` is the user's word that its base is this model, under another name.
    """
    config = _read_config(folder / CONFIG)
    base = config.base_model_name_or_path
    if base and not same_base and not _may_be_the_same(base, model):
        raise JdriftError(
            f"belongs to {base}, not {model}: use that model, or --same-base if they are one"
        )
    tensors = _read_tensors(folder, widths)
    matrices: Matrices = {}
    for module in sorted({name.rpartition(".")[0] for name in tensors}):
        down, up = f"{module}.lora_A", f"{module}.lora_B"
        if down not in tensors or up not in tensors:
            raise JdriftError(f"has only one of the two matrices for {module}: save it again")
        scale = config.scale(module, len(tensors[down]))
        matrices |= {down: tensors[down].T.copy(), up: (tensors[up].T * scale).copy()}
    check_fit(matrices, model, widths)
    return matrices


def check_fit(matrices: Matrices, model: str, widths: Widths) -> None:
    for name, a in matrices.items():
        if name.endswith("_A"):
            b = matrices[other := name.removesuffix("A") + "B"]
            rank = a.shape[-1]
            if name not in widths:
                raise JdriftError(_no_such_layer(name))
            if (a.shape, b.shape) != ((widths.get(name), rank), (rank, widths.get(other))):
                raise JdriftError(f"does not fit {model}, at {name}: it belongs to another base")
            if not float(np.abs(a).max()) * float(np.abs(b).max()) < _DIVERGED:
                raise JdriftError(f"holds NaN or huge weights, at {name}: train it again")


def _read_config(path: Path) -> _Config:
    if not path.is_file():
        raise JdriftError(f"has no {CONFIG}: name a folder that PEFT saved")
    try:
        config = _Config.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        raise JdriftError(f"has a damaged {CONFIG} ({first_problem(error)})") from error
    settings: dict[str, Any] = config.model_extra or {}
    reasons = [reason for key, reason in _UNSUPPORTED.items() if settings.get(key)]
    if config.peft_type != "LORA":
        reasons.append(f"is {config.peft_type}")
    if str(config.init_lora_weights).lower().startswith(_CHANGES_THE_BASE):
        reasons.append(f"needs a base that {config.init_lora_weights} has changed")
    if reasons:
        raise JdriftError(f"{reasons[0]}, which cannot be served: train a plain LoRA")
    return config


def _may_be_the_same(base: str, model: str) -> bool:
    """A model may be a hub name on one machine, and a folder on another."""
    if all(Path(name).is_absolute() and Path(name).exists() for name in (base, model)):
        return Path(base).samefile(model)
    return _last_name(base) == _last_name(model)


def _last_name(model: str) -> str:
    cached = _CACHED_FROM_THE_HUB.search(model)
    return (cached[1] if cached else re.split(r"[/\\]", model.rstrip("/\\"))[-1]).lower()


def _read_tensors(folder: Path, widths: Widths) -> Matrices:
    files = (folder / name for name in (WEIGHTS, PICKLED_WEIGHTS))
    if (path := next(filter(Path.is_file, files), None)) is None:
        raise JdriftError(f"has no {WEIGHTS} or {PICKLED_WEIGHTS}: name a folder that PEFT saved")
    if path.stat().st_size > MAX_BYTES:
        raise JdriftError(f"is over the limit of {MAX_BYTES:,} bytes")
    try:
        entries = read_tensors(path)
    except UnreadableTensors as error:
        raise JdriftError(
            f"is cut short, damaged or holds more than tensors ({error}): get it again"
        ) from error
    if not entries:
        raise JdriftError("has no weights: train it again")
    tensors = {}
    for key, tensor in sorted(entries.items()):
        name = _TENSOR.fullmatch(key)
        if not name or name[1] not in widths:
            raise JdriftError(_no_such_layer(key))
        if tensor.ndim != 2 or not tensor.size:
            raise JdriftError(f"has no matrix at {key}: save it again")
        if tensor.dtype not in FLOATS:
            raise JdriftError(f"has {tensor.dtype} weights: save it in fp32, fp16 or bf16")
        tensors[name[1]] = tensor.astype(np.float32)
    return tensors


def _no_such_layer(name: str) -> str:
    return (
        f"changes {name}, for which the stored model has no input:"
        " adapt only the linear layers of its blocks"
    )
