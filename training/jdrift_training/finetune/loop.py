"""The training loop, which every process runs: AdamW, with the study's schedule and clipping."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import torch

from jdrift.progress import Progress
from jdrift_training.finetune.batches import batches
from jdrift_training.finetune.examples import TokenizedExample
from jdrift_training.finetune.job import AdapterRecipe, Evaluation, TrainingJob
from jdrift_training.finetune.learner import Learner
from jdrift_training.finetune.workers import accelerator

_WARM_UP = 0.2
_MAX_GRADIENT_NORM = 1.0
# A batch whose gradient overflows is left out. So many in a row are the weights' fault.
_MOST_OVERFLOWS = 3
_SECONDS_BETWEEN_REPORTS = 10

Weights = dict[str, torch.Tensor]


@dataclass
class TrainingState:
    """All that resuming needs, in types that torch loads without running code."""

    step: int = 0
    skipped: int = 0
    """Batches."""
    seconds: float = 0.0
    has_diverged: bool = False
    evaluations: list[dict[str, Any]] = field(default_factory=list)
    weights: Weights = field(default_factory=dict)
    best_weights: Weights = field(default_factory=dict)
    optimizer: dict[str, Any] = field(default_factory=dict)


def fit(
    job: TrainingJob,
    state: TrainingState,
    keep: Callable[[TrainingState], None] = lambda state: None,
    progress: Progress = lambda message: None,
) -> Learner:
    """Goes on from the state, which it updates and offers to `keep`. Returns the best weights."""
    workers, recipe = accelerator(), job.recipe
    learner = Learner(job.start, recipe, workers.device, progress)
    trained = {name: one for name, one in learner.named_parameters() if one.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), weight_decay=0, fused=True)
    if state.step:
        _load(trained, state.weights)
        optimizer.load_state_dict(state.optimizer)
    model = workers.prepare(learner)
    steps = recipe.steps(len(job.examples))

    def share_done(step: float) -> float:
        return max(step / steps, state.seconds / (60 * (recipe.minutes or math.inf)))

    size = max(recipe.batch_size, workers.num_processes)
    upcoming = islice(batches(job.examples, size, recipe.seed), state.step + state.skipped, None)
    began, reported = time.monotonic() - state.seconds, -math.inf
    overflows = 0
    while share_done(state.step) < 1:
        before = share_done(state.step)
        torch.manual_seed(hash((recipe.seed, state.step, workers.process_index)))  # for dropout
        model.train(recipe.dropout)
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * _pace(share_done(state.step + 0.5))
        loss = _learn(model, learner, next(upcoming))
        norm = torch.nn.utils.clip_grad_norm_(trained.values(), _MAX_GRADIENT_NORM)
        if not norm.isfinite():
            optimizer.zero_grad()
            if (overflows := overflows + 1) == _MOST_OVERFLOWS:
                state.has_diverged = True
                break
            state.skipped += 1
            progress(f"a batch overflowed after step {state.step:,}, and is left out")
            continue
        optimizer.step()
        optimizer.zero_grad()
        overflows = 0
        state.step += 1
        # Looked up each time, since cuDNN moves a GRU's weights.
        state.weights = {name: one.data for name, one in trained.items()}
        state.optimizer = optimizer.state_dict()
        # One clock for all, so that they stop at the same step.
        state.seconds = _summed([(time.monotonic() - began) * workers.is_main_process])[0]

        done = min(1, share_done(state.step))
        if job.evaluation and int(done * recipe.evaluations) > int(before * recipe.evaluations):
            _note_evaluation(state, _evaluate(learner, job.evaluation, state.step), progress)
        keep(state)
        if state.seconds - reported > _SECONDS_BETWEEN_REPORTS:
            reported, left = state.seconds, state.seconds * (1 / done - 1) / 60
            progress(f"step {state.step:,}, loss {loss:.2f}, {done:.0%}, {left:,.0f} min left")
    _load(trained, state.best_weights)
    if isinstance(recipe, AdapterRecipe):
        learner.weaken(recipe.strength)
    workers.free_memory()
    return learner


def _pace(share: float) -> float:
    return max(0.0, min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP)))


def _learn(model: Any, learner: Learner, batch: list[TokenizedExample]) -> float:
    """Leaves the gradient of the whole batch's mean loss. Returns this process's mean loss."""
    workers = accelerator()
    own = batch[workers.process_index :: workers.num_processes]
    parts, total = list(learner.micro_batches(own)), 0.0
    for part in parts:
        with nullcontext() if part is parts[-1] else workers.no_sync(model):
            loss, _ = model(part)
            workers.backward(loss * workers.num_processes / _answer_tokens(batch))
        total += loss.item()
    return total / _answer_tokens(own)


@torch.no_grad()
def _evaluate(learner: Learner, examples: Sequence[TokenizedExample], step: int) -> Evaluation:
    workers = accelerator()
    learner.eval()
    own = sorted(
        examples[workers.process_index :: workers.num_processes], key=lambda e: len(e.answer)
    )
    scores = [learner(part) for part in learner.micro_batches(own)]
    loss, right = _summed([sum(float(score[side]) for score in scores) for side in (0, 1)])
    return Evaluation(
        step=step, exact_match=right / len(examples), loss=loss / _answer_tokens(examples)
    )


def _note_evaluation(state: TrainingState, new: Evaluation, progress: Progress) -> None:
    if all(new.merit > Evaluation(**old).merit for old in state.evaluations):
        state.best_weights = {name: one.to("cpu", copy=True) for name, one in state.weights.items()}
    state.evaluations.append(new.model_dump())
    progress(f"step {new.step:,}, held out: {new.exact_match:.1%} exact, loss {new.loss:.3f}")


def _load(parameters: dict[str, torch.nn.Parameter], weights: Weights) -> None:
    for name, tensor in weights.items():
        parameters[name].data.copy_(tensor)


def _summed(values: list[float]) -> list[float]:
    """Over the processes."""
    workers = accelerator()
    return list(
        workers.reduce(torch.tensor(values, dtype=torch.float32, device=workers.device)).tolist()
    )


def _answer_tokens(examples: Sequence[TokenizedExample]) -> int:
    return sum(len(one.answer) for one in examples)
