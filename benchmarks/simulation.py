"""False alarms, and the delay of true ones, on made-up scores with a verdict after every file.

python -m benchmarks.simulation
"""

from statistics import median

import numpy as np
import typer

from jdrift.monitor.sequential import REFERENCE_SCORES, Sample, find_drop
from jdrift.monitor.verdicts import DROP_THAT_MATTERS

EXACT_MATCH, SCORES_A_FILE, CORRELATION, STREAM_SCORES = 0.4, 5, 0.1, 5000


def first_alarm(seed: int, drop: float, level_rises: bool, every: int = SCORES_A_FILE) -> float:
    """In scores after the reference; infinite if none. It is negative while the reference fills."""
    chance = np.random.default_rng(seed)
    means = np.repeat([EXACT_MATCH, EXACT_MATCH - drop], [REFERENCE_SCORES, STREAM_SCORES])
    of_files, weight = means[::SCORES_A_FILE], 1 / CORRELATION - 1
    ease = chance.beta(weight * of_files, weight * (1 - of_files)).repeat(SCORES_A_FILE)
    files = np.arange(len(means)) // SCORES_A_FILE
    both = Sample((chance.random(len(means)) < ease).astype(float), files, np.zeros_like(files))
    first = REFERENCE_SCORES if level_rises else 0
    for end in range(first + every, len(both) + 1, every):
        if (found := find_drop(both[:end], first)) and found.is_certain:
            return end - REFERENCE_SCORES
    return np.inf


def main(streams: int = 200) -> None:
    for level_rises in (True, False):
        alarms = sum(first_alarm(seed, 0, level_rises) < np.inf for seed in range(streams))
        delay = median(first_alarm(seed, DROP_THAT_MATTERS, level_rises) for seed in range(streams))
        kind = "after a rise in level" if level_rises else "at one level"
        print(f"{kind}: {alarms} false alarms in {streams}; a drop is caught in {delay:.0f} scores")


if __name__ == "__main__":
    typer.run(main)
