"""Chooses a run's cases. A larger limit only adds to what a smaller one chose."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, islice, zip_longest

from jdrift.scoring.masking import Scenario
from jdrift.storage import digest
from jdrift_training.dataset.cases import MaskedCase

Cell = tuple[int, ...]
_CASES_PER_VAR = 10


def cell_of(case: MaskedCase) -> Cell:
    """Sorts by version, and then in the study's order of scenarios."""
    return case.java or 0, list(Scenario).index(case.scenario)


def choose(
    cases: Iterable[MaskedCase],
    limit: int | None,
    seed: int,
    cell_of: Callable[[MaskedCase], Cell] = cell_of,
) -> list[MaskedCase]:
    """Shares the limit equally among the cells, but `var` gets a tenth at most. File by file."""
    cells: dict[Cell, list[tuple[str, MaskedCase]]] = defaultdict(list)

    def first(ranked: list[tuple[str, MaskedCase]]) -> list[tuple[str, MaskedCase]]:
        return sorted(dict(ranked).items())[:limit]

    for case in cases:
        ranked = cells[cell_of(case)]
        ranked.append((digest(seed, case.id), case))
        if limit and len(ranked) > 2 * limit:
            ranked[:] = first(ranked)
    ordered = [[case for _, case in first(cells[cell])] for cell in sorted(cells)]

    def deal(is_var: bool, count: int | None) -> list[MaskedCase]:
        own = (cell for cell in ordered if (cell[0].scenario == Scenario.VAR) == is_var)
        return list(islice(filter(None, chain(*zip_longest(*own))), count))

    chosen = deal(True, limit and limit // _CASES_PER_VAR)
    chosen += deal(False, limit and limit - len(chosen))
    return sorted(chosen, key=lambda case: (case.repository, case.commit, case.path, case.start))
