"""A step's scores in a fiftieth of the bytes: all that decoding looks at, and the rest's total."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdrift.completion.config import DECODING
from jdrift.inference.interface import Logits

_LISTED = DECODING.top_k + 20
_IMPOSSIBLE = -1e4

Ids = NDArray[np.intp]


class SparseScores(NamedTuple):
    tokens: bytes
    logits: bytes
    fitting: float
    """The logit of each unlisted token that fits the healing prefix, if they were all alike."""
    other: float

    @classmethod
    def of(cls, logits: Logits, fitting: Ids | None) -> "SparseScores":
        """`fitting` is None where no token is being healed."""
        best = int(logits.argmax())
        if fitting is None:
            listed, unlisted = _likeliest(logits), np.empty(0, np.int64)
        else:
            ids = np.unique(fitting)
            listed = np.union1d(ids[_likeliest(logits[ids])], [best])
            unlisted = np.setdiff1d(ids, listed, assume_unique=True)
        others = np.ones(len(logits), bool)
        others[listed] = others[unlisted] = False
        packed = listed.astype("<u4").tobytes(), logits[listed].astype("<f4").tobytes()
        return cls(*packed, _log_mean_exp(logits[unlisted]), _log_mean_exp(logits[others]))

    def dense(self, size: int, fitting: Ids | None) -> Logits:
        """[1, size]"""
        logits = np.full((1, size), self.other, np.float32)
        if fitting is not None:
            logits[0, fitting] = self.fitting
        logits[0, np.frombuffer(self.tokens, "<u4")] = np.frombuffer(self.logits, "<f4")
        return logits


def _likeliest(logits: Logits) -> Ids:
    if len(logits) <= _LISTED:
        return np.arange(len(logits))
    return np.argpartition(logits, -_LISTED)[-_LISTED:]


def _log_mean_exp(logits: Logits) -> float:
    if not len(logits):
        return _IMPOSSIBLE
    largest = float(logits.max())
    return largest + math.log(np.exp(logits - largest).mean())
