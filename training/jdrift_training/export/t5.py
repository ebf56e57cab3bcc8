"""T5's graphs. The encoder also makes the decoder's cross-attention keys and values."""

from pathlib import Path
from typing import Any

import numpy as np

from jdrift.models.manifest import Precision
from jdrift.models.runtime import SATURATION_PROBE
from jdrift_training.export.graph import INT64, Graph, weights_of

MAX_SOURCE_POSITIONS = 512
MAX_TARGET_POSITIONS = 320


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    _write_encoder(model, Graph(folder / "encoder.onnx", precision))
    _write_decoder(model, Graph(folder / "decoder.onnx", precision))
    if precision == "int8-dynamic":
        probe = Graph(folder / SATURATION_PROBE, precision)
        probe.output("y", probe.linear(probe.input("x", [16, 64]), np.ones((64, 64), np.float32)))
        probe.save()


def _write_encoder(model: Any, graph: Graph) -> None:
    config = model.config
    ids = graph.input("ids", [1, "source"], INT64)
    span = graph.ints([0]), graph.length(ids, axis=1)
    bias = _position_bias(graph, model.encoder, MAX_SOURCE_POSITIONS, *span)

    x = graph.embed(ids, weights_of(model.encoder.embed_tokens))  # [1, source, width]
    for index, block in enumerate(model.encoder.block):
        x, _ = _self_attention(graph, f"encoder.block.{index}", block.layer[0], x, bias, ())
        x = _feed_forward(graph, block.layer[1], x, config)
    x = graph.rms_norm(x, model.encoder.final_layer_norm)

    for index, block in enumerate(model.decoder.block):
        attention = block.layer[1].EncDecAttention
        k, v = graph.linears(x, attention.k, attention.v)
        v = graph.lora(f"decoder.block.{index}.layer.1.EncDecAttention.v", attention.v, x, v)
        graph.output(f"cross.{index}.key", _split_heads(graph, k, config))
        graph.output(f"cross.{index}.value", _split_heads(graph, v, config))
    graph.save()


def _write_decoder(model: Any, graph: Graph) -> None:
    config = model.config
    ids = graph.input("ids", [1, "tokens"], INT64)
    cache = graph.cache_inputs(len(model.decoder.block), config.num_heads, config.d_kv)
    bias = _position_bias(graph, model.decoder, MAX_TARGET_POSITIONS, *graph.positions(ids, cache))

    x = graph.embed(ids, weights_of(model.decoder.embed_tokens))  # [1, tokens, width]
    for index, block in enumerate(model.decoder.block):
        name = f"decoder.block.{index}"
        x, (keys, values) = _self_attention(graph, name, block.layer[0], x, bias, cache[index])
        cache[index] = keys, values
        x = _cross_attention(graph, index, block.layer[1], x, config)
        x = _feed_forward(graph, block.layer[2], x, config)

    x = graph.rms_norm(graph.last_positions(x), model.decoder.final_layer_norm)
    scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
    logits = graph.linear(x, weights_of(model.lm_head) * scale, sensitive=True)
    graph.decoder_outputs(logits, cache)
    graph.save()


def _position_bias(graph: Graph, stack: Any, size: int, start: str, end: str) -> str:
    """[1, heads, tokens, all tokens]. The decoder's also hides the future."""
    table = stack.block[0].layer[0].SelfAttention.compute_bias(size, size).detach().numpy()
    if stack.is_decoder:
        table = table + np.triu(np.full((size, size), -1e30, np.float32), 1)
    starts = graph.op("Concat", start, graph.ints([0]), axis=0)
    ends = graph.op("Concat", end, end, axis=0)
    return graph.op("Slice", graph.weight(table), starts, ends, graph.ints([2, 3]))


def _self_attention(
    graph: Graph, block: str, layer: Any, x: str, bias: str, past: tuple[str, ...]
) -> tuple[str, list[str]]:
    attention, name = layer.SelfAttention, f"{block}.layer.0.SelfAttention"
    h = graph.rms_norm(x, layer.layer_norm)
    q, k, v = graph.linears(h, attention.q, attention.k, attention.v)
    q = graph.lora(f"{name}.q", attention.q, h, q)
    v = graph.lora(f"{name}.v", attention.v, h, v)
    h, *present = graph.ops(
        "Attention",
        *(q, k, v, bias, *past),
        q_num_heads=attention.n_heads,
        kv_num_heads=attention.n_heads,
        scale=1.0,
        outputs=1 + len(past),
    )
    return graph.op("Add", x, *graph.linears(h, attention.o)), present


def _cross_attention(graph: Graph, index: int, layer: Any, x: str, config: Any) -> str:
    attention = layer.EncDecAttention
    h = graph.rms_norm(x, layer.layer_norm)
    [q] = graph.linears(h, attention.q)
    q = graph.lora(f"decoder.block.{index}.layer.1.EncDecAttention.q", attention.q, h, q)
    k, v = (
        graph.input(f"cross.{index}.{part}", [1, config.num_heads, "source", config.d_kv])
        for part in ("key", "value")
    )
    h = graph.op("Attention", _split_heads(graph, q, config), k, v, scale=1.0)
    h = graph.op("Reshape", graph.op("Transpose", h, perm=[0, 2, 1, 3]), graph.ints([0, 0, -1]))
    return graph.op("Add", x, *graph.linears(h, attention.o))


def _feed_forward(graph: Graph, layer: Any, x: str, config: Any) -> str:
    dense = layer.DenseReluDense
    h = graph.rms_norm(x, layer.layer_norm)
    if config.is_gated_act:
        gate, up = graph.linears(h, dense.wi_0, dense.wi_1)
        h = graph.op("Mul", graph.activation(gate, config.dense_act_fn), up)
    else:
        h = graph.activation(graph.linear(h, weights_of(dense.wi)), config.dense_act_fn)
    return graph.op("Add", x, *graph.linears(h, dense.wo))


def _split_heads(graph: Graph, x: str, config: Any) -> str:
    """[1, tokens, width] to [1, heads, tokens, head size]."""
    x = graph.op("Reshape", x, graph.ints([0, 0, config.num_heads, config.d_kv]))
    return graph.op("Transpose", x, perm=[0, 2, 1, 3])
