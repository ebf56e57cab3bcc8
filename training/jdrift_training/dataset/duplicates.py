"""Fingerprints that copies of a method share, and that near copies very probably do."""

import hashlib
import zlib

import numpy as np
from numpy.typing import NDArray

from jdrift.java.lexer import KEYWORDS

# MinHash. Methods that share 90% of their runs of tokens meet in some band 99.9% of the time;
# at 80%, 89% of the time; at 50%, 5%.
BANDS, _ROWS, _RUN = 12, 8, 4
_ODD_NUMBERS = np.frombuffer(hashlib.shake_128(b"jdrift").digest(8 * 200), "<u8") | np.uint64(1)
_PERMUTATIONS, _MIXERS = _ODD_NUMBERS[: BANDS * _ROWS], _ODD_NUMBERS[BANDS * _ROWS :]

Keys = NDArray[np.uint64]


def exact_key(words: list[str]) -> int:
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest())


def near_keys(words: list[str]) -> Keys:
    """[bands]. The names of variables do not count."""
    codes = np.array(
        [
            1
            if word[0].islower() and following != "(" and word not in KEYWORDS
            else zlib.crc32(word.encode())
            for word, following in zip(words, [*words[1:], ""], strict=True)
        ],
        np.uint64,
    )
    runs = np.convolve(codes, _MIXERS[:_RUN], "valid")
    runs ^= runs >> np.uint64(29)
    smallest = np.multiply.outer(runs, _PERMUTATIONS).min(axis=0)
    keys: Keys = smallest.reshape(BANDS, _ROWS) @ _MIXERS[:_ROWS]
    return keys


def first_copies(keys: Keys) -> NDArray[np.bool_]:
    first = np.zeros(len(keys), np.bool_)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def near_any(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """For each row of `keys`, whether it is close to some row of `others`."""
    meetings = [np.isin(keys[:, band], others[:, band]) for band in range(BANDS)]
    return np.asarray(np.any(meetings, axis=0))
