"""A graph that takes adapters, and spends nothing on a layer that none of them changes.

A stored graph has no LoRA nodes. It lists its matrix products, and the session is opened again
with nodes for those that are adapted. The matrices are inputs, so a swap opens nothing.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter

from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device, Session
from jdrift.models.adapters.peft_folder import Matrices

LINEARS_KEY = "jdrift.linears"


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


class AdaptableGraph:
    def __init__(self, path: Path, device: Device) -> None:
        self.path, self._device = path, device
        self._session: Session | None = Session(path, device)
        listed = self._session.metadata.get(LINEARS_KEY)
        self._products = PRODUCTS.validate_json(listed) if listed else _built_in(self._session)
        self._adapted = [] if listed else self._products

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._open()  # after a failure
        return self._session

    def widths(self) -> dict[str, int]:
        return dict(pair for product in self._products for pair in product.widths())

    def feed(self, matrices: Matrices) -> Matrices:
        """An adapter, as this graph's inputs."""
        adapted = (one for one in self._products if one.is_adapted_by(matrices))
        return dict(pair for one in adapted for pair in one.fused(matrices).items())

    def takes(self, matrices: Matrices) -> bool:
        return all(one in self._adapted for one in self._products if one.is_adapted_by(matrices))

    def open_for(self, adapters: Iterable[Matrices]) -> None:
        every = {name: matrix for matrices in adapters for name, matrix in matrices.items()}
        if not self.takes(every):
            self._require_files()
            self._adapted = [
                p for p in self._products if p in self._adapted or p.is_adapted_by(every)
            ]
            self._session = None  # so that two copies of the weights are never held
            self._session = self._open()

    def _open(self) -> Session:
        from jdrift.inference.splice import with_lora  # onnx is slow to import

        self._require_files()
        return Session(self.path, self._device, with_lora(self.path, self._adapted))

    def _require_files(self) -> None:
        if not self.path.is_file():
            raise JdriftError("the model was removed or replaced while it ran: load it again")


def _built_in(session: Session) -> list[Product]:
    """A graph of format 1 has inputs for each q and v, and takes no others."""
    shapes = {name: entry.shape for name, entry in session.optional_inputs.items()}
    modules = [name.removesuffix(".lora_A") for name in shapes if name.endswith(".lora_A")]
    return [
        Product(
            x="",
            y="",
            inputs=shapes[f"{module}.lora_A"][0],
            modules={module: shapes[f"{module}.lora_B"][1]},
        )
        for module in modules
    ]
