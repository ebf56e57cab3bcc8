"""Writes an ONNX graph node by node, with its weights in a file beside it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from jdrift.convert.quantise import (
    BLOCK_SIZE,
    ROTATION,
    quantise_blocks,
    quantise_rows,
    rotated,
)
from jdrift.convert.weights import Array, Linear
from jdrift.inference.runtime import SATURATION_PROBE
from jdrift.models.manifest import Precision
from jdrift.models.products import LINEARS_KEY, PRODUCTS, Product

FLOAT, HALF = TensorProto.FLOAT, TensorProto.FLOAT16
INT32, INT64 = TensorProto.INT32, TensorProto.INT64
RUNTIME_OPS = "com.microsoft"
# ONNX Runtime maps weights into memory, and its kernels want them aligned.
ALIGNMENT = 4096
_CACHE_PARTS = "key", "value"

Shape = Sequence[int | str]


class Graph:
    """Methods take and return the names of values."""

    def __init__(self, path: Path, precision: Precision) -> None:
        self._path = path
        self._weights_path = path.with_suffix(".weights")
        self.precision = precision
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._initializers: list[TensorProto] = []
        self._products: list[Product] = []

    def input(self, name: str, shape: Shape, dtype: int = FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def optional_input(self, name: str, shape: Shape, default: NDArray[Any]) -> str:
        self._initializers.append(tensor := numpy_helper.from_array(default, name))
        return self.input(name, shape, tensor.data_type)

    def output(self, name: str, value: str, dtype: int = FLOAT) -> None:
        """It renames the value, since a copy would not be the buffer that the caller has bound."""
        for node in self._nodes:
            for names in (node.input, node.output):
                if value in names:
                    names[:] = [name if one == value else one for one in names]
        self._outputs.append(helper.make_tensor_value_info(name, dtype, None))

    def ops(self, op: str, *inputs: str, outputs: int, **attributes: Any) -> list[str]:
        names = [f"{op}_{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(op, inputs, names, **attributes))
        return names

    def op(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(op, *inputs, outputs=1, **attributes)[0]

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(array, name))
        return name

    def ints(self, value: int | Sequence[int]) -> str:
        return self.constant(np.array(value, np.int64))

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

    def embed(self, ids: str, table: Array) -> str:
        if self.precision == "fp32":
            return self.op("Gather", self.weight(table), ids)
        return self.op("Cast", self.op("Gather", self.weight(table.astype("f2")), ids), to=FLOAT)

    def linear(self, x: str, weight: Array, sensitive: bool = False) -> str:
        """x [rows, tokens, in] times weight [out, in]. A sensitive one is scaled token by token."""
        match self.precision:
            case "fp32":
                return self.op("MatMul", x, self.weight(weight.T))
            case "fp16":
                half = self.op("Cast", x, to=HALF), self.weight(weight.T.astype("f2"))
                return self.op("Cast", self.op("MatMul", *half), to=FLOAT)
            case "int8-blocks":
                return self._in_blocks(x, weight)
            case "int8-dynamic" if not sensitive:
                values, scales = quantise_rows(weight)
                operands = self.weight(values.T), self.weight(scales)
                return self.op("DynamicQuantizeMatMul", x, *operands, domain=RUNTIME_OPS)
        return (
            self._in_blocks(x, weight)
            if weight.shape[1] % len(ROTATION)
            else self._rotated(x, weight)
        )

    def fused(self, x: str, *layers: Linear, wide: bool = False) -> str:
        """The layers' outputs side by side, from one product, to which a LoRA can be added.

        A wide one ends a feed-forward layer, and its values overflow half precision.
        """
        weight = np.concatenate([layer.weight for layer in layers])
        if wide and self.precision == "fp16":
            y = self.op("MatMul", x, self.weight(weight.T))
        else:
            y = self.linear(x, weight)
        modules = {layer.name: len(layer.weight) for layer in layers}
        self._products.append(Product(x=x, y=y, inputs=weight.shape[1], modules=modules))
        if biases := [layer.bias for layer in layers if layer.bias is not None]:
            return self.op("Add", y, self.weight(np.concatenate(biases)))
        return y

    def linears(self, x: str, *layers: Linear) -> list[str]:
        sizes = self.ints([len(layer.weight) for layer in layers])
        return self.ops("Split", self.fused(x, *layers), sizes, axis=-1, outputs=len(layers))

    def _in_blocks(self, x: str, weight: Array) -> str:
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

    def _rotated(self, x: str, weight: Array) -> str:
        """One scale for a whole token lets the fastest integer kernel run."""
        x = self.op("Reshape", x, self.ints([0, 0, -1, len(ROTATION)]))
        x = self.op("Reshape", self.op("MatMul", x, self._rotation), self.ints([0, 0, -1]))
        largest = self.op("ReduceMax", self.op("Abs", x), self.ints([-1]))
        step, zero = self.constant(np.array(1 / 127, "f4")), self.constant(np.array(128, "u1"))
        x = self.op("QuantizeLinear", self.op("Div", x, largest), step, zero)
        values, scales = quantise_rows(rotated(weight))
        operands = self.weight(values.T), step, self.weight(scales), zero
        return self.op(
            "Mul", self.op("MatMulIntegerToFloat", x, *operands, domain=RUNTIME_OPS), largest
        )

    @cached_property
    def _rotation(self) -> str:
        return self.constant(ROTATION)

    def rms_norm(self, x: str, scale: Array, epsilon: float) -> str:
        return self.op("RMSNormalization", x, self.weight(scale), epsilon=epsilon)

    def slice(self, x: str, start: str, end: str, axis: int) -> str:
        return self.op("Slice", x, start, end, self.ints([axis]))

    def length(self, x: str, axis: int) -> str:
        return self.op("Shape", x, start=axis, end=axis + 1)

    def cache_inputs(
        self, layers: int, heads: int, size: int, dtype: int = FLOAT
    ) -> list[list[str]]:
        shape: Shape = ["rows", heads, "past", size]
        return [
            [self.input(f"past.{layer}.{part}", shape, dtype) for part in _CACHE_PARTS]
            for layer in range(layers)
        ]

    def decoder_outputs(self, logits: str, cache: list[list[str]], dtype: int = FLOAT) -> None:
        """The runtime pairs the cache's outputs with its inputs by their order."""
        self.output("logits", logits)
        for layer, pair in enumerate(cache):
            for part, value in zip(_CACHE_PARTS, pair, strict=True):
                self.output(f"present.{layer}.{part}", value, dtype)

    def last_positions(self, x: str) -> str:
        """Scoring the vocabulary is costly, so the caller says how many positions to `keep`."""
        return self.slice(x, self._first_kept, self.length(x, axis=1), axis=1)

    @cached_property
    def _first_kept(self) -> str:
        return self.op("Neg", self.input("keep", [1], INT64))

    def save(self) -> None:
        graph = helper.make_graph(
            self._nodes, self._path.stem, self._inputs, self._outputs, self._initializers
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(RUNTIME_OPS, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=11)
        helper.set_model_props(model, {LINEARS_KEY: PRODUCTS.dump_json(self._products).decode()})
        onnx.save(model, self._path)


def write_probe(folder: Path) -> None:
    """With it, the runtime finds out whether this CPU's fastest integer product overflows."""
    probe = Graph(folder / SATURATION_PROBE, "int8-dynamic")
    probe.output("y", probe.linear(probe.input("x", [16, 64]), np.ones((64, 64), np.float32)))
    probe.save()
