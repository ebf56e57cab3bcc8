"""The matrix products of a stored graph, which are the places where an adapter can apply."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, TypeAdapter

from jdrift.models.adapters.peft_folder import Matrices

LINEARS_KEY = "jdrift.linears"
"""The key in a graph's metadata under which it lists its products."""


class Product(BaseModel, frozen=True):
    """y = x W, where W is the weights of one or more linear layers side by side."""

    x: str
    y: str
    inputs: int
    modules: dict[str, int]
    """Each one's number of outputs, in order."""

    @property
    def name(self) -> str:
        return "+".join(self.modules)

    @property
    def outputs(self) -> int:
        return sum(self.modules.values())

    def is_adapted_by(self, matrices: Matrices) -> bool:
        return any(f"{module}.lora_A" in matrices for module in self.modules)

    def widths(self) -> Iterator[tuple[str, int]]:
        for module, outputs in self.modules.items():
            yield f"{module}.lora_A", self.inputs
            yield f"{module}.lora_B", outputs

    def fused(self, matrices: Matrices) -> Matrices:
        """One pair for all its modules: the As side by side, and the Bs along a diagonal."""
        downs, ups, before = [], [], 0
        for module, outputs in self.modules.items():
            if f"{module}.lora_A" in matrices:
                margins = before, self.outputs - before - outputs
                downs.append(matrices[f"{module}.lora_A"])
                ups.append(np.pad(matrices[f"{module}.lora_B"], [(0, 0), margins]))
            before += outputs
        return {f"{self.name}.lora_A": np.hstack(downs), f"{self.name}.lora_B": np.vstack(ups)}


PRODUCTS = TypeAdapter(list[Product])


class GraphLayout(NamedTuple):
    """What inference needs to know about a stored graph, whichever release wrote it."""

    products: list[Product]
    with_lora_nodes: list[Product]
    """The products for which the stored file already has LoRA nodes."""
    allows_batching: bool
