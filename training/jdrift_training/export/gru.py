"""The one-layer GRU: a model that transformers can save and load, and its graph."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import CausalLMOutput

from jdrift.models.manifest import Precision
from jdrift_training.export.graph import INT64, Graph, weights_of

ARCHITECTURE = "jdrift-gru"
_WIDEST_EMBEDDING = 512


class GruConfig(transformers.PreTrainedConfig):
    model_type = ARCHITECTURE

    def __init__(self, vocab_size: int = 1, features: int = 512, dropout: float = 0.0, **more: Any):
        self.vocab_size, self.features, self.dropout = vocab_size, features, dropout
        super().__init__(**more)


class Gru(transformers.PreTrainedModel):
    config_class = GruConfig

    def __init__(self, config: GruConfig) -> None:
        super().__init__(config)
        width = min(config.features, _WIDEST_EMBEDDING)
        self.embedding = torch.nn.Embedding(config.vocab_size, width)
        self.recurrence = torch.nn.GRU(width, config.features, batch_first=True)
        self.head = torch.nn.Linear(config.features, config.vocab_size)
        self.dropout = torch.nn.Dropout(config.dropout)
        self.post_init()  # type: ignore[no-untyped-call]

    def _init_weights(self, module: torch.nn.Module) -> None:
        """Each layer keeps torch's own."""

    def states(self, ids: torch.Tensor, start: torch.Tensor | None = None) -> torch.Tensor:
        """[rows, tokens] and [rows, features] to [rows, tokens, features]."""
        first = None if start is None else start[None]
        with torch.autocast("cuda", enabled=False):  # cuDNN would take fp16, not bf16
            states: torch.Tensor = self.recurrence(self.dropout(self.embedding(ids)), first)[0]
        return states

    def forward(self, input_ids: torch.Tensor, logits_to_keep: int = 0, **_: Any) -> CausalLMOutput:
        kept = self.states(input_ids)[:, -logits_to_keep:]
        return CausalLMOutput(logits=self.head(self.dropout(kept)))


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
