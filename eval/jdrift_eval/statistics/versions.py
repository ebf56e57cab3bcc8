"""Each version against the reference: Fisher's exact test, corrected over all of one model's."""

import math
from collections import Counter
from dataclasses import dataclass

from scipy.stats import false_discovery_control, fisher_exact
from scipy.stats.contingency import odds_ratio

from jdrift.errors import JdriftError
from jdrift_eval.statistics.counts import Counts

Table = list[list[int]]


@dataclass(frozen=True)
class Odds:
    odds_ratio: float | None
    """Above 1, the first row is the easier. None where a zero leaves it infinite or undefined."""
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class VersionComparison(Odds):
    model: str
    java: int
    scenario: str
    reference: int
    test: str = "versions"


def compare_versions(rows: list[Counts]) -> list[VersionComparison]:
    cells = Counter((row.model, row.java, row.scenario) for row in rows)
    for (model, java, scenario), count in cells.items():
        if count > 1:  # it would distort the correction
            raise JdriftError(f"{model} has {count} rows for Java {java}, {scenario}: keep one")

    odds: dict[Counts, Odds] = {}
    for model in {row.model for row in rows}:
        family = [row for row in rows if row.model == model]
        tables = [[[r.reference_right, r.reference_wrong], [r.right, r.wrong]] for r in family]
        odds |= zip(family, fisher_family(tables), strict=True)
    return [
        VersionComparison(
            **vars(odds[row]),
            model=row.model,
            java=row.java,
            scenario=row.scenario,
            reference=row.reference,
        )
        for row in rows
    ]


def fisher_family(tables: list[Table]) -> list[Odds]:
    p = [float(fisher_exact(table).pvalue) for table in tables]
    return list(map(Odds, map(_conditional_odds, tables), p, adjusted(p)))


def adjusted(p: list[float]) -> list[float]:
    """By Benjamini and Hochberg."""
    return [float(value) for value in false_discovery_control(p)] if p else []


def _conditional_odds(table: Table) -> float | None:
    """The estimate that R's fisher.test gives and the study published."""
    estimate = float(odds_ratio(table, kind="conditional").statistic)
    return estimate if math.isfinite(estimate) else None
