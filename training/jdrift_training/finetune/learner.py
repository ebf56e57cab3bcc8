"""A model that is ready to be trained, and its loss."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import peft
import torch
from tokenizers import Tokenizer
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from jdrift.models.formats import format_of
from jdrift.models.manifest import Family
from jdrift.models.vocabulary import Vocabulary
from jdrift.progress import Progress
from jdrift_training.finetune.chunk_attention import chunked_logits
from jdrift_training.finetune.examples import ExampleWriter, TokenizedExample
from jdrift_training.finetune.java_characters import with_java_characters
from jdrift_training.finetune.job import AdapterRecipe, BlankStart, Recipe, Start, WarmStart
from jdrift_training.finetune.workers import accelerator
from jdrift_training.pretrained import Checkpoint, blank_gru, load_checkpoint

_ADAPTED: dict[Family, list[str]] = {"t5": ["q", "v"], "decoder": ["q_proj", "v_proj"]}
# What one pass may hold, to stay within a few gigabytes.
_TOKENS_AT_ONCE: dict[Family, int] = {"t5": 4096, "decoder": 1024, "gru": 6500}
_SCORES_AT_ONCE = 100_000_000
_TIMES_MORE_ON_A_GPU = 2
_IGNORED = -100
_LORA_SCALE = 2


def load_start(start: Start, progress: Progress, seed: int = 0) -> Checkpoint:
    if isinstance(start, BlankStart):
        torch.manual_seed(seed)
        return blank_gru(Tokenizer.from_str(start.tokenizer), start.features, start.dropout)
    checkpoint = load_checkpoint(start.model, start.base, progress)
    torch.manual_seed(seed)
    if start.from_scratch:
        checkpoint = replace(checkpoint, model=type(checkpoint.model)(checkpoint.model.config))
    if start.study_tokens and checkpoint.family == "t5":
        tokens = min(start.study_tokens, checkpoint.context_tokens)
        checkpoint = replace(checkpoint, prompt_format="study", context_tokens=tokens)
        checkpoint = with_java_characters(checkpoint)
    matrices = {} if isinstance(start, WarmStart) else start.matrices
    for module in {name.rpartition(".")[0] for name in matrices}:
        change = matrices[f"{module}.lora_A"] @ matrices[f"{module}.lora_B"]
        checkpoint.model.get_submodule(module).weight.data += torch.from_numpy(change.T)
    return checkpoint


def example_writer(checkpoint: Checkpoint) -> ExampleWriter:
    return ExampleWriter(format_of(checkpoint.manifest(""), Vocabulary(checkpoint.tokenizer)))


def padded(rows: Sequence[Sequence[int]], device: Any, filler: int = 0) -> torch.Tensor:
    tensors = [torch.tensor(list(row), dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=filler).to(device)


def sources_of(rows: Sequence[Sequence[int]], device: Any) -> dict[str, torch.Tensor]:
    present = [[1] * len(row) for row in rows]
    return {"input_ids": padded(rows, device), "attention_mask": padded(present, device)}


def place(model: Any, device: torch.device) -> Any:
    if device.type == "cpu":  # the fused kernel is the slower one there
        model.set_attn_implementation("eager")
    return model.to(device)


def _lowest_adapted(checkpoint: Checkpoint, recipe: Recipe) -> int:
    """No gradient is needed below that block, which saves much time. A T5's answers are short."""
    if checkpoint.family != "decoder" or not isinstance(recipe, AdapterRecipe):
        return 0
    blocks = len(checkpoint.model.model.layers)
    return blocks - math.ceil(recipe.share_of_blocks * blocks)


def _adapted_layers(checkpoint: Checkpoint, recipe: Recipe, lowest: int) -> list[str]:
    """None in a T5's encoder, which then needs no gradient."""
    if not isinstance(recipe, AdapterRecipe):
        return _ADAPTED[checkpoint.family]
    prefix = "decoder.block" if checkpoint.family == "t5" else "model.layers"
    blocks = checkpoint.model.get_submodule(prefix)
    top = range(lowest, len(blocks))
    layers = (pair for at in top for pair in blocks[at].named_modules(prefix=f"{prefix}.{at}"))
    return [name for name, layer in layers if isinstance(layer, torch.nn.Linear)]


def _last(count: int, ids: torch.Tensor) -> torch.Tensor:
    """As indices. With a slice, torch would copy the output layer's weights for each example."""
    return torch.arange(ids.shape[1] - count, ids.shape[1], device=ids.device)


def _distilled_losses(
    logits: torch.Tensor, base_logits: torch.Tensor, labels: torch.Tensor, shares: torch.Tensor
) -> torch.Tensor:
    """Each token's target is its label, but for a share that is the base model's prediction."""
    shares = shares.unsqueeze(-1)
    targets = base_logits.softmax(-1, torch.float32).mul_(shares)
    targets.scatter_add_(-1, labels.clamp(min=0).unsqueeze(-1), 1 - shares)
    return cross_entropy(logits.flatten(0, 1), targets.flatten(0, 1), reduction="none")


class Learner(torch.nn.Module):
    def __init__(self, start: Start, recipe: Recipe, device: torch.device, progress: Progress):
        super().__init__()
        self._checkpoint = checkpoint = load_start(start, progress, recipe.seed)
        self._device = device
        self._distilled = recipe.share_distilled if isinstance(recipe, AdapterRecipe) else 0
        self.model = place(checkpoint.model, device).requires_grad_(recipe.rank is None)
        if recipe.rank:
            self.model.name_or_path = start.model  # PEFT records it as the adapter's base
            self._lowest_adapted = _lowest_adapted(checkpoint, recipe)
            targets = _adapted_layers(checkpoint, recipe, self._lowest_adapted)
            lora = peft.LoraConfig(
                r=recipe.rank, lora_alpha=_LORA_SCALE * recipe.rank, target_modules=targets
            )
            if accelerator().mixed_precision == "bf16" and checkpoint.family == "decoder":
                for weight in self.model.parameters():  # or each would be cast at every step
                    weight.data = weight.data.bfloat16()
            self.model = peft.get_peft_model(self.model, lora)
            for name, matrix in start.matrices.items() if isinstance(start, WarmStart) else ():
                layer = self.model.base_model.model.get_submodule(f"{name}.default")
                scale = _LORA_SCALE if name.endswith("B") else 1
                layer.weight.data.copy_(torch.from_numpy(matrix.T / scale))

    @torch.no_grad()
    def weaken(self, strength: float) -> None:
        for name, weight in self.named_parameters():
            if ".lora_B." in name:
                weight.mul_(strength)

    def micro_batches(
        self, examples: Sequence[TokenizedExample]
    ) -> Iterator[Sequence[TokenizedExample]]:
        """Splits a batch into parts that fit in memory. An example with KV chunks goes alone."""
        room = _TOKENS_AT_ONCE[self._checkpoint.family]
        if self._checkpoint.family == "gru":  # whose memory goes on its scores
            room = min(room, _SCORES_AT_ONCE // self.model.config.vocab_size)
        room *= 1 if self._device.type == "cpu" else _TIMES_MORE_ON_A_GPU
        plain = [one for one in examples if not one.chunks]
        count = max(1, room // max(map(len, plain), default=1))
        yield from (plain[start : start + count] for start in range(0, len(plain), count))
        yield from ([one] for one in examples if one.chunks)

    def forward(self, examples: Sequence[TokenizedExample]) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss, summed over the answers' tokens; and how many answers greedy decoding gives."""
        # Padding comes last, where a causal model never looks.
        ids = padded([one.decoder_ids + one.answer[:-1] for one in examples], self._device)
        first = min(len(one.decoder_ids) for one in examples)
        rows = [[_IGNORED] * (len(one.decoder_ids) - first) + list(one.answer) for one in examples]
        labels = padded(rows, self._device, _IGNORED)  # [examples, scored tokens]
        weights = torch.ones(labels.shape)
        for row, one in zip(weights, examples, strict=True):
            row[len(one.decoder_ids) - first :][: len(one.weights)] = torch.tensor(one.weights)
        weights = weights.to(self._device) * (labels != _IGNORED)
        if self._distilled and not examples[0].chunks:
            logits, base_logits = self._with_and_without_adapter(ids, labels.shape[1])
            losses = _distilled_losses(
                logits, base_logits, labels, self._distilled * (weights == 1)
            )
        else:
            logits = self._logits(examples, ids, labels.shape[1])
            losses = cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        loss = (losses.flatten() * weights.flatten().to(losses)).sum()
        # A GRU is judged by its loss alone: a whole window is right only by luck.
        if torch.is_grad_enabled() or self._checkpoint.family == "gru":
            return loss, torch.zeros_like(loss)
        return loss, ((logits.argmax(-1) == labels) | (labels == _IGNORED)).all(-1).sum()

    def _logits(
        self, examples: Sequence[TokenizedExample], ids: torch.Tensor, count: int
    ) -> torch.Tensor:
        """[examples, the last `count` tokens, vocabulary]"""
        if any(one.chunks for one in examples):
            [example], [row] = examples, ids.tolist()
            return chunked_logits(self._checkpoint.model, self._sink, row, example.chunks, count)
        if self._checkpoint.family == "t5":
            inputs = sources_of([one.encoder_ids for one in examples], self._device)
            output = self.model(**inputs, decoder_input_ids=ids, use_cache=False)
        else:
            output = self.model(input_ids=ids, logits_to_keep=_last(count, ids), use_cache=False)
        return torch.as_tensor(output.logits)

    @cached_property
    def _sink(self) -> int:
        """The attention sink, which has to be that of `SharedWeights`."""
        return Vocabulary(self._checkpoint.tokenizer).encode("\n")[-1]

    def _with_and_without_adapter(
        self, ids: torch.Tensor, count: int
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """A decoder's logits. The blocks beneath the adapter run once for both."""
        model, kept = self._checkpoint.model, _last(count, ids)
        adapted = model(ids, logits_to_keep=kept, use_cache=False, output_hidden_states=True)
        blocks, shared = model.model.layers, adapted.hidden_states[self._lowest_adapted]
        with torch.no_grad(), self.model.disable_adapter():
            model.model.layers = blocks[self._lowest_adapted :]
            try:
                base = model(inputs_embeds=shared, logits_to_keep=kept, use_cache=False)
            finally:
                model.model.layers = blocks
        return adapted.logits, base.logits

    def save(self, folder: Path) -> None:
        if isinstance(self.model, peft.PeftModel):
            self.model.save_pretrained(str(folder), save_embedding_layers=False)
            (folder / "README.md").unlink(missing_ok=True)  # an empty form
        else:
            self._checkpoint.save(folder)
