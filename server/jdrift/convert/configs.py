"""The configurations that the tests compare with transformers. Any other is refused.

Names and defaults are transformers' own.
"""

from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AliasChoices,
    BaseModel,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from jdrift.errors import JdriftError
from jdrift.storage import first_problem

WIDEST_GRU_EMBEDDING = 512


class Config(BaseModel, frozen=True):
    vocab_size: PositiveInt
    quantization_config: None = None


class GruSettings(Config, frozen=True):
    features: PositiveInt

    @property
    def embedding_width(self) -> int:
        return min(self.features, WIDEST_GRU_EMBEDDING)


class T5Config(Config, frozen=True):
    d_model: PositiveInt = 512
    d_kv: PositiveInt = 64
    d_ff: PositiveInt = 2048
    num_layers: PositiveInt = 6
    num_decoder_layers: PositiveInt | None = None
    num_heads: PositiveInt = 8
    relative_attention_num_buckets: int = Field(default=32, ge=4)
    relative_attention_max_distance: PositiveInt = 128
    layer_norm_epsilon: PositiveFloat = 1e-6
    feed_forward_proj: Literal["relu", "gated-gelu"] = "relu"
    scale_decoder_outputs: bool = Field(
        default=True, validation_alias=AliasChoices("scale_decoder_outputs", "tie_word_embeddings")
    )
    dense_act_fn: str | None = None
    is_gated_act: bool | None = None

    @model_validator(mode="after")
    def _activation_agrees(self) -> "T5Config":
        """In transformers, these two overrule `feed_forward_proj`."""
        is_gated = self.feed_forward_proj == "gated-gelu"
        activation = "gelu_new" if is_gated else "relu"
        if self.dense_act_fn not in (None, activation) or self.is_gated_act not in (None, is_gated):
            raise ValueError("dense_act_fn or is_gated_act differs from feed_forward_proj")
        return self

    @property
    def decoder_layers(self) -> int:
        return self.num_decoder_layers or self.num_layers


class Rope(BaseModel, frozen=True):
    rope_type: Literal["default", "linear", "llama3"] = Field(
        default="default", validation_alias=AliasChoices("rope_type", "type")
    )
    rope_theta: PositiveFloat = 10_000
    partial_rotary_factor: float = Field(default=1, ge=1, le=1)
    factor: PositiveFloat = 1
    low_freq_factor: PositiveFloat = 1
    high_freq_factor: PositiveFloat = 4
    original_max_position_embeddings: PositiveInt = 8192

    def frequencies(self, head_size: int) -> NDArray[np.float32]:
        """Radians a position, for each pair of channels: i and i + head size / 2."""
        plain = self.rope_theta ** -(np.arange(0, head_size, 2) / head_size)
        unscaled: Any = self.rope_type == "default"
        if self.rope_type == "llama3":  # only long waves are stretched
            turns = self.original_max_position_embeddings * plain / (2 * np.pi)
            unscaled = np.interp(turns, [self.low_freq_factor, self.high_freq_factor], [0, 1])
        return np.asarray(plain * (unscaled + (1 - unscaled) / self.factor), np.float32)


class DecoderConfig(Config, frozen=True):
    model_type: Literal["llama", "qwen2"]
    hidden_size: PositiveInt = 4096
    intermediate_size: PositiveInt = 11008
    num_hidden_layers: PositiveInt = 32
    num_attention_heads: PositiveInt = 32
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    hidden_act: Literal["silu"] = "silu"
    rms_norm_eps: PositiveFloat = 1e-6
    tie_word_embeddings: bool = False
    attention_bias: bool = False
    mlp_bias: bool = False
    use_sliding_window: Literal[False] = False
    rope_parameters: Rope

    @model_validator(mode="before")
    @classmethod
    def _gather_rope(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Before transformers 5, its settings lay in three places."""
        rope = settings.get("rope_scaling") or settings.get("rope_parameters") or {}
        outer = {k: settings[k] for k in ("rope_theta", "partial_rotary_factor") if settings.get(k)}
        return settings | {"rope_parameters": outer | rope if isinstance(rope, dict) else rope}

    @model_validator(mode="after")
    def _heads_divide(self) -> "DecoderConfig":
        if self.num_attention_heads % self.kv_heads or self.head_size % 2:
            raise ValueError("its attention heads do not divide evenly")
        return self

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads


SomeConfig = TypeVar("SomeConfig", bound=Config)


def read_config(kind: type[SomeConfig], name: str, settings: dict[str, Any]) -> SomeConfig:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        raise JdriftError(
            f"{name} has a configuration that jdrift has not been tested with"
            f" ({first_problem(error)}): choose another model"
        ) from error
