"""The graph of a Llama or Qwen2 model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from jdrift.inference.kv_cache import LENGTH
from jdrift.models.manifest import Precision
from jdrift_training.export.graph import FLOAT, HALF, INT32, INT64, RUNTIME_OPS, Graph, weights_of

MAX_POSITIONS = 4096

Attend = Callable[[list[str], list[str]], list[str]]
"""From q, k and v, and the cache, to the result and the new cache."""


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    config, stack = model.config, model.model
    heads, kv_heads = config.num_attention_heads, config.num_key_value_heads
    head_size = stack.layers[0].self_attn.head_dim
    graph = Graph(folder / "decoder.onnx", precision)
    # The kernel that writes into its cache has no fp32 form on CUDA, and wants heads of 8n.
    in_place = precision != "fp32" and head_size % 8 == 0
    dtype = HALF if in_place and precision == "fp16" else FLOAT

    ids = graph.input("ids", [1, "tokens"], INT64)
    cache = graph.cache_inputs(len(stack.layers), kv_heads, head_size, dtype)
    start = graph.input(LENGTH, [1], INT64) if in_place else graph.length(cache[0][0], axis=2)
    end = graph.op("Add", start, graph.length(ids, axis=1))
    rotation = [  # cos and sin: [1, tokens, head size / 2]
        graph.slice(graph.weight(table[..., : head_size // 2].numpy()), start, end, axis=1)
        for table in stack.rotary_emb(torch.zeros(1), torch.arange(MAX_POSITIONS)[None])
    ]
    attend = (
        _in_place(graph, end, dtype, heads, kv_heads)
        if in_place
        else _copying(graph, heads, kv_heads)
    )

    x = graph.embed(ids, weights_of(stack.embed_tokens))  # [1, tokens, width]
    for index, layer in enumerate(stack.layers):
        attention, name = layer.self_attn, f"model.layers.{index}.self_attn"
        h = graph.rms_norm(x, layer.input_layernorm)
        q, k, v = graph.linears(h, attention.q_proj, attention.k_proj, attention.v_proj)
        q = graph.lora(f"{name}.q_proj", attention.q_proj, h, q)
        v = graph.lora(f"{name}.v_proj", attention.v_proj, h, v)
        q = graph.op("RotaryEmbedding", q, *rotation, num_heads=heads)
        k = graph.op("RotaryEmbedding", k, *rotation, num_heads=kv_heads)
        h, *cache[index] = attend([q, k, v], cache[index])
        if layer is stack.layers[-1]:  # nothing reads the other positions from here on
            x, h = graph.last_positions(x), graph.last_positions(h)
        x = graph.op("Add", x, *graph.linears(h, attention.o_proj))

        h = graph.rms_norm(x, layer.post_attention_layernorm)
        gate, up = graph.linears(h, layer.mlp.gate_proj, layer.mlp.up_proj)
        h = graph.op("Mul", graph.activation(gate, config.hidden_act), up)
        x = graph.op("Add", x, graph.wide_linear(h, layer.mlp.down_proj))

    logits = graph.linear(graph.rms_norm(x, stack.norm), weights_of(model.lm_head))
    graph.decoder_outputs(logits, cache, dtype)
    graph.save()


def _copying(graph: Graph, heads: int, kv_heads: int) -> Attend:
    shape = {"q_num_heads": heads, "kv_num_heads": kv_heads}
    return lambda qkv, past: graph.ops(
        "Attention", *qkv, "", *past, is_causal=1, outputs=3, **shape
    )


def _in_place(graph: Graph, end: str, dtype: int, heads: int, kv_heads: int) -> Attend:
    last = graph.op("Cast", graph.op("Sub", end, graph.ints([1])), to=INT32)
    total = graph.op("Cast", graph.op("Squeeze", end), to=INT32)

    def attend(qkv: list[str], past: list[str]) -> list[str]:
        h, *present = graph.ops(
            "GroupQueryAttention",
            *(graph.op("Cast", one, to=dtype) for one in qkv),
            *(*past, last, total),
            num_heads=heads,
            kv_num_heads=kv_heads,
            domain=RUNTIME_OPS,
            outputs=3,
        )
        return [graph.op("Cast", h, to=FLOAT), *present]

    return attend
