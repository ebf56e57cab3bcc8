"""A training as plain data, which can be sent to other machines, and the record that it leaves."""

import hashlib
import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from jdrift.models.acquire import origin_stamp
from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices
from jdrift.storage import Record, digest
from jdrift_training.finetune.examples import TokenizedExample


class Recipe(BaseModel, frozen=True):
    learning_rate: float
    batch_size: int
    """Over all processes."""
    epochs: int = 1
    most_steps: int | None = None
    minutes: float | None = None
    """Whichever of these three runs out first ends the training, and paces the learning rate."""
    evaluations: int = 1
    dropout: bool = False
    rank: int | None = None
    """Of a LoRA. Without one, every weight is trained."""
    seed: int = 0

    def steps(self, examples: int) -> int:
        whole = math.ceil(self.epochs * examples / self.batch_size)
        return min(whole, self.most_steps or whole)


class AdapterRecipe(Recipe, frozen=True):
    """A LoRA on every linear layer of the top blocks, where the study's is on all q and v."""

    share_of_blocks: float
    share_distilled: float = 0.0
    """How much of an ordinary token's target is the base model's own prediction.

    An example with KV chunks is never distilled, since the base model is poor at reading those.
    """
    strength: float = 1.0
    """What the trained change is multiplied by."""


@dataclass(frozen=True)
class Start:
    model: str
    base: str | None = None
    """Lends its config and tokenizer to a bare state dict."""
    from_scratch: bool = False
    study_tokens: int | None = None
    """Teach a T5 the study's prompts, of this length. Otherwise it keeps its own."""
    beneath: Adapter | None = None
    """An adapter that is there already, and stays as it is."""
    matrices: Matrices = field(default_factory=dict, repr=False, compare=False)
    """That adapter's."""


@dataclass(frozen=True)
class WarmStart(Start):
    """The LoRA begins as the adapter `beneath`, of the same shape, and takes its place."""


@dataclass(frozen=True, kw_only=True)
class BlankStart(Start):
    """A new GRU."""

    tokenizer: str
    """As JSON."""
    features: int
    dropout: float


@dataclass(frozen=True)
class TrainingJob:
    start: Start
    recipe: Recipe
    examples: Sequence[TokenizedExample] = field(repr=False)
    evaluation: Sequence[TokenizedExample] = field(default=(), repr=False)
    """They choose the checkpoint. Without any, the last one is kept."""
    is_private: bool = True
    """Unless all of its code is from a manifest of ours."""

    def fingerprint(self) -> str:
        content = hashlib.sha256()
        for one in (*self.examples, *self.evaluation):
            content.update((one.encoder_ids + one.decoder_ids + one.answer).tobytes())
            content.update(array("f", one.weights).tobytes() + array("i", one.chunks).tobytes())
        return digest(self.start, origin_stamp(self.start.model), self.recipe, content.hexdigest())


class Evaluation(BaseModel, frozen=True):
    step: int
    exact_match: float
    loss: float

    @property
    def merit(self) -> tuple[float, float]:
        return self.exact_match, -self.loss


class Training(Record):
    """Holds no source text."""

    model: str
    from_scratch: bool
    recipe: AdapterRecipe | Recipe
    fingerprint: str
    private: bool
    examples: int
    steps: int
    seconds: float
    device: str
    evaluations: list[Evaluation]

    @property
    def best(self) -> Evaluation | None:
        return max(self.evaluations, key=lambda one: one.merit, default=None)
