"""Symmetric 8-bit rounding of a weight matrix [out, in]."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

# Activations are scaled per block too. At 64, SmolLM2 agrees with fp32 a point less often.
BLOCK_SIZE = 32
ROTATION = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / 8).astype(np.float32)
"""Hadamard's, which is its own inverse. It spreads an outlying channel over 64."""


def rotated(weight: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.reshape(weight.reshape(-1, len(ROTATION)) @ ROTATION, weight.shape)


def quantise_rows(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Values, and one scale for each run along the last axis."""
    scales = np.maximum(np.abs(weight).max(axis=-1), 1e-12) / 127
    return np.rint(weight / scales[..., None]).astype(np.int8), scales


def quantise_blocks(weight: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """MatMulNBits' layout: values [out, blocks, BLOCK_SIZE] around 128, scales [out, blocks]."""
    padded = np.pad(weight, [(0, 0), (0, -weight.shape[1] % BLOCK_SIZE)])
    values, scales = quantise_rows(padded.reshape(len(weight), -1, BLOCK_SIZE))
    return (values.astype(np.int16) + 128).astype(np.uint8), scales
