"""The graph of a Llama or Qwen2 model. Each row of a batch has a length of its own."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from jdrift.convert.configs import DecoderConfig
from jdrift.convert.graph import FLOAT, HALF, INT32, INT64, RUNTIME_OPS, Graph
from jdrift.convert.weights import Array, Linear, Weights
from jdrift.inference.kv_cache import LENGTH
from jdrift.models.manifest import Precision

MAX_POSITIONS = 4096

Attend = Callable[[str, list[str]], list[str]]
"""From q, k and v side by side, and the cache, to the result and the new cache."""


def write_graphs(
    config: DecoderConfig, weights: Weights, folder: Path, precision: Precision
) -> None:
    graph, width = Graph(folder / "decoder.onnx", precision), config.hidden_size
    # The kernel that writes into its cache has no fp32 form on CUDA, and wants heads of 16n.
    in_place = precision != "fp32" and config.head_size % 16 == 0
    dtype = HALF if in_place and precision == "fp16" else FLOAT

    def norm(x: str, name: str) -> str:
        return graph.rms_norm(x, weights.tensor(f"{name}.weight", width), config.rms_norm_eps)

    def table(name: str, tied_to: str) -> Array:
        found = weights.first_of(name, tied_to) if config.tie_word_embeddings else name
        return weights.tensor(found, config.vocab_size, width)

    ids = graph.input("ids", ["rows", "tokens"], INT64)
    cache = graph.cache_inputs(config.num_hidden_layers, config.kv_heads, config.head_size, dtype)
    tokens = graph.length(ids, axis=1)
    attend = (
        _in_place(graph, config, tokens, dtype)
        if in_place
        else _copying(graph, config, tokens, graph.length(cache[0][0], axis=2))
    )

    ends = "model.embed_tokens.weight", "lm_head.weight"
    x = graph.embed(ids, table(*ends))  # [rows, tokens, width]
    for index in range(config.num_hidden_layers):
        block = f"model.layers.{index}"
        q, k, v, o, gate, up, down = _linears(config, weights, block)
        qkv = graph.fused(norm(x, f"{block}.input_layernorm"), q, k, v)
        h, *cache[index] = attend(qkv, cache[index])
        if index == config.num_hidden_layers - 1:  # nothing reads the other positions from here on
            x, h = graph.last_positions(x), graph.last_positions(h)
        x = graph.op("Add", x, graph.fused(h, o))

        gates, h = graph.linears(norm(x, f"{block}.post_attention_layernorm"), gate, up)
        h = graph.op("Mul", graph.op("Mul", gates, graph.op("Sigmoid", gates)), h)
        x = graph.op("Add", x, graph.fused(h, down, wide=True))

    logits = graph.linear(norm(x, "model.norm"), table(*reversed(ends)))
    graph.decoder_outputs(logits, cache, dtype)
    graph.save()


def _linears(config: DecoderConfig, weights: Weights, block: str) -> list[Linear]:
    width, inner = config.hidden_size, config.intermediate_size
    queries, keys = (n * config.head_size for n in (config.num_attention_heads, config.kv_heads))
    is_qwen = config.model_type == "qwen2"
    qkv_bias = is_qwen or config.attention_bias
    o_bias, mlp_bias = (bias and not is_qwen for bias in (config.attention_bias, config.mlp_bias))
    return [
        weights.linear(f"{block}.self_attn.q_proj", queries, width, qkv_bias),
        weights.linear(f"{block}.self_attn.k_proj", keys, width, qkv_bias),
        weights.linear(f"{block}.self_attn.v_proj", keys, width, qkv_bias),
        weights.linear(f"{block}.self_attn.o_proj", width, queries, o_bias),
        weights.linear(f"{block}.mlp.gate_proj", inner, width, mlp_bias),
        weights.linear(f"{block}.mlp.up_proj", inner, width, mlp_bias),
        weights.linear(f"{block}.mlp.down_proj", width, inner, mlp_bias),
    ]


def _rotary_tables(graph: Graph, config: DecoderConfig, dtype: int = FLOAT) -> list[str]:
    """cos and sin: [positions, head size / 2]."""
    frequencies = config.rope_parameters.frequencies(config.head_size)
    angles = np.outer(np.arange(MAX_POSITIONS, dtype=np.float32), frequencies)
    element = np.float16 if dtype == HALF else np.float32
    return [graph.weight(wave(angles).astype(element)) for wave in (np.cos, np.sin)]


def _in_place(graph: Graph, config: DecoderConfig, tokens: str, dtype: int) -> Attend:
    ends = graph.op("Add", graph.input(LENGTH, ["rows"], INT64), tokens)
    last = graph.op("Cast", graph.op("Sub", ends, graph.ints([1])), to=INT32)
    total = graph.op("Cast", graph.op("ReduceMax", ends, keepdims=0), to=INT32)
    tables = _rotary_tables(graph, config, dtype)

    def attend(qkv: str, past: list[str]) -> list[str]:
        h, *present = graph.ops(
            "GroupQueryAttention",
            *(graph.op("Cast", qkv, to=dtype), "", "", *past, last, total, *tables),
            num_heads=config.num_attention_heads,
            kv_num_heads=config.kv_heads,
            do_rotary=1,
            domain=RUNTIME_OPS,
            outputs=3,
        )
        return [graph.op("Cast", h, to=FLOAT), *present]

    return attend


def _copying(graph: Graph, config: DecoderConfig, tokens: str, slots: str) -> Attend:
    """New keys go after all the cache's slots. A row's `length` hides its empty ones."""
    heads, kv_heads = config.num_attention_heads, config.kv_heads

    def counting_to(end: str) -> str:
        return graph.op("Range", graph.ints(0), graph.op("Squeeze", end), graph.ints(1))

    length = graph.optional_input(LENGTH, ["lengths"], np.array([MAX_POSITIONS], np.int64))
    length = graph.op("Unsqueeze", graph.op("Min", length, slots), graph.ints([1]))  # [rows, 1]
    positions = graph.op("Add", length, counting_to(tokens))
    slot = counting_to(graph.op("Add", slots, tokens))
    seen = graph.op("Or", graph.op("Less", slot, length), graph.op("GreaterOrEqual", slot, slots))
    seen = graph.op("Unsqueeze", seen, graph.ints([1, 2]))
    mask = graph.op("Expand", seen, graph.op("Concat", tokens, graph.ints([1]), axis=0))
    rotation = *_rotary_tables(graph, config), positions
    sizes = graph.ints([n * config.head_size for n in (heads, kv_heads, kv_heads)])

    def attend(qkv: str, past: list[str]) -> list[str]:
        q, k, v = graph.ops("Split", qkv, sizes, axis=-1, outputs=3)
        q = graph.op("RotaryEmbedding", q, *rotation, num_heads=heads)
        k = graph.op("RotaryEmbedding", k, *rotation, num_heads=kv_heads)
        shape = {"q_num_heads": heads, "kv_num_heads": kv_heads}
        return graph.ops("Attention", q, k, v, mask, *past, is_causal=1, outputs=3, **shape)

    return attend
