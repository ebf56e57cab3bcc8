"""A T5's answers to many prompts at once, for the study's tests."""

from collections.abc import Sequence
from typing import Any

import torch

from jdrift.models.prompt import Prompt
from jdrift_training.finetune.learner import sources_of
from jdrift_training.finetune.workers import accelerator

# Dropping finished rows copies the cache, so it waits until this share of them is finished.
_WORTH_DROPPING = 0.25


@torch.inference_mode()
def greedy_answers(model: Any, prompts: Sequence[Prompt], end: int, most: int) -> list[list[int]]:
    """Not `generate`, which keeps every row going until the longest has ended."""
    answers: list[list[int]] = [[] for _ in prompts]
    inputs = sources_of([prompt.encoder_ids for prompt in prompts], model.device)
    ids = torch.tensor([prompt.decoder_ids for prompt in prompts], device=model.device)
    rows = torch.arange(len(prompts), device=model.device)
    going = torch.ones_like(rows, dtype=torch.bool)
    with accelerator().autocast():
        encoded = model.get_encoder()(**inputs).last_hidden_state  # [rows, tokens, width]
        present, cache = inputs["attention_mask"], None
        for _ in range(most):
            output = model(
                encoder_outputs=(encoded,),
                attention_mask=present,
                decoder_input_ids=ids,
                cache=cache,
                use_cache=True,
            )
            cache, ids = output.cache, output.logits[:, -1:].argmax(-1)  # [rows, 1]
            going &= ids[:, 0] != end
            for row, token in zip(rows[going].tolist(), ids[going, 0].tolist(), strict=True):
                answers[row].append(token)
            if not going.any():
                break
            if (~going).float().mean() >= _WORTH_DROPPING:
                cache.batch_select_indices(going.nonzero()[:, 0])
                encoded, present, ids, rows = (one[going] for one in (encoded, present, ids, rows))
                going = going[going]
    return answers
