"""A judged run's figures, for each Java version."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jdrift_eval.bench.results import CompileVerdict, Mode, Run
from jdrift_eval.bench.summary import wilson_interval


@dataclass(frozen=True)
class VerdictCounts:
    """Of one kind of request. The first three add up to the cases."""

    silent: int
    unfinished: int
    finished: int
    compiles: float | None
    """The share of the finished ones."""
    compiles_low: float | None
    compiles_high: float | None
    failures: int
    failures_outside: int
    """Those whose errors are all outside the suggestion's statement."""


@dataclass(frozen=True)
class VersionSummary:
    java: int | None
    n: int
    files: int
    files_left_out: int
    manual: VerdictCounts
    automatic: VerdictCounts | None
    jdk: str
    model: str
    mode: Mode
    results: str

    def as_json(self) -> dict[str, Any]:
        """The manual request's figures are at the top, as for exact match."""
        row = {key: value for key, value in vars(self).items() if key != "manual"}
        automatic = vars(self.automatic) if self.automatic else None
        return {"java": self.java, "n": self.n} | vars(self.manual) | row | {"automatic": automatic}


def summarise_verdicts(run: Run) -> list[VersionSummary]:
    """Nothing for a run that javac has not judged."""
    if (compilation := run.header.compilation) is None:
        return []
    rows = []
    for count in sorted(compilation.files, key=lambda count: count.java or 0):
        cell = [one for one in run.predictions if one.case.java == count.java]
        manual = [(one.text, one.verdict) for one in cell if one.verdict]
        automatic = [(one.unasked, one.automatic_verdict) for one in cell if one.automatic_verdict]
        if manual or count.left_out:
            rows.append(
                VersionSummary(
                    java=count.java,
                    n=len(manual),
                    files=count.files,
                    files_left_out=count.left_out,
                    manual=_counts(manual),
                    automatic=_counts(automatic) if automatic else None,
                    jdk=compilation.jdk,
                    model=run.header.model,
                    mode=run.header.mode,
                    results=str(run.path),
                )
            )
    return rows


def _counts(judged: Sequence[tuple[str | None, CompileVerdict]]) -> VerdictCounts:
    finished = [verdict for _, verdict in judged if verdict.is_finished]
    silent = sum(not text for text, _ in judged)
    accepted = sum(verdict.compiles for verdict in finished)
    low, high = wilson_interval(accepted, len(finished)) if finished else (None, None)
    return VerdictCounts(
        silent=silent,
        unfinished=len(judged) - silent - len(finished),
        finished=len(finished),
        compiles=accepted / len(finished) if finished else None,
        compiles_low=low,
        compiles_high=high,
        failures=len(finished) - accepted,
        failures_outside=sum(verdict.fails_only_outside for verdict in finished),
    )
