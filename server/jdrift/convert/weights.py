"""A checkpoint's tensors by name, each checked against the shape that its config gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jdrift.convert.hub import weight_files
from jdrift.errors import JdriftError
from jdrift.models.tensors import FLOATS, UnreadableTensors, read_tensors

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Linear:
    name: str
    """The module's, as PEFT has it."""
    weight: Array
    """[out, in]"""
    bias: Array | None = None


class Weights:
    def __init__(self, model: str, place: Path) -> None:
        """`place` is a checkpoint's folder, or a bare state dict."""
        self._model = model
        self._tensors: dict[str, NDArray[Any]] = {}
        try:
            for file in [place] if place.is_file() else weight_files(place):
                self._tensors |= read_tensors(file)
        except UnreadableTensors as error:
            raise JdriftError(
                f"the weights of {model} are damaged, or hold more than tensors ({error}):"
                " get them again"
            ) from error

    def first_of(self, *names: str) -> str:
        """Tied weights are stored under any one of their names."""
        return next((name for name in names if name in self._tensors), names[0])

    def tensor(self, name: str, *shape: int) -> Array:
        if (found := self._tensors.get(name)) is None:
            raise JdriftError(
                f"the weights of {self._model} lack {name}: they belong to another model"
            )
        if found.shape != shape:
            raise JdriftError(
                f"the weights of {self._model} do not fit its config, at {name}: get them again"
            )
        if found.dtype not in FLOATS:
            raise JdriftError(
                f"{self._model} has {found.dtype} weights: choose one that is not quantised"
            )
        return found.astype(np.float32, copy=False)

    def linear(self, module: str, outputs: int, inputs: int, biased: bool = False) -> Linear:
        bias = self.tensor(f"{module}.bias", outputs) if biased else None
        return Linear(module, self.tensor(f"{module}.weight", outputs, inputs), bias)
