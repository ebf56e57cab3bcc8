"""Loads a checkpoint into torch, without running any code of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from pydantic import BaseModel, Field, ValidationError
from tokenizers import Tokenizer

from jdrift.errors import JdriftError
from jdrift.models.formats.fim import FIM_TOKENS
from jdrift.models.formats.span import SENTINEL
from jdrift.models.manifest import MIN_CONTEXT_TOKENS, TOKENIZER, Family, Manifest, PromptFormatName
from jdrift.progress import Progress
from jdrift.storage import first_problem
from jdrift_training.export import gru
from jdrift_training.export.hub import description_folder, weights_folder
from jdrift_training.export.t5 import MAX_SOURCE_POSITIONS
from jdrift_training.export.tokenizer import load_tokenizer, read_json

STUDY_BASE = "Salesforce/codet5-base"
_ARCHITECTURES: dict[str, tuple[Family, Callable[[], Any]]] = {
    "t5": ("t5", lambda: transformers.T5ForConditionalGeneration),
    "llama": ("decoder", lambda: transformers.LlamaForCausalLM),
    "qwen2": ("decoder", lambda: transformers.Qwen2ForCausalLM),
    gru.ARCHITECTURE: ("gru", lambda: gru.Gru),
}
_DECODER_CONTEXT_TOKENS = 768
_CONTEXT_TOKENS = {"t5": MAX_SOURCE_POSITIONS, "gru": 512}
_PROMPTS_KEY = "jdrift"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class _Prompts(BaseModel):
    """What a model was trained on, in its config.json."""

    prompt_format: PromptFormatName
    context_tokens: int = Field(ge=MIN_CONTEXT_TOKENS)


@dataclass(frozen=True)
class Checkpoint:
    model: Any
    tokenizer: Tokenizer
    family: Family
    prompt_format: PromptFormatName
    context_tokens: int

    def manifest(self, name: str) -> Manifest:
        """All that building a prompt needs."""
        config = self.model.config
        is_t5 = self.family == "t5"
        return Manifest(
            name=name,
            family=self.family,
            architecture=config.model_type,
            prompt_format=self.prompt_format,
            context_tokens=self.context_tokens,
            decoder_start=getattr(config, "decoder_start_token_id", None) if is_t5 else None,
            spaced_output=self.prompt_format == "words",
        )

    def save(self, folder: Path) -> None:
        prompts = _Prompts(prompt_format=self.prompt_format, context_tokens=self.context_tokens)
        setattr(self.model.config, _PROMPTS_KEY, prompts.model_dump())
        self.model.save_pretrained(folder)
        self.tokenizer.save(str(folder / TOKENIZER))


def load_checkpoint(name: str, base: str | None, progress: Progress) -> Checkpoint:
    """`base` lends its config and tokenizer to a bare state dict, as the study published them."""
    state_dict = _bare_state_dict(Path(name))
    if base and not state_dict:
        raise JdriftError(f"{name} is not a bare state dict: leave out --base")
    try:
        folder = description_folder((base or STUDY_BASE) if state_dict else name, progress)
    except JdriftError as error:
        if not state_dict:
            raise
        raise JdriftError(
            f"{name} has no config, so --base must name its model: {error}"
        ) from error
    if not (folder / "config.json").is_file():
        raise JdriftError(f"{base or name} is not a model: it has no config.json")

    settings = read_json(folder / "config.json")
    architecture = str(settings.get("model_type"))
    if architecture not in _ARCHITECTURES:
        raise JdriftError(
            f"{name} has the architecture {architecture}: jdrift runs {', '.join(_ARCHITECTURES)}"
        )
    family, model_class = _ARCHITECTURES[architecture]
    tokenizer = load_tokenizer(folder)
    prompt_format = _prompt_format(name, family, tokenizer, is_study=bool(state_dict))

    weights = state_dict or weights_folder(name, progress)
    progress(f"Reading {name}")
    model = _load_weights(name, model_class(), settings, weights)
    if tokenizer.get_vocab_size() > model.config.vocab_size:
        raise JdriftError(f"the tokenizer of {name} has more tokens than its model")
    longest = (
        min(_DECODER_CONTEXT_TOKENS, model.config.max_position_embeddings * 3 // 4)
        if family == "decoder"
        else _CONTEXT_TOKENS[family]
    )
    if _PROMPTS_KEY not in settings:
        return Checkpoint(model, tokenizer, family, prompt_format, longest)
    try:
        own = _Prompts.model_validate(settings[_PROMPTS_KEY])
    except ValidationError as error:
        raise JdriftError(f"the config of {name} is damaged ({first_problem(error)})") from error
    return Checkpoint(model, tokenizer, family, own.prompt_format, min(longest, own.context_tokens))


def blank_gru(tokenizer: Tokenizer, features: int, dropout: float) -> Checkpoint:
    model = gru.Gru(gru.GruConfig(tokenizer.get_vocab_size(), features, dropout))
    return Checkpoint(model, tokenizer, "gru", "words", _CONTEXT_TOKENS["gru"])


def _bare_state_dict(path: Path) -> Path | None:
    if not path.is_absolute() or (path / "config.json").is_file():
        return None
    return next((file for file in (path, path / "pytorch_model.bin") if file.is_file()), None)


def _prompt_format(
    name: str, family: Family, tokenizer: Tokenizer, is_study: bool
) -> PromptFormatName:
    def knows(*pieces: str) -> bool:
        return all(tokenizer.token_to_id(piece) is not None for piece in pieces)

    if family == "gru":
        return "words"
    if family == "decoder":
        return "fim" if knows(*FIM_TOKENS) else "prefix"
    if not knows(SENTINEL, "</s>"):
        raise JdriftError(f"the tokenizer of {name} lacks {SENTINEL}, which marks the cursor")
    return "study" if is_study else "span"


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
