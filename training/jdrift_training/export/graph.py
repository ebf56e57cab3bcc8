"""Writes an ONNX graph node by node, with its weights in a file beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from jdrift.errors import JdriftError
from jdrift.models.manifest import Precision
from jdrift_training.export.quantise import BLOCK_SIZE, quantise_blocks, quantise_rows

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
RUNTIME_OPS = "com.microsoft"
# ONNX Runtime maps weights into memory, and its kernels want them aligned.
ALIGNMENT = 4096

Shape = Sequence[int | str]


def weights_of(*layers: Any) -> NDArray[np.float32]:
    """The layers' weights, joined so that one product serves them all."""
    return torch.cat([layer.weight for layer in layers]).detach().numpy()


class Graph:
    """Methods take and return the names of values."""

    def __init__(self, path: Path, precision: Precision) -> None:
        self._path = path
        self._weights_path = path.with_suffix(".weights")
        self._precision = precision
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._initializers: list[TensorProto] = []

    def input(self, name: str, shape: Shape, dtype: int = FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, FLOAT, None))

    def ops(self, op: str, *inputs: str, outputs: int, **attributes: Any) -> list[str]:
        names = [f"{op}_{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(op, inputs, names, **attributes))
        return names

    def op(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(op, *inputs, outputs=1, **attributes)[0]

    def ints(self, value: int | Sequence[int]) -> str:
        name = f"ints_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(np.array(value, np.int64), name))
        return name

    def weight(self, array: NDArray[Any]) -> str:
        tensor = TensorProto(
            name=f"weight_{len(self._initializers)}",
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            dims=array.shape,
            data_location=TensorProto.EXTERNAL,
        )
        with self._weights_path.open("ab") as file:
            file.write(bytes(-file.tell() % ALIGNMENT))
            place = {"location": self._weights_path.name, "offset": file.tell()}
            place["length"] = file.write(array.tobytes())
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._initializers.append(tensor)
        return tensor.name

    def embed(self, ids: str, table: NDArray[np.float32]) -> str:
        if self._precision == "fp32":
            return self.op("Gather", self.weight(table), ids)
        return self.op("Cast", self.op("Gather", self.weight(table.astype("f2")), ids), to=FLOAT)

    def linear(self, x: str, weight: NDArray[np.float32], sensitive: bool = False) -> str:
        """x [..., in] times weight [out, in]. A sensitive product is never scaled as a whole."""
        if self._precision == "fp32":
            return self.op("MatMul", x, self.weight(weight.T))
        if self._precision == "int8-dynamic" and not sensitive:
            values, scales = quantise_rows(weight)
            operands = self.weight(values.T), self.weight(scales)
            return self.op("DynamicQuantizeMatMul", x, *operands, domain=RUNTIME_OPS)
        blocks, scales = quantise_blocks(weight)
        return self.op(
            "MatMulNBits",
            *(x, self.weight(blocks), self.weight(scales)),
            N=weight.shape[0],
            K=weight.shape[1],
            bits=8,
            block_size=BLOCK_SIZE,
            accuracy_level=4,  # multiply in int8
            domain=RUNTIME_OPS,
        )

    def linears(self, x: str, *layers: Any) -> list[str]:
        """What each torch Linear makes of x, from one matrix product."""
        parts = [self.linear(x, weights_of(*layers))]
        if len(layers) > 1:
            sizes = self.ints([layer.out_features for layer in layers])
            parts = self.ops("Split", parts[0], sizes, axis=-1, outputs=len(layers))
        return [
            part
            if layer.bias is None
            else self.op("Add", part, self.weight(layer.bias.detach().numpy()))
            for part, layer in zip(parts, layers, strict=True)
        ]

    def lora(self, name: str, layer: Any, x: str, projected: str) -> str:
        """projected + x A B. A and B are inputs of any rank, which default to rank zero."""
        rank = f"{name}.rank"
        shapes: dict[str, Shape] = {"A": [layer.in_features, rank], "B": [rank, layer.out_features]}
        for matrix, shape in shapes.items():
            factor = self.input(f"{name}.lora_{matrix}", shape)
            empty = np.zeros([0 if size == rank else int(size) for size in shape], np.float32)
            self._initializers.append(numpy_helper.from_array(empty, factor))
            x = self.op("MatMul", x, factor)
        return self.op("Add", projected, x)

    def activation(self, x: str, name: str) -> str:
        match name:
            case "relu":
                return self.op("Relu", x)
            case "silu":
                return self.op("Mul", x, self.op("Sigmoid", x))
            case "gelu_new":
                return self.op("Gelu", x, approximate="tanh")
        raise JdriftError(f"the activation {name} is not supported: choose another model")

    def rms_norm(self, x: str, norm: Any) -> str:
        scale = self.weight(weights_of(norm))
        return self.op("RMSNormalization", x, scale, epsilon=norm.variance_epsilon)

    def slice(self, x: str, start: str, end: str, axis: int) -> str:
        return self.op("Slice", x, start, end, self.ints([axis]))

    def length(self, x: str, axis: int) -> str:
        return self.op("Shape", x, start=axis, end=axis + 1)

    def cache_inputs(self, layers: int, heads: int, head_size: int) -> list[tuple[str, str]]:
        shape: Shape = [1, heads, "past", head_size]
        return [
            (self.input(f"past.{layer}.key", shape), self.input(f"past.{layer}.value", shape))
            for layer in range(layers)
        ]

    def positions(self, ids: str, cache: list[tuple[str, str]]) -> tuple[str, str]:
        """Where this step's tokens start and end in the whole text."""
        start = self.length(cache[0][0], axis=2)
        return start, self.op("Add", start, self.length(ids, axis=1))

    def decoder_outputs(self, logits: str, cache: list[tuple[str, str]]) -> None:
        """The runtime pairs the cache's outputs with its inputs by their order."""
        self.output("logits", logits)
        for layer, (key, value) in enumerate(cache):
            self.output(f"present.{layer}.key", key)
            self.output(f"present.{layer}.value", value)

    def last_positions(self, x: str) -> str:
        """Scoring the vocabulary is costly, so the caller says how many positions to `keep`."""
        start = self.op("Neg", self.input("keep", [1], INT64))
        return self.slice(x, start, self.length(x, axis=1), axis=1)

    def save(self) -> None:
        graph = helper.make_graph(
            self._nodes, self._path.stem, self._inputs, self._outputs, self._initializers
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(RUNTIME_OPS, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=11), self._path)
