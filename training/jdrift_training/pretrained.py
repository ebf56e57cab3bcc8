"""Loads a checkpoint into torch, without running any code of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from jdrift.convert.description import (
    CONTEXT_TOKENS,
    GRU_ARCHITECTURE,
    PROMPTS_KEY,
    CheckpointDescription,
    Prompts,
    describe,
)
from jdrift.errors import JdriftError
from jdrift.models.manifest import TOKENIZER, Family, Manifest, PromptFormatName
from jdrift.progress import Progress
from jdrift_training.nlm.gru import Gru, GruConfig

_CLASSES: dict[str, Callable[[], Any]] = {
    "t5": lambda: transformers.T5ForConditionalGeneration,
    "llama": lambda: transformers.LlamaForCausalLM,
    "qwen2": lambda: transformers.Qwen2ForCausalLM,
    GRU_ARCHITECTURE: lambda: Gru,
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Checkpoint:
    model: Any
    tokenizer: Tokenizer
    family: Family
    prompt_format: PromptFormatName
    context_tokens: int

    def manifest(self, name: str) -> Manifest:
        """All that building a prompt needs."""
        settings = self.model.config.to_dict()
        return CheckpointDescription(
            name, settings, self.tokenizer, self.family, self.prompt_format, self.context_tokens
        ).manifest()

    def save(self, folder: Path) -> None:
        prompts = Prompts(prompt_format=self.prompt_format, context_tokens=self.context_tokens)
        setattr(self.model.config, PROMPTS_KEY, prompts.model_dump())
        self.model.save_pretrained(folder)
        self.tokenizer.save(str(folder / TOKENIZER))


def load_checkpoint(name: str, base: str | None, progress: Progress) -> Checkpoint:
    """`base` lends its config and tokenizer to a bare state dict, as the study published them."""
    found = describe(name, base, progress)
    weights = found.weights(progress)
    progress(f"Reading {name}")
    model = _load_weights(name, _CLASSES[found.settings["model_type"]](), found.settings, weights)
    return Checkpoint(
        model, found.tokenizer, found.family, found.prompt_format, found.context_tokens
    )


def blank_gru(tokenizer: Tokenizer, features: int, dropout: float) -> Checkpoint:
    model = Gru(GruConfig(tokenizer.get_vocab_size(), features, dropout))
    return Checkpoint(model, tokenizer, "gru", "words", CONTEXT_TOKENS["gru"])


def _load_weights(name: str, model_class: Any, settings: dict[str, Any], weights: Path) -> Any:
    try:
        bare = torch.load(weights, "cpu", weights_only=True) if weights.is_file() else None
        model, report = model_class.from_pretrained(
            None if bare else weights,
            state_dict=bare,
            config=model_class.config_class(**settings),
            dtype=torch.float32,
            weights_only=True,
            output_loading_info=True,
        )
    except Exception as error:  # pickle, safetensors and transformers each have their own
        raise JdriftError(
            f"the weights of {name} are damaged, hold more than tensors, or do not fit its config"
            f" ({type(error).__name__}): get them again"
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise JdriftError(f"the weights of {name} lack {missing[0]}: they belong to another model")
    return model.eval().requires_grad_(False)
