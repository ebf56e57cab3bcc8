"""A graph that takes adapters, and spends nothing on a layer that none of them changes.

A stored graph has no LoRA nodes. It lists its matrix products, and it is opened again
with nodes for those that are adapted. The matrices are inputs, so a swap opens nothing.
"""

from collections.abc import Iterable
from pathlib import Path

from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device, LoadedGraph
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.manifest import Manifest
from jdrift.models.migration import graph_layout


class AdaptableGraph:
    def __init__(self, path: Path, manifest: Manifest, device: Device) -> None:
        self.path, self._device = path, device
        self._loaded: LoadedGraph | None = LoadedGraph(path, device)
        shapes = {name: entry.shape for name, entry in self._loaded.optional_inputs.items()}
        layout = graph_layout(manifest, self._loaded.metadata, shapes)
        self._products, self._adapted = layout.products, layout.with_lora_nodes
        self.allows_batching = layout.allows_batching

    @property
    def loaded(self) -> LoadedGraph:
        if self._loaded is None:
            self._loaded = self._open()  # after a failure
        return self._loaded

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
            self._loaded = None  # so that two copies of the weights are never held
            self._loaded = self._open()

    def _open(self) -> LoadedGraph:
        from jdrift.inference.splice import with_lora  # onnx is slow to import

        self._require_files()
        return LoadedGraph(self.path, self._device, with_lora(self.path, self._adapted))

    def _require_files(self) -> None:
        if not self.path.is_file():
            raise JdriftError("the model was removed or replaced while it ran: load it again")
