"""The study's section 3.2: are methods that use APIs from after Java 8 harder to complete?"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from jdrift.java.lexer import words
from jdrift.scoring.masking import STUDY_SCENARIOS, Scenario
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.summary import by_cell
from jdrift_eval.statistics.versions import Odds, fisher_family
from jdrift_training.dataset.records import TRAINING_JAVA

_SUBSETS = 100
# The study's Table 6. Each is found as a run of tokens, whatever the receiver's type.
_STUDY_LIST = {
    9: "List.of( Set.of( Map.of( .takeWhile( .iterate( .dropWhile( .ifPresentOrElse(",
    10: "List.copyOf( orElseThrow(",
    11: "isBlank( lines( strip( stripLeading( stripTrailing( repeat( Files.writeString("
    " Files.readString( HttpClient HttpRequest HttpResponse",
    12: "indent( transform( Files.mismatch( Collectors.teeing("
    " NumberFormat.getCompactNumberInstance(",
    13: "newFileSystem( stripIndent( translateEscapes( formatted(",
}


@dataclass(frozen=True)
class NewApis(Odds):
    model: str
    found_by: str
    java: int | None
    """None for all the versions after 8 together."""
    scenario: Scenario
    n: int
    exact_match: float
    """On the cases whose method uses a new API."""
    others_exact_match: float
    subsets: list[float]
    """Exact match on random sets of `n` other cases. Empty if there are too few of those."""
    test: str = "new-apis"


def compare_new_apis(model: str, predictions: list[Prediction]) -> list[NewApis]:
    studied = (one for one in predictions if one.case.scenario in STUDY_SCENARIOS)
    modern = [one for one in studied if (one.case.java or 0) > TRAINING_JAVA]
    cells = [(cell[0].case.java, cell[0].case.scenario, cell) for cell in by_cell(modern)]
    if len({java for java, _, _ in cells}) > 1:
        cells += [
            (None, s, [one for one in modern if one.case.scenario == s]) for s in STUDY_SCENARIOS
        ]

    results = []
    for found_by, is_new in _DETECTORS.items():
        sides = [(java, scenario, *_sides(cell, is_new)) for java, scenario, cell in cells]
        sides = [side for side in sides if side[2] and side[3]]
        odds = fisher_family([[_row(old), _row(new)] for _, _, new, old in sides])
        results += [
            NewApis(
                **vars(verdict),
                model=model,
                found_by=found_by,
                java=java,
                scenario=scenario,
                n=len(new),
                exact_match=fmean(new),
                others_exact_match=fmean(old),
                subsets=_subsets(old, len(new)),
            )
            for (java, scenario, new, old), verdict in zip(sides, odds, strict=True)
        ]
    return results


def on_the_study_list(prediction: Prediction) -> bool:
    case = prediction.case
    method = _spaced(case.method)
    lists = (names for since, names in _STUDY_LIST.items() if since <= (case.java or 0))
    return any(_spaced(name) in method for names in lists for name in names.split())


_DETECTORS: dict[str, Callable[[Prediction], bool]] = {
    "JDK table": lambda prediction: bool(prediction.new_apis),
    "study's list": on_the_study_list,
}


def _spaced(code: str) -> str:
    return f" {' '.join(words(code))} "


def _sides(
    cell: list[Prediction], is_new: Callable[[Prediction], bool]
) -> tuple[list[bool], list[bool]]:
    sides: dict[bool, list[bool]] = {True: [], False: []}
    for one in cell:
        sides[is_new(one)].append(one.is_right)
    return sides[True], sides[False]


def _row(outcomes: list[bool]) -> list[int]:
    return [sum(outcomes), len(outcomes) - sum(outcomes)]


def _subsets(outcomes: list[bool], size: int) -> list[float]:
    chance = random.Random(0)
    count = _SUBSETS if size <= len(outcomes) else 0
    return [fmean(chance.sample(outcomes, size)) for _ in range(count)]
