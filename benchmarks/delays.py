"""How soon exact match and log-loss each raise the alarm, when one history follows another.

python -m benchmarks.delays OLD_REPOSITORY RANGE NEW_REPOSITORY RANGE
"""

import math
import random
from itertools import accumulate, groupby
from pathlib import Path
from statistics import fmean, median

import typer

from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.monitor.signals import Score
from jdrift.monitor.verdicts import Measure, compare, exactness, likelihood
from jdrift.terminal import notice, progress_line
from jdrift_eval.replay.history import History
from jdrift_eval.replay.run import replay


def first_alarm(reference: list[Score], commits: list[list[Score]], measure: Measure) -> float:
    """In scores, with a verdict after every commit; infinite if there is none."""
    stream = [score for commit in commits for score in commit]
    for end in accumulate(map(len, commits)):
        if (drop := compare(stream[:end], reference, measure)) and drop.is_certain:
            return end
    return math.inf


def main(
    old: Path, old_range: str, new: Path, new_range: str, limit: int = 1000, orders: int = 50
) -> None:
    with progress_line() as progress:
        model = load_model(selected_model(ModelStore(), progress, notice).stored, Device.AUTO)
        reference, stream = (
            replay(History(folder.resolve(), revisions), model, limit, progress)
            for folder, revisions in ((old, old_range), (new, new_range))
        )
    commits = [list(own) for _, own in groupby(stream, lambda one: one.commit)]
    shuffled = [random.Random(seed).sample(commits, len(commits)) for seed in range(orders)]
    print(f"{len(reference):,} scores, and then {len(stream):,}")
    for name, measure in (("exact match", exactness), ("log-loss", likelihood)):
        before, after = (abs(fmean(map(measure, side))) for side in (reference, stream))
        delays = [first_alarm(reference, order, measure) for order in shuffled]
        print(
            f"{name}: {before:.3f} to {after:.3f}; "
            f"alarm after {first_alarm(reference, commits, measure)} scores; "
            f"with the commits shuffled, in {sum(map(math.isfinite, delays))} of {orders} orders, "
            f"after a median of {median(delays)}"
        )


if __name__ == "__main__":
    typer.run(main)
