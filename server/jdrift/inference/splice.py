"""Writes LoRA nodes into a stored graph. Its weights lie in another file, so it is small."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from jdrift.models.products import Product


def with_lora(path: Path, products: Iterable[Product]) -> bytes:
    """y becomes y + x A B. A and B are inputs of any rank, which default to rank zero."""
    model = onnx.load(path, load_external_data=False)
    graph = model.graph
    makers = {name: node for node in graph.node for name in node.output}
    for product in products:
        a, b, base, down, up = (
            f"{product.name}.{part}" for part in ("lora_A", "lora_B", "base", "down", "up")
        )
        makers[product.y].output[0] = base
        for name, shape in {a: (product.inputs, 0), b: (0, product.outputs)}.items():
            graph.initializer.append(numpy_helper.from_array(np.zeros(shape, np.float32), name))
            graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        graph.node.extend(  # ONNX Runtime puts them in order
            [
                helper.make_node("MatMul", [product.x, a], [down]),
                helper.make_node("MatMul", [down, b], [up]),
                helper.make_node("Add", [base, up], [product.y]),
            ]
        )
    return bytes(model.SerializeToString())
