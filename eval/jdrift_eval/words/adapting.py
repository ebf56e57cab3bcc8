"""A GRU in torch, which learns from a project as it is judged on it."""

from collections.abc import Sequence

import numpy as np
import torch

from jdrift.models.vocabulary import Vocabulary
from jdrift.progress import Progress
from jdrift_eval.words.marked import MarkedGuesser, Pieces, Probs
from jdrift_training.finetune.job import Recipe, Start, TrainingJob
from jdrift_training.finetune.loop import TrainingState, fit
from jdrift_training.nlm.gru import Gru
from jdrift_training.nlm.job import examples_of
from jdrift_training.nlm.projects import ProjectFile
from jdrift_training.pretrained import load_checkpoint

# Both were chosen on the default corpus's evaluation repositories.
_DYNAMIC_RATE = 0.1
_ONE_PASS = Recipe(learning_rate=3e-3, batch_size=16)
_MAX_GRADIENT_NORM = 5.0


def dynamic_guesser(folder: str) -> MarkedGuesser:
    checkpoint = load_checkpoint(folder, None, lambda step: None)
    return MarkedGuesser(
        TorchReader(checkpoint.model, _DYNAMIC_RATE), Vocabulary(checkpoint.tokenizer)
    )


def maintained_guesser(folder: str, others: list[ProjectFile], progress: Progress) -> MarkedGuesser:
    """After one pass over the project's other files."""
    checkpoint = load_checkpoint(folder, None, progress)
    model, vocabulary = checkpoint.model, Vocabulary(checkpoint.tokenizer)
    if examples := examples_of(others, vocabulary):
        learnt = fit(
            TrainingJob(Start(folder), _ONE_PASS, examples), TrainingState(), progress=progress
        )
        model.load_state_dict(learnt.model.state_dict())
    return MarkedGuesser(TorchReader(model), vocabulary)


class TorchReader:
    """With a rate, it takes one gradient step on each chunk, once that has been judged."""

    def __init__(self, model: Gru, rate: float = 0.0) -> None:
        self._model = model.requires_grad_(rate > 0)
        self._optimizer = torch.optim.SGD(model.parameters(), rate)
        self._loss: torch.Tensor | None = None
        self._pieces, self._states, self._start = torch.empty(0), torch.empty(0), 0

    def begin(self, pieces: Sequence[int]) -> None:
        self._pieces, self._start = torch.tensor(pieces), 0
        self._states = torch.zeros(1, self._model.config.features)

    def chunk(self, start: int, end: int) -> Probs:
        self._learn()
        read = start - 1 if self._start else 0
        with torch.enable_grad():
            every = self._model.states(self._pieces[None, read : end - 1], self._states[-1:])[0]
            states = every[start - end :]  # [chunk, features]
            logits = self._model.head(states)
            if logits.requires_grad:
                self._loss = torch.nn.functional.cross_entropy(logits, self._pieces[start:end])
        self._states, self._start = states.detach(), start
        return np.asarray(logits.detach().softmax(-1))

    @torch.no_grad()
    def after(self, start: int, prefixes: Sequence[Pieces]) -> Probs:
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, prefixes)), batch_first=True)
        states = self._model.states(ids, self._states[start - self._start].expand(len(ids), -1))
        ends = states[range(len(ids)), [len(prefix) - 1 for prefix in prefixes]]
        probs: Probs = self._model.head(ends).softmax(-1).numpy()
        return probs

    def _learn(self) -> None:
        if self._loss is not None:
            self._optimizer.zero_grad()
            torch.autograd.backward(self._loss)
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), _MAX_GRADIENT_NORM)
            self._optimizer.step()
            self._loss = None
