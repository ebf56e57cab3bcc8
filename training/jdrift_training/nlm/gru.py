"""The one-layer GRU, as a model that transformers can save and load."""

from typing import Any

import torch
import transformers
from transformers.modeling_outputs import CausalLMOutput

from jdrift.convert.configs import WIDEST_GRU_EMBEDDING
from jdrift.convert.description import GRU_ARCHITECTURE


class GruConfig(transformers.PreTrainedConfig):
    model_type = GRU_ARCHITECTURE

    def __init__(self, vocab_size: int = 1, features: int = 512, dropout: float = 0.0, **more: Any):
        self.vocab_size, self.features, self.dropout = vocab_size, features, dropout
        super().__init__(**more)


class Gru(transformers.PreTrainedModel):
    config_class = GruConfig

    def __init__(self, config: GruConfig) -> None:
        super().__init__(config)
        width = min(config.features, WIDEST_GRU_EMBEDDING)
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

    def forward(
        self, input_ids: torch.Tensor, logits_to_keep: torch.Tensor | None = None, **_: Any
    ) -> CausalLMOutput:
        states = self.states(input_ids)
        kept = states if logits_to_keep is None else states[:, logits_to_keep]
        return CausalLMOutput(logits=self.head(self.dropout(kept)))
