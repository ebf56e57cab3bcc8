"""Runs a decoder on a prompt in KV chunks, and gives the logits that `Session` serves.

tokens     sink a a a | sink b b | x x x
positions     0 1 2 3 |    3 4 5 | 6 7 8

Serving prefills each chunk right after the attention sink, and then rotates its keys into place.
So here each chunk has a copy of the sink just before it, and attends only to that and to itself.
The last lines, x, attend to the first sink, to every chunk and to themselves.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import torch
from transformers import AttentionInterface

_IMPLEMENTATION = "jdrift_chunks"


def chunked_logits(
    model: Any, sink: int, ids: Sequence[int], chunks: Sequence[int], count: int
) -> torch.Tensor:
    """[1, the last `count` tokens, vocabulary]. `ids` begins with chunks of these lengths."""
    starts = list(accumulate(chunks, initial=0))
    tokens: list[int] = []
    positions: list[int] = []
    for start, end in pairwise(starts):
        tokens += [sink, *ids[start:end]]
        positions += range(start, end + 1)
    tokens += ids[starts[-1] :]
    positions += range(starts[-1] + 1, len(ids) + 1)
    sizes = [*(1 + length for length in chunks), len(ids) - starts[-1]]

    usual = model.config._attn_implementation
    model.set_attn_implementation(_IMPLEMENTATION)
    try:
        output = model(
            input_ids=torch.tensor([tokens], device=model.device),
            position_ids=torch.tensor([positions], device=model.device),
            logits_to_keep=torch.arange(len(tokens) - count, len(tokens), device=model.device),
            use_cache=False,
            block_masks=[mask.to(model.device, model.dtype) for mask in _masks(sizes)],
        )
    finally:
        model.set_attn_implementation(usual)
    return torch.as_tensor(output.logits)


def _masks(sizes: list[int]) -> list[torch.Tensor]:
    """What is added to the scores: [size, size] for a chunk, and [size, all] for the last lines."""
    *chunks, last = sizes
    masks = [torch.full((size, size), -torch.inf).triu(1) for size in chunks]
    masks.append(torch.full((last, sum(sizes)), -torch.inf).triu(sum(chunks) + 1))
    masks[-1][:, list(accumulate(chunks[:-1]))] = -torch.inf  # These are the copies of the sink.
    return masks


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    block_masks: list[torch.Tensor],
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """Attends block by block. One mask over the whole prompt would double a step's time."""
    key, value = (one.repeat_interleave(module.num_key_value_groups, 1) for one in (key, value))
    sizes = [len(mask) for mask in block_masks]
    queries = torch.split(query * scaling, sizes, 2)  # [1, heads, tokens, head size]
    keys, values = ([*torch.split(one, sizes, 2)[:-1], one] for one in (key, value))
    blocks = [
        (q @ k.mT + mask).softmax(-1).to(v.dtype) @ v
        for q, k, v, mask in zip(queries, keys, values, block_masks, strict=True)
    ]
    return torch.cat(blocks, 2).transpose(1, 2), None


AttentionInterface.register(_IMPLEMENTATION, _attend)
