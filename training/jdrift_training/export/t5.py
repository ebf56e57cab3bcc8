"""T5's graphs. The encoder also makes the decoder's cross-attention keys and values."""

from pathlib import Path
from typing import Any

import numpy as np

from jdrift.inference.onnx_model import PADDING
from jdrift.models.manifest import Precision
from jdrift_training.export.graph import INT64, Graph, weights_of

MAX_SOURCE_POSITIONS = 512
MAX_TARGET_POSITIONS = 320


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    _write_encoder(model, Graph(folder / "encoder.onnx", precision))
    _write_decoder(model, Graph(folder / "decoder.onnx", precision))


def _write_encoder(model: Any, graph: Graph) -> None:
    config = model.config
    ids = graph.input("ids", ["rows", "source"], INT64)
    span = graph.ints([0]), graph.length(ids, axis=1)
    bias = _position_bias(graph, model.encoder, MAX_SOURCE_POSITIONS, *span)
    if padding := _padding(graph):
        bias = graph.op("Add", bias, padding)

    x = graph.embed(ids, weights_of(model.encoder.embed_tokens))  # [rows, source, width]
    for index, block in enumerate(model.encoder.block):
        x, _ = _self_attention(graph, f"encoder.block.{index}", block.layer[0], x, bias, [])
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
    ids = graph.input("ids", ["rows", "tokens"], INT64)
    cache = graph.cache_inputs(len(model.decoder.block), config.num_heads, config.d_kv)
    start, tokens = graph.length(cache[0][0], axis=2), graph.length(ids, axis=1)
    end = graph.op("Add", start, tokens)
    bias = _position_bias(graph, model.decoder, MAX_TARGET_POSITIONS, start, end)
    if padding := _padding(graph):
        shape = graph.op("Concat", tokens, graph.length("cross.0.key", axis=2), axis=0)
        padding = graph.op("Expand", padding, shape)

    x = graph.embed(ids, weights_of(model.decoder.embed_tokens))  # [rows, tokens, width]
    for index, block in enumerate(model.decoder.block):
        name = f"decoder.block.{index}"
        x, cache[index] = _self_attention(graph, name, block.layer[0], x, bias, cache[index])
        x = _cross_attention(graph, index, block.layer[1], x, padding, config)
        x = _feed_forward(graph, block.layer[2], x, config)

    x = graph.rms_norm(graph.last_positions(x), model.decoder.final_layer_norm)
    scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
    logits = graph.linear(x, weights_of(model.lm_head) * scale, sensitive=True)
    graph.decoder_outputs(logits, cache)
    graph.save()


def _padding(graph: Graph) -> str:
    """[rows, 1, 1, source]. Nothing in an 8-bit graph, which is never given a batch."""
    if graph.precision not in ("fp32", "fp16"):
        return ""
    padding = graph.optional_input(PADDING, ["padded", "length"], np.zeros((1, 1), np.float32))
    return graph.op("Unsqueeze", padding, graph.ints([1, 2]))


def _position_bias(graph: Graph, stack: Any, size: int, start: str, end: str) -> str:
    """[1, heads, tokens, all tokens]. The decoder's also hides the future."""
    table = stack.block[0].layer[0].SelfAttention.compute_bias(size, size).detach().numpy()
    if stack.is_decoder:
        table = table + np.triu(np.full((size, size), -1e30, np.float32), 1)
    starts = graph.op("Concat", start, graph.ints([0]), axis=0)
    ends = graph.op("Concat", end, end, axis=0)
    return graph.op("Slice", graph.weight(table), starts, ends, graph.ints([2, 3]))


def _self_attention(
    graph: Graph, block: str, layer: Any, x: str, bias: str, past: list[str]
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


def _cross_attention(
    graph: Graph, index: int, layer: Any, x: str, padding: str, config: Any
) -> str:
    attention = layer.EncDecAttention
    h = graph.rms_norm(x, layer.layer_norm)
    [q] = graph.linears(h, attention.q)
    q = graph.lora(f"decoder.block.{index}.layer.1.EncDecAttention.q", attention.q, h, q)
    k, v = (
        graph.input(f"cross.{index}.{part}", ["rows", config.num_heads, "source", config.d_kv])
        for part in ("key", "value")
    )
    h = graph.op("Attention", _split_heads(graph, q, config), k, v, padding, scale=1.0)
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
    return graph.op("Add", x, graph.wide_linear(h, dense.wo))


def _split_heads(graph: Graph, x: str, config: Any) -> str:
    """[rows, tokens, width] to [rows, heads, tokens, head size]."""
    x = graph.op("Reshape", x, graph.ints([0, 0, config.num_heads, config.d_kv]))
    return graph.op("Transpose", x, perm=[0, 2, 1, 3])
