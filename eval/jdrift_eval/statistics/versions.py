"""Each version against Java 8: Fisher's exact test, corrected over all the tests of one model."""

import math
from collections import Counter
from dataclasses import dataclass

from scipy.stats import false_discovery_control, fisher_exact
from scipy.stats.contingency import odds_ratio

from jdrift.errors import JdriftError
from jdrift_eval.statistics.counts import Counts


@dataclass(frozen=True)
class Comparison:
    model: str
    java: int
    scenario: str
    odds_ratio: float | None
    """Above 1, Java 8 is the easier. None where a zero count leaves it infinite or undefined."""
    p: float
    p_adjusted: float


def compare_versions(rows: list[Counts]) -> list[Comparison]:
    cells = Counter((row.model, row.java, row.scenario) for row in rows)
    for (model, java, scenario), count in cells.items():
        if count > 1:  # it would distort the correction
            raise JdriftError(f"{model} has {count} rows for Java {java}, {scenario}: keep one")

    p = {row: float(fisher_exact(_table(row)).pvalue) for row in rows}
    adjusted: dict[Counts, float] = {}
    for model in {row.model for row in rows}:
        family = [row for row in rows if row.model == model]
        adjusted |= zip(family, false_discovery_control([p[row] for row in family]), strict=True)
    return [
        Comparison(row.model, row.java, row.scenario, _odds(row), p[row], float(adjusted[row]))
        for row in rows
    ]


def _table(row: Counts) -> list[list[int]]:
    return [[row.java8_right, row.java8_wrong], [row.right, row.wrong]]


def _odds(row: Counts) -> float | None:
    """The conditional estimate, which R's fisher.test gives and the study published."""
    estimate = float(odds_ratio(_table(row), kind="conditional").statistic)
    return estimate if math.isfinite(estimate) else None
