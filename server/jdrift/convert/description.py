"""What a checkpoint is, from its config and tokenizer alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from tokenizers import Tokenizer

from jdrift.convert.hub import description_folder, weight_sizes, weights_folder
from jdrift.convert.tokenizer import load_tokenizer, read_json
from jdrift.errors import JdriftError
from jdrift.models.footprint import Footprint
from jdrift.models.formats.fim import FIM_TOKENS
from jdrift.models.formats.span import SENTINEL
from jdrift.models.manifest import MIN_CONTEXT_TOKENS, Family, Manifest, PromptFormatName
from jdrift.progress import Progress
from jdrift.storage import first_problem

STUDY_BASE = "Salesforce/codet5-base"
GRU_ARCHITECTURE = "jdrift-gru"
PROMPTS_KEY = "jdrift"
CONTEXT_TOKENS: dict[Family, int] = {"t5": 512, "decoder": 768, "gru": 512}
_FAMILIES: dict[str, Family] = {
    "t5": "t5",
    "llama": "decoder",
    "qwen2": "decoder",
    GRU_ARCHITECTURE: "gru",
}


class Prompts(BaseModel):
    """What a model was trained on, in its config.json."""

    prompt_format: PromptFormatName
    context_tokens: int = Field(ge=MIN_CONTEXT_TOKENS)


class _Settings(BaseModel):
    """What prompts depend on in a config.json."""

    vocab_size: int
    max_position_embeddings: int = 2048
    jdrift: Prompts | None = None


@dataclass(frozen=True)
class CheckpointDescription:
    name: str
    settings: dict[str, Any]
    """Its config.json."""
    tokenizer: Tokenizer
    family: Family
    prompt_format: PromptFormatName
    context_tokens: int
    state_dict: Path | None = None
    """Its weights, if they came with no config."""

    def weights(self, progress: Progress) -> Path:
        """A folder, which is downloaded if need be, or the bare state dict."""
        return self.state_dict or weights_folder(self.name, progress)

    def footprint(self) -> Footprint:
        """It asks the hub for the weights' sizes, and downloads none of them."""
        if self.state_dict:
            whole, missing = self.state_dict.stat().st_size, 0
        else:
            whole, missing = weight_sizes(self.name)
        dtype = self.settings.get("dtype") or self.settings.get("torch_dtype")
        is_half = not self.state_dict and dtype in ("float16", "bfloat16")
        return Footprint(download=missing, parameters=whole / (2 if is_half else 4))

    def manifest(self) -> Manifest:
        """All that building a prompt needs."""
        is_t5 = self.family == "t5"
        return Manifest(
            name=self.name,
            family=self.family,
            architecture=self.settings["model_type"],
            prompt_format=self.prompt_format,
            context_tokens=self.context_tokens,
            decoder_start=self.settings.get("decoder_start_token_id") if is_t5 else None,
            spaced_output=self.prompt_format == "words",
        )


def describe(name: str, base: str | None, progress: Progress) -> CheckpointDescription:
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
    if architecture not in _FAMILIES:
        raise JdriftError(
            f"{name} has the architecture {architecture}: jdrift runs {', '.join(_FAMILIES)}"
        )
    family, tokenizer = _FAMILIES[architecture], load_tokenizer(folder)
    prompt_format = _prompt_format(name, family, tokenizer, is_study=bool(state_dict))
    try:
        known = _Settings.model_validate(settings)
    except ValidationError as error:
        raise JdriftError(f"the config of {name} is damaged ({first_problem(error)})") from error
    if tokenizer.get_vocab_size() > known.vocab_size:
        raise JdriftError(f"the tokenizer of {name} has more tokens than its model")
    longest = CONTEXT_TOKENS[family]
    if family == "decoder":
        longest = min(longest, known.max_position_embeddings * 3 // 4)
    if own := known.jdrift:
        prompt_format, longest = own.prompt_format, min(longest, own.context_tokens)
    return CheckpointDescription(
        name, settings, tokenizer, family, prompt_format, longest, state_dict
    )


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
