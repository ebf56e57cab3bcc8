"""The study's measures of how hard a method is. Indentation and blank lines do not count."""

import numpy as np
from numpy.typing import NDArray

from jdrift.scoring.masking import STUDY_SCENARIOS, Method, Scenario

METRICS = (
    "lines in a method",
    "characters in a line",
    "masked characters, token",
    "masked characters, construct",
    "masked characters, block",
    "masked lines, block",
)
MASK_COUNTS = slice(2, 5)
"""The metrics whose counts are the numbers of masks, in the order of the scenarios."""

Measures = NDArray[np.float64]
"""[methods, 2, metrics]: each metric's total, and the count of what was totalled."""


def measure(method: Method) -> list[list[float]]:
    lines = _line_lengths(method.text)
    masked: dict[Scenario, list[list[int]]] = {scenario: [] for scenario in STUDY_SCENARIOS}
    for mask in method.masks:
        masked[mask.scenario].append(_line_lengths(method.text[mask.start : mask.end]))
    characters = [sum(map(sum, masks)) for masks in masked.values()]
    blocks = masked[Scenario.BLOCK]
    return [
        [len(lines), sum(lines) / len(lines), *characters, sum(map(len, blocks))],
        [1, 1, *map(len, masked.values()), len(blocks)],
    ]


def means(measures: Measures) -> NDArray[np.float64]:
    """Zero where there is nothing to measure."""
    totals, counts = measures.sum(axis=0)
    result: NDArray[np.float64] = totals / np.maximum(counts, 1)
    return result


def _line_lengths(text: str) -> list[int]:
    return [length for line in text.split("\n") if (length := len(line.strip()))]
