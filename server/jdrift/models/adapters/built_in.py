"""The adapters that ship in the package, for the models that have any."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.storage import digest, sha256, slug

WEIGHTS_FOLDER = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class BuiltIn:
    adapter: Adapter
    path: Path

    def matrices(self) -> Matrices:
        halves = safetensors.numpy.load_file(self.path)
        return {name: one.astype(np.float32) for name, one in halves.items()}


@cache
def built_in_adapters(model: str) -> dict[int, BuiltIn]:
    """By level."""
    paths = _folder(model).glob("*.safetensors")
    return {
        int(path.stem): BuiltIn(Adapter(f"built-in Java {path.stem}", sha256(path)), path)
        for path in sorted(paths, key=lambda path: int(path.stem))
    }


def write_built_in(model: str, java: int, matrices: Matrices) -> None:
    """As a source file, which unlike a user's data is for everyone to read."""
    halves = {name: one.astype(np.float16) for name, one in matrices.items()}
    (folder := _folder(model)).mkdir(parents=True, exist_ok=True)
    (folder / f"{java}.safetensors").write_bytes(safetensors.numpy.save(halves))


def _folder(model: str) -> Path:
    """By the whole name: a user's folder that is called alike may hold other weights."""
    return WEIGHTS_FOLDER / f"{slug(model)}-{digest(model)}"
