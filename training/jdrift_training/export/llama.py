"""The graph of a Llama or Qwen2 model."""

from pathlib import Path
from typing import Any

import torch

from jdrift.models.manifest import Precision
from jdrift_training.export.graph import INT64, Graph, weights_of

MAX_POSITIONS = 4096


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    config, stack = model.config, model.model
    heads, kv_heads = config.num_attention_heads, config.num_key_value_heads
    head_size = stack.layers[0].self_attn.head_dim
    graph = Graph(folder / "decoder.onnx", precision)

    ids = graph.input("ids", [1, "tokens"], INT64)
    cache = graph.cache_inputs(len(stack.layers), kv_heads, head_size)
    start, end = graph.positions(ids, cache)
    rotation = [  # cos and sin: [1, tokens, head size / 2]
        graph.slice(graph.weight(table[..., : head_size // 2].numpy()), start, end, axis=1)
        for table in stack.rotary_emb(torch.zeros(1), torch.arange(MAX_POSITIONS)[None])
    ]

    x = graph.embed(ids, weights_of(stack.embed_tokens))  # [1, tokens, width]
    for index, layer in enumerate(stack.layers):
        attention, name = layer.self_attn, f"model.layers.{index}.self_attn"
        h = graph.rms_norm(x, layer.input_layernorm)
        q, k, v = graph.linears(h, attention.q_proj, attention.k_proj, attention.v_proj)
        q = graph.lora(f"{name}.q_proj", attention.q_proj, h, q)
        v = graph.lora(f"{name}.v_proj", attention.v_proj, h, v)
        q = graph.op("RotaryEmbedding", q, *rotation, num_heads=heads)
        k = graph.op("RotaryEmbedding", k, *rotation, num_heads=kv_heads)
        h, keys, values = graph.ops(
            "Attention",
            *(q, k, v, "", *cache[index]),
            q_num_heads=heads,
            kv_num_heads=kv_heads,
            is_causal=1,
            outputs=3,
        )
        cache[index] = keys, values
        x = graph.op("Add", x, *graph.linears(h, attention.o_proj))

        h = graph.rms_norm(x, layer.post_attention_layernorm)
        gate, up = graph.linears(h, layer.mlp.gate_proj, layer.mlp.up_proj)
        h = graph.op("Mul", graph.activation(gate, config.hidden_act), up)
        x = graph.op("Add", x, *graph.linears(h, layer.mlp.down_proj))

    x = graph.rms_norm(graph.last_positions(x), stack.norm)
    graph.decoder_outputs(graph.linear(x, weights_of(model.lm_head)), cache)
    graph.save()
