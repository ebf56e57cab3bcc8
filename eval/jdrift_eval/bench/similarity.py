"""Partial credit: how close a prediction is to its answer, from 0 to 1."""

import math
from collections import Counter
from collections.abc import Iterable

import crystalbleu
from nltk.util import everygrams
from rapidfuzz.distance import Levenshtein

from jdrift.java.lexer import words
from jdrift_training.dataset.cases import MaskedCase

_ORDERS = 4
_TRIVIAL_NGRAMS = 500

Ngrams = frozenset[tuple[str, ...]]


def edit_similarity(prediction: str, answer: str) -> float:
    """Over characters, with one space between tokens."""
    return Levenshtein.normalized_similarity(" ".join(words(prediction)), " ".join(words(answer)))


def trivial_ngrams(cases: Iterable[MaskedCase]) -> Ngrams:
    """The commonest in these cases' methods, which CrystalBLEU gives no credit for."""
    methods = sorted({case.method for case in cases})
    counts = Counter(gram for text in methods for gram in everygrams(words(text), 1, _ORDERS))
    return frozenset(gram for gram, _ in counts.most_common(_TRIVIAL_NGRAMS))


def crystal_bleu(prediction: str, answer: str, trivial: Ngrams) -> float:
    """Weighs only the lengths of n-gram in which the answer has something that is not trivial.

    Otherwise a perfect answer of three tokens would score next to nothing. If all of the answer is
    trivial, the score is its exact match.
    """
    guess, truth = words(prediction), words(answer)
    telling = {len(gram) for gram in everygrams(truth, 1, _ORDERS) if gram not in trivial}
    if guess == truth or not telling:
        return float(guess == truth)
    precisions = [
        float(crystalbleu.modified_precision([truth], guess, order, ignoring=trivial))
        for order in telling
    ]
    penalty = crystalbleu.brevity_penalty(len(truth), len(guess))
    return float(penalty * math.prod(precisions) ** (1 / len(precisions)))
