"""Characters saved, and how often suggestions are shown and right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from jdrift_eval.bench.results import Keys, Prediction


@dataclass(frozen=True)
class TypingRow:
    by: str
    """`all`, `java`, `site` or `member`."""
    group: str
    cases: int
    characters: int
    saved: float
    """One less the keys pressed for each character."""
    requests: int
    shown: float | None
    shown_right: float | None
    """Key by key, so a wrong one counts for as long as it stays."""
    suggestions_right: float | None
    """Each counts once."""


def summarise_typing(predictions: Iterable[Prediction]) -> list[TypingRow]:
    groups: dict[tuple[str, str], list[tuple[str, Keys]]] = defaultdict(list)
    for one in predictions:
        for site, keys in (one.typing or {}).items():
            for group in _groups(one, site):
                groups[group].append((one.case.id, keys))
    order = ["all", "java", "member", "site"]
    ordered = sorted(groups, key=lambda key: (order.index(key[0]), key[1].zfill(2)))
    return [_row(*key, groups[key]) for key in ordered]


def _groups(one: Prediction, site: str) -> Iterator[tuple[str, str]]:
    java = str(one.case.java or "unknown")
    return iter([("all", ""), ("java", java), ("member", one.case.feature), ("site", site)])


def _row(by: str, group: str, tallies: list[tuple[str, Keys]]) -> TypingRow:
    total = Keys(*map(sum, zip(*(keys for _, keys in tallies), strict=True)))
    return TypingRow(
        by,
        group,
        cases=len({case for case, _ in tallies}),
        characters=total.characters,
        saved=1 - total.keys / max(1, total.characters),
        requests=total.requests,
        shown=total.shown / total.requests if total.requests else None,
        shown_right=total.right / total.shown if total.shown else None,
        suggestions_right=total.right / (total.shown - total.repeated)
        if total.shown > total.repeated
        else None,
    )
