"""Chooses a run's cases. A larger limit only adds to what a smaller one chose."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice, zip_longest

from jdrift.scoring.masking import Scenario
from jdrift.storage import digest
from jdrift_training.dataset.cases import MaskedCase

Cell = tuple[int, ...]


def cell_of(case: MaskedCase) -> Cell:
    """Sorts by version, and then in the study's order of scenarios."""
    return case.java or 0, list(Scenario).index(case.scenario)


def choose(
    cases: Iterable[MaskedCase],
    limit: int | None,
    seed: int,
    cell_of: Callable[[MaskedCase], Cell] = cell_of,
) -> list[MaskedCase]:
    """Shares the limit equally among the cells. Returns them file by file."""
    cells: dict[Cell, list[tuple[str, MaskedCase]]] = defaultdict(list)

    def first(ranked: list[tuple[str, MaskedCase]]) -> list[tuple[str, MaskedCase]]:
        return sorted(dict(ranked).items())[:limit]

    for case in cases:
        ranked = cells[cell_of(case)]
        ranked.append((digest(seed, case.id), case))
        if limit and len(ranked) > 2 * limit:
            ranked[:] = first(ranked)
    rounds = zip_longest(*(first(cells[cell]) for cell in sorted(cells)))
    chosen = islice((pair[1] for pairs in rounds for pair in pairs if pair), limit)
    return sorted(chosen, key=lambda case: (case.repository, case.commit, case.path, case.start))
