"""Guesses of a model as it is served, on ONNX Runtime."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from scipy.special import softmax

from jdrift.cancellation import never_cancelled
from jdrift.completion.decoding import ModelDecoder
from jdrift.completion.hypothesis import Hypothesis
from jdrift.inference.onnx_model import OnnxModel
from jdrift.java.lexer import ends_in_comment_or_literal, tokens
from jdrift.java.sites import find_site
from jdrift.models.formats.plain import running_text
from jdrift_eval.words.guesses import Guess, rank_of
from jdrift_eval.words.marked import MarkedGuesser, Pieces, Probs
from jdrift_eval.words.search import BeamEntry, likeliest_words
from jdrift_training.nlm.projects import ProjectFile

_WIDTH = 24
_SCORED_AT_ONCE = 32
_CANNOT_GROW = frozenset("(){}[];,?@~")
_LEAST_PROBABILITY = 1e-38


def served_guesser(model: OnnxModel) -> "MarkedGuesser | TextGuesser":
    if model.manifest.family == "gru":
        return MarkedGuesser(ServedReader(model), model.vocabulary)
    return TextGuesser(model)


class ServedReader:
    """It sees between a half and the whole of the model's context."""

    def __init__(self, model: OnnxModel) -> None:
        self._model = model
        self._pieces: Pieces = ()
        self._first = 0

    def begin(self, pieces: Sequence[int]) -> None:
        self._pieces = tuple(pieces)

    def chunk(self, start: int, end: int) -> Probs:
        half = self._model.manifest.context_tokens // 2
        self._first = max(0, start // half - 1) * half
        return self._probs(self._pieces[self._first : end - 1], end - start)

    def after(self, start: int, prefixes: Sequence[Pieces]) -> Probs:
        before = self._pieces[self._first : start]
        return np.concatenate([self._probs(before + prefix, 1) for prefix in prefixes])

    def _probs(self, pieces: Pieces, keep: int) -> Probs:
        return np.asarray(softmax(self._model.scores(running_text(pieces), keep), axis=1))


class TextGuesser:
    """A model of plain text. Its word is whole once it has begun the next. Layout is given."""

    variants = (False,)

    def __init__(self, model: OnnxModel) -> None:
        self._model = model
        self._reads_on = model.manifest.family != "t5"

    def guess(self, file: ProjectFile, count: int) -> Iterator[Sequence[Guess]]:
        words = tokens(file.text)[:count]
        bits = self._bits(file, range(len(words))) if self._reads_on else [None] * len(words)
        for word, surprise in zip(words, bits, strict=True):
            found = self._likeliest(file.text[: word.start], word.text)
            yield [Guess(rank_of(found.pop(word.text, 0), found.values()), surprise)]

    def bits(self, file: ProjectFile, span: range) -> float:
        return sum(self._bits(file, span))

    def _likeliest(self, before: str, answer: str) -> dict[str, float]:
        search = ModelDecoder(
            self._model, find_site(before, ""), never_cancelled, width=_WIDTH, least_ratio=0
        )

        def expand(
            steps: Sequence[BeamEntry[Hypothesis]], least: float
        ) -> Iterator[BeamEntry[Hypothesis]]:
            for hypothesis in (
                longer for step in steps for longer in search.step(step.node).successors
            ):
                word = _whole_word(hypothesis)
                if word or not (hypothesis.ended or hypothesis.text[:1].isspace()):
                    yield BeamEntry(math.exp(-hypothesis.nll), hypothesis, word)

        return likeliest_words(search.root(), expand, answer)

    def _bits(self, file: ProjectFile, span: range) -> list[float]:
        """A piece is charged to the first word that it overlaps; layout and comments are free."""
        vocabulary, text = self._model.vocabulary, file.text
        words = tokens(text)[span.start : span.stop]
        if not words:
            return []
        text = text[: text.index("\n", words[-1].end)] if "\n" in text[words[-1].end :] else text
        pieces = vocabulary.encode("\n" + text)
        sizes = [len(vocabulary.spellings[piece]) for piece in pieces]
        edges = list(accumulate(sizes, initial=len(text.encode()) - sum(sizes)))
        in_bytes = list(accumulate((len(one.encode()) for one in text), initial=0))
        starts, ends = [in_bytes[w.start] for w in words], [in_bytes[w.end] for w in words]
        bits = [0.0] * len(words)
        (reader := ServedReader(self._model)).begin(pieces)
        first = max(1, bisect_right(edges, starts[0]) - 1)
        for start in range(first, len(pieces), _SCORED_AT_ONCE):
            for at, row in enumerate(
                reader.chunk(start, min(len(pieces), start + _SCORED_AT_ONCE)), start
            ):
                owner = bisect_right(ends, edges[at])
                if owner < len(words) and starts[owner] < edges[at + 1]:
                    bits[owner] -= math.log2(max(_LEAST_PROBABILITY, row[pieces[at]]))
        return bits


def _whole_word(hypothesis: Hypothesis) -> str | None:
    text = hypothesis.text
    if not (words := tokens(text)) or words[0].start:
        return None
    word = words[0].text
    is_closed = word in _CANNOT_GROW or (word[0] in "\"'" and not ends_in_comment_or_literal(word))
    return word if is_closed or hypothesis.ended or len(word) < len(text) else None
