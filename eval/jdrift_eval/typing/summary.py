"""The keys saved beyond an IDE, the lines that come whole, and how often a suggestion is wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.results import Keys, Prediction
from jdrift_training.bootstrap import Interval, ratio_interval

_ORDER = ("all", "java", "member", "site")


@dataclass(frozen=True)
class TypingRow:
    """docs/bench.md defines each figure. One that an older run did not count is None."""

    by: str
    group: str
    cases: int
    characters: int
    saved: float
    ide_keys: int | None
    saved_beyond_ide: float | None
    saved_beyond_ide_interval: Interval | None
    lines: int | None
    whole_lines: float | None
    long_acceptances: float | None
    requests: int
    shown: float | None
    shown_right: float | None
    suggestions_right: float | None
    suggestions_wrong: float | None


def summarise_typing(predictions: Iterable[Prediction]) -> list[TypingRow]:
    groups: dict[tuple[str, str], list[tuple[Prediction, Keys]]] = defaultdict(list)
    for one in predictions:
        for site, keys in (one.typing or {}).items():
            for group in _groups(one, site):
                groups[group].append((one, keys))
    typed = (key for key, tallies in groups.items() if any(keys.keys for _, keys in tallies))
    ordered = sorted(typed, key=lambda key: (_ORDER.index(key[0]), key[1].zfill(2)))
    return [_row(*key, groups[key]) for key in ordered]


def total_of(tallies: Iterable[Keys]) -> Keys:
    return Keys(*map(sum, zip(*tallies, strict=True)))


def _groups(one: Prediction, site: str) -> Iterator[tuple[str, str]]:
    java = str(one.case.java or "unknown")
    return iter([("all", ""), ("java", java), ("member", one.case.feature), ("site", site)])


def _unit(one: Prediction) -> str:
    """The cases of one commit are alike, so they are resampled together."""
    return one.case.commit if one.case.scenario == Scenario.COMMIT else one.case.id


def _row(by: str, group: str, tallies: list[tuple[Prediction, Keys]]) -> TypingRow:
    total = total_of(keys for _, keys in tallies)
    suggestions = total.shown - total.repeated
    savings = [(_unit(one), keys.ide_keys - keys.keys, keys.ide_keys) for one, keys in tallies]
    return TypingRow(
        by,
        group,
        cases=len({one.case.id for one, _ in tallies}),
        characters=total.characters,
        saved=1 - total.keys / max(1, total.characters),
        ide_keys=total.ide_keys or None,
        saved_beyond_ide=_share(total.ide_keys - total.keys, total.ide_keys),
        saved_beyond_ide_interval=ratio_interval(savings) if total.ide_keys else None,
        lines=total.lines or None,
        whole_lines=_share(total.whole_lines, total.lines),
        long_acceptances=_share(total.long_acceptances, total.acceptances),
        requests=total.requests,
        shown=_share(total.shown, total.requests),
        shown_right=_share(total.right, total.shown),
        suggestions_right=_share(total.right, suggestions),
        suggestions_wrong=_share(total.wrong, suggestions) if total.ide_keys else None,
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
