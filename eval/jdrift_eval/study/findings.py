"""What a finished study's predictions show."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from jdrift_eval.bench.results import Prediction, Run, read_run
from jdrift_eval.statistics.analysis import StatisticalAnalysis, analyse_runs
from jdrift_eval.statistics.paired import Pairing, compare_runs
from jdrift_eval.study.design import Arm, Cases
from jdrift_eval.study.folder import Study
from jdrift_training.dataset.records import TRAINING_JAVA

# Each is a model, and the one that it is compared with.
_QUESTIONS = {
    "the whole gain": ("familiar", "base"),
    "from other repositories of the version": ("unfamiliar", "base"),
    "from knowing the project, on top of that": ("familiar", "unfamiliar"),
    "from the version, against a distant one": ("unfamiliar", "far"),
}


@dataclass(frozen=True)
class AccuracyChange:
    subject: str
    java: int | None
    """None for all versions together."""
    before: float
    after: float
    by_scenario: list[Pairing]
    whole: Pairing


class Findings:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._design = study.design
        self._runs = {n: read_run(study.results_file(arm)) for n, arm in study.design.arms.items()}

    @cached_property
    def analysis(self) -> StatisticalAnalysis:
        """Of the two Java 8 models, on every version."""
        cases = self._design.every_test
        runs: dict[str, Run] = {
            arm.name: replace(self._runs[arm.name], predictions=self._predictions(arm, cases))
            for arm in self._design.bases
        }
        return analyse_runs(runs, TRAINING_JAVA)

    @cached_property
    def gains(self) -> list[tuple[AccuracyChange, AccuracyChange]]:
        """Of each second fine-tuning: on its own version, and on Java 8."""
        tests = self._design.tests
        return [
            (self._gain(base, java, tests[java]), self._gain(base, java, tests[TRAINING_JAVA]))
            for base, java in self._design.tuned
        ]

    @cached_property
    def idiom_gains(self) -> list[AccuracyChange]:
        """Of each second fine-tuning, at the idioms of its own version."""
        idioms = self._design.idioms
        return [self._gain(base, v, idioms[v]) for base, v in self._design.tuned if idioms[v]]

    @cached_property
    def contrasts(self) -> list[AccuracyChange]:
        """All versions together, and then each."""
        every = self._design.contrasts

        def pooled(role: str, java: int | None) -> list[Prediction]:
            chosen = [every[java]] if java else every.values()
            return [p for one in chosen for p in self._predictions(getattr(one, role), one.cases)]

        return [
            _change(question, java, pooled(new, java), pooled(old, java))
            for java in ([None, *every] if every else [])
            for question, (new, old) in _QUESTIONS.items()
        ]

    def rows(self) -> list[dict[str, Any]]:
        def row(test: str, change: AccuracyChange) -> dict[str, Any]:
            whole = change.whole
            return {
                "test": test,
                "subject": change.subject,
                "java": change.java,
                "n": whole.n,
                "before": change.before,
                "after": change.after,
                "difference_interval": whole.difference_interval,
                "p": whole.p,
            }

        return [
            *(row("own version", own) for own, _ in self.gains),
            *(row("java 8", java_8) for _, java_8 in self.gains),
            *(row("idioms", change) for change in self.idiom_gains),
            *(row("version or project", change) for change in self.contrasts),
        ]

    def _gain(self, base: str, java: int, cases: Cases) -> AccuracyChange:
        new, old = self._design.tuned[base, java], self._design.arms[base]
        return _change(base, java, self._predictions(new, cases), self._predictions(old, cases))

    def _predictions(self, arm: Arm, cases: Cases) -> list[Prediction]:
        return self._runs[arm.name].only({case.id for case in cases}).predictions


def _change(
    subject: str, java: int | None, new: list[Prediction], old: list[Prediction]
) -> AccuracyChange:
    *cells, whole = compare_runs("after", new, "before", old)
    before, after = (fmean(one.is_right for one in side) for side in (old, new))
    return AccuracyChange(subject, java, before, after, cells, whole)
