"""The one-layer GRU: a model that transformers can save and load, and its graph."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from jdrift.models.manifest import Precision
from jdrift_training.export.graph import INT64, Graph, weights_of


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    """Its cache is its state after each token, so that it rewinds as a transformer does."""
    graph, layer = Graph(folder / "decoder.onnx", precision), model.recurrence
    ids = graph.input("ids", [1, "tokens"], INT64)
    past = graph.input("past.0.state", [1, 1, "past", layer.hidden_size])

    def last(states: str) -> str:
        return graph.slice(states, graph.ints([-1]), graph.length(states, axis=2), axis=2)

    def gates(*parts: torch.Tensor) -> str:
        """torch has the reset gate first, and ONNX the update gate."""
        ordered = torch.cat([part.chunk(3)[gate] for part in parts for gate in (1, 0, 2)])
        return graph.weight(ordered.detach().numpy()[None])

    blank = graph.constant(np.zeros((1, 1, 1, layer.hidden_size), np.float32))
    start = graph.op(
        "Squeeze", last(graph.op("Concat", blank, last(past), axis=2)), graph.ints([0])
    )
    x = graph.op("Transpose", graph.embed(ids, weights_of(model.embedding)), perm=[1, 0, 2])
    weights = (
        gates(layer.weight_ih_l0),
        gates(layer.weight_hh_l0),
        gates(layer.bias_ih_l0, layer.bias_hh_l0),
    )
    x = graph.op(
        "GRU", x, *weights, "", start, hidden_size=layer.hidden_size, linear_before_reset=1
    )
    x = graph.op("Reshape", x, graph.ints([1, -1, layer.hidden_size]))  # [1, tokens, features]
    graph.output("logits", graph.linears(graph.last_positions(x), model.head)[0])
    states = graph.op("Unsqueeze", x, graph.ints([0]))
    graph.output("present.0.state", graph.op("Concat", past, states, axis=2))
    graph.save()
