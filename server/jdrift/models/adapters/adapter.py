"""An adapter's id. Its weights belong to the model that runs it."""

import hashlib
from dataclasses import dataclass, field

import safetensors.numpy

from jdrift.models.adapters.peft_folder import Matrices
from jdrift.storage import digest


@dataclass(frozen=True)
class Adapter:
    name: str = field(compare=False)
    sha256: str
    parts: tuple["Adapter", ...] = field(default=(), compare=False, repr=False)
    """Of a stack, the lowest first."""

    @classmethod
    def of(cls, name: str, matrices: Matrices) -> "Adapter":
        """With the hash that it would have once installed."""
        return cls(name, hashlib.sha256(safetensors.numpy.save(matrices)).hexdigest())


def stacked(lower: Adapter | None, upper: Adapter | None) -> Adapter | None:
    if lower is None or upper is None:
        return lower or upper
    name = f"{lower.name} + {upper.name}"
    return Adapter(name, digest(lower.sha256, upper.sha256), (lower, upper))
