"""T5's graphs. The encoder also makes the decoder's cross-attention keys and values."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jdrift.convert.configs import T5Config
from jdrift.convert.description import CONTEXT_TOKENS
from jdrift.convert.graph import INT64, Graph
from jdrift.convert.weights import Array, Linear, Weights
from jdrift.inference.shared_weights import PADDING
from jdrift.models.manifest import Precision

_POSITIONS = {"encoder": CONTEXT_TOKENS["t5"], "decoder": 320}


def write_graphs(config: T5Config, weights: Weights, folder: Path, precision: Precision) -> None:
    _Writer(config, weights, Graph(folder / "encoder.onnx", precision)).encoder()
    _Writer(config, weights, Graph(folder / "decoder.onnx", precision)).decoder()


@dataclass(frozen=True)
class _Writer:
    config: T5Config
    weights: Weights
    graph: Graph

    def encoder(self) -> None:
        graph = self.graph
        ids = graph.input("ids", ["rows", "source"], INT64)
        bias = self._position_bias("encoder", graph.ints([0]), graph.length(ids, axis=1))
        if padding := self._padding():
            bias = graph.op("Add", bias, padding)

        x = graph.embed(ids, self._table("encoder.embed_tokens"))  # [rows, source, width]
        for index in range(self.config.num_layers):
            x, _ = self._self_attention(f"encoder.block.{index}.layer.0", x, bias, [])
            x = self._feed_forward(f"encoder.block.{index}.layer.1", x)
        x = self._norm(x, "encoder.final_layer_norm")

        for index in range(self.config.decoder_layers):
            name = f"decoder.block.{index}.layer.1.EncDecAttention"
            k, v = graph.linears(x, *self._projections(name, "kv"))
            graph.output(f"cross.{index}.key", self._split_heads(k))
            graph.output(f"cross.{index}.value", self._split_heads(v))
        graph.save()

    def decoder(self) -> None:
        graph, config = self.graph, self.config
        ids = graph.input("ids", ["rows", "tokens"], INT64)
        cache = graph.cache_inputs(config.decoder_layers, config.num_heads, config.d_kv)
        start, tokens = graph.length(cache[0][0], axis=2), graph.length(ids, axis=1)
        bias = self._position_bias("decoder", start, graph.op("Add", start, tokens))
        if padding := self._padding():
            shape = graph.op("Concat", tokens, graph.length("cross.0.key", axis=2), axis=0)
            padding = graph.op("Expand", padding, shape)

        x = graph.embed(ids, self._table("decoder.embed_tokens"))  # [rows, tokens, width]
        for index in range(config.decoder_layers):
            layer = f"decoder.block.{index}.layer"
            x, cache[index] = self._self_attention(f"{layer}.0", x, bias, cache[index])
            x = self._cross_attention(f"{layer}.1", index, x, padding)
            x = self._feed_forward(f"{layer}.2", x)

        x = self._norm(graph.last_positions(x), "decoder.final_layer_norm")
        scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
        logits = graph.linear(x, self._table("lm_head") * np.float32(scale), sensitive=True)
        graph.decoder_outputs(logits, cache)
        graph.save()

    def _table(self, module: str) -> Array:
        name = self.weights.first_of(f"{module}.weight", "shared.weight")
        return self.weights.tensor(name, self.config.vocab_size, self.config.d_model)

    def _norm(self, x: str, module: str) -> str:
        scale = self.weights.tensor(f"{module}.weight", self.config.d_model)
        return self.graph.rms_norm(x, scale, self.config.layer_norm_epsilon)

    def _projections(self, attention: str, letters: str) -> list[Linear]:
        inward = self.config.num_heads * self.config.d_kv, self.config.d_model
        shapes = dict.fromkeys("qkv", inward) | {"o": inward[::-1]}
        return [self.weights.linear(f"{attention}.{one}", *shapes[one]) for one in letters]

    def _padding(self) -> str:
        """[rows, 1, 1, source]. Nothing in an 8-bit graph, which is never given a batch."""
        graph = self.graph
        if graph.precision not in ("fp32", "fp16"):
            return ""
        padding = graph.optional_input(PADDING, ["padded", "length"], np.zeros((1, 1), np.float32))
        return graph.op("Unsqueeze", padding, graph.ints([1, 2]))

    def _position_bias(self, stack: str, start: str, end: str) -> str:
        """[1, heads, tokens, all tokens]. The decoder's also hides the future."""
        graph, config, size = self.graph, self.config, _POSITIONS[stack]
        biases = self.weights.tensor(
            f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight",
            config.relative_attention_num_buckets,
            config.num_heads,
        )
        ahead = np.arange(size) - np.arange(size)[:, None]  # of the key, from the query
        table = biases.T[None, :, _buckets(config, ahead, both_ways=stack == "encoder")]
        if stack == "decoder":
            table = table + np.triu(np.full((size, size), -1e30, np.float32), 1)
        starts = graph.op("Concat", start, graph.ints([0]), axis=0)
        ends = graph.op("Concat", end, end, axis=0)
        return graph.op("Slice", graph.weight(table), starts, ends, graph.ints([2, 3]))

    def _self_attention(
        self, layer: str, x: str, bias: str, past: list[str]
    ) -> tuple[str, list[str]]:
        graph, heads = self.graph, self.config.num_heads
        *qkv, o = self._projections(f"{layer}.SelfAttention", "qkvo")
        h, *present = graph.ops(
            "Attention",
            *(*graph.linears(self._norm(x, f"{layer}.layer_norm"), *qkv), bias, *past),
            q_num_heads=heads,
            kv_num_heads=heads,
            scale=1.0,
            outputs=1 + len(past),
        )
        return graph.op("Add", x, graph.fused(h, o)), present

    def _cross_attention(self, layer: str, index: int, x: str, padding: str) -> str:
        graph, config = self.graph, self.config
        q, o = self._projections(f"{layer}.EncDecAttention", "qo")
        h = self._split_heads(graph.fused(self._norm(x, f"{layer}.layer_norm"), q))
        k, v = (
            graph.input(f"cross.{index}.{part}", ["rows", config.num_heads, "source", config.d_kv])
            for part in ("key", "value")
        )
        h = graph.op("Attention", h, k, v, padding, scale=1.0)
        h = graph.op("Reshape", graph.op("Transpose", h, perm=[0, 2, 1, 3]), graph.ints([0, 0, -1]))
        return graph.op("Add", x, graph.fused(h, o))

    def _feed_forward(self, layer: str, x: str) -> str:
        graph, config, name = self.graph, self.config, f"{layer}.DenseReluDense"
        h, shape = self._norm(x, f"{layer}.layer_norm"), (config.d_ff, config.d_model)
        if config.feed_forward_proj == "relu":
            h = graph.op("Relu", graph.fused(h, self.weights.linear(f"{name}.wi", *shape)))
        else:
            both = (self.weights.linear(f"{name}.wi_{half}", *shape) for half in (0, 1))
            gate, up = graph.linears(h, *both)
            h = graph.op("Mul", graph.op("Gelu", gate, approximate="tanh"), up)
        down = self.weights.linear(f"{name}.wo", *shape[::-1])
        return graph.op("Add", x, graph.fused(h, down, wide=True))

    def _split_heads(self, x: str) -> str:
        """[rows, tokens, width] to [rows, heads, tokens, head size]."""
        graph, config = self.graph, self.config
        x = graph.op("Reshape", x, graph.ints([0, 0, config.num_heads, config.d_kv]))
        return graph.op("Transpose", x, perm=[0, 2, 1, 3])


def _buckets(config: T5Config, ahead: NDArray[np.int64], both_ways: bool) -> NDArray[np.int64]:
    """Near distances have a bucket each, and far ones share theirs, on a log scale."""
    count = config.relative_attention_num_buckets // (2 if both_ways else 1)
    distance, exact = np.abs(ahead) if both_ways else np.maximum(-ahead, 0), count // 2
    # The nudge keeps a distance that lies on an edge, such as 64, from rounding to below it.
    share = np.log(np.maximum(distance, 1) / exact) / np.log(
        config.relative_attention_max_distance / exact
    )
    far = np.minimum(exact + (share * (count - exact) + 1e-9).astype(np.int64), count - 1)
    buckets = np.where(distance < exact, distance, far)
    return np.where(both_ways & (ahead > 0), buckets + count, buckets)
