"""Compares an export with transformers, which runs the checkpoint that it came from."""

from typing import Any

import torch

from jdrift.inference.interface import Model
from jdrift.models.prompt import Prompt
from jdrift.scoring.cases import easy_cases
from jdrift.scoring.checks import query_for

_TOKENS = 8
# Two engines may order logits this close either way.
_TIE = 1e-3


def matches_transformers(exact: Model, reference: Any) -> bool:
    """Whether greedy decoding gives the same tokens, on a few of the easy cases."""
    for case in easy_cases()[::4]:
        prompt = query_for(exact, case).prompt
        for token in greedy_tokens(reference, prompt):
            logits = exact.step(prompt)[-1]
            if not logits[token] >= logits.max() - _TIE:
                return False
            prompt = prompt.followed_by([token])
    return True


def greedy_tokens(model: Any, prompt: Prompt, length: int = _TOKENS) -> list[int]:
    """Not `generate`, which would apply the checkpoint's penalties and stop at its end token."""
    tokens = list(prompt.decoder_ids)
    encoded = (
        model.get_encoder()(torch.tensor([prompt.encoder_ids])) if prompt.encoder_ids else None
    )
    for _ in range(length):
        ids = torch.tensor([tokens])
        if encoded:
            output = model(encoder_outputs=encoded, decoder_input_ids=ids)
        else:
            output = model(ids, logits_to_keep=torch.tensor([-1]))
        tokens.append(int(output.logits[0, -1].argmax()))
    return tokens[-length:]
