"""Two runs on the same cases: McNemar's exact test."""

from dataclasses import dataclass, replace

from jdrift.scoring.masking import Scenario
from jdrift.scoring.match import mcnemar
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.summary import by_cell
from jdrift_eval.statistics.versions import Odds, adjusted
from jdrift_training.bootstrap import Interval, interval

ALL = "all"


@dataclass(frozen=True)
class Pairing(Odds):
    model: str
    against: str
    java: int | None
    scenario: str
    n: int
    gained: int
    lost: int
    """Cases that only `model` got right, and that only `against` did."""
    difference: float
    difference_interval: Interval | None
    test: str = "runs"


def compare_runs(
    model: str, predictions: list[Prediction], against: str, theirs: list[Prediction]
) -> list[Pairing]:
    """One row for each cell, corrected together; then one for all the shared cases but `var`."""
    was_right = {one.case.id: one.is_right for one in theirs}
    shared = [one for one in predictions if one.case.id in was_right]

    def pairing(cell: list[Prediction], java: int | None, scenario: str) -> Pairing:
        changes = [(one.case.repository, one.is_right - was_right[one.case.id]) for one in cell]
        gained, lost = (sum(change == sign for _, change in changes) for sign in (1, -1))
        p = mcnemar(gained, lost)
        return Pairing(
            odds_ratio=gained / lost if lost else None,
            p=p,
            p_adjusted=p,
            model=model,
            against=against,
            java=java,
            scenario=scenario,
            n=len(cell),
            gained=gained,
            lost=lost,
            difference=(gained - lost) / len(cell),
            difference_interval=interval(changes),
        )

    cells = [pairing(cell, cell[0].case.java, cell[0].case.scenario) for cell in by_cell(shared)]
    corrected = zip(cells, adjusted([cell.p for cell in cells]), strict=True)
    pooled = [one for one in shared if one.case.scenario != Scenario.VAR]
    whole = [pairing(pooled, None, ALL)] if pooled else []
    return [replace(cell, p_adjusted=p) for cell, p in corrected] + whole
