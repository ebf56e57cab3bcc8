"""The graph of the one-layer GRU."""

from pathlib import Path

import numpy as np

from jdrift.convert.configs import GruSettings
from jdrift.convert.graph import INT64, Graph
from jdrift.convert.weights import Array, Weights
from jdrift.models.manifest import Precision


def write_graphs(config: GruSettings, weights: Weights, folder: Path, precision: Precision) -> None:
    """Its cache is its state after each token, so that it rewinds as a transformer does."""
    graph, features = Graph(folder / "decoder.onnx", precision), config.features
    ids = graph.input("ids", [1, "tokens"], INT64)
    past = graph.input("past.0.state", [1, 1, "past", features])

    def last(states: str) -> str:
        return graph.slice(states, graph.ints([-1]), graph.length(states, axis=2), axis=2)

    def gates(name: str, *width: int) -> Array:
        """torch has the reset gate first, and ONNX the update gate."""
        reset, update, new = np.split(weights.tensor(f"recurrence.{name}", 3 * features, *width), 3)
        return np.concatenate([update, reset, new])[None]

    blank = graph.constant(np.zeros((1, 1, 1, features), np.float32))
    start = graph.op(
        "Squeeze", last(graph.op("Concat", blank, last(past), axis=2)), graph.ints([0])
    )
    table = weights.tensor("embedding.weight", config.vocab_size, config.embedding_width)
    x = graph.op("Transpose", graph.embed(ids, table), perm=[1, 0, 2])
    recurrence = (
        graph.weight(gates("weight_ih_l0", config.embedding_width)),
        graph.weight(gates("weight_hh_l0", features)),
        graph.weight(np.concatenate([gates("bias_ih_l0"), gates("bias_hh_l0")], axis=1)),
    )
    x = graph.op("GRU", x, *recurrence, "", start, hidden_size=features, linear_before_reset=1)
    x = graph.op("Reshape", x, graph.ints([1, -1, features]))  # [1, tokens, features]
    head = weights.tensor("head.weight", config.vocab_size, features)
    logits = graph.linear(graph.last_positions(x), head)
    bias = graph.weight(weights.tensor("head.bias", config.vocab_size))
    graph.output("logits", graph.op("Add", logits, bias))
    states = graph.op("Unsqueeze", x, graph.ints([0]))
    graph.output("present.0.state", graph.op("Concat", past, states, axis=2))
    graph.save()
