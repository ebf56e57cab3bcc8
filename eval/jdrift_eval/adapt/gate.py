"""Whether a challenger beats what is being served: both complete the same held-out cases."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from jdrift.progress import Progress
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.run import run_benchmark
from jdrift_eval.bench.subjects import Subject
from jdrift_eval.bench.suites import Suite
from jdrift_eval.statistics.paired import compare_runs
from jdrift_training.dataset.cases import MaskedCase

FEWEST_CASES = 30
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Verdict:
    n: int
    served: float
    trained: float
    """Exact match."""
    gained: int
    lost: int
    p: float | None
    """Of so large a gain by luck: McNemar's exact test, one-sided. None without a gain."""

    @property
    def is_better(self) -> bool:
        return self.p is not None and self.p < _SIGNIFICANCE


def judge(
    served: Subject,
    challenger: Subject,
    suite: Suite,
    cases: list[MaskedCase],
    source: Path,
    progress: Progress,
) -> Verdict:
    def predictions(subject: Subject, heading: str) -> list[Prediction]:
        def report(step: str) -> None:
            progress(f"{heading}: {step}")

        return run_benchmark(subject, suite, cases, source, None, report, unasked=False).predictions

    old = predictions(served, "Testing what is served")
    new = predictions(challenger, "Testing what was trained")
    whole = compare_runs("trained", new, "served", old)[-1]
    return Verdict(
        n=whole.n,
        served=fmean(one.is_right for one in old),
        trained=fmean(one.is_right for one in new),
        gained=whole.gained,
        lost=whole.lost,
        p=whole.p / 2 if whole.gained > whole.lost else None,
    )
