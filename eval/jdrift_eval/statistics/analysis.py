"""Every test that some results files and counts tables allow."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jdrift.errors import JdriftError
from jdrift_eval.bench.results import Prediction, Run, read_run
from jdrift_eval.bench.summary import by_cell
from jdrift_eval.statistics.counts import (
    Counts,
    ModelTallies,
    Tally,
    beside_reference,
    read_counts,
    read_summary,
    reference_among,
)
from jdrift_eval.statistics.eras import Era, compare_eras
from jdrift_eval.statistics.idioms import IdiomScore, compare_idioms
from jdrift_eval.statistics.new_apis import NewApis, compare_new_apis
from jdrift_eval.statistics.paired import Pairing, compare_runs
from jdrift_eval.statistics.versions import VersionComparison, compare_versions
from jdrift_eval.typing.summary import TypingRow, summarise_typing

_EVERY_ROW = dict.fromkeys(("test", "model", "java", "scenario", "odds_ratio", "p_adjusted"))


@dataclass(frozen=True)
class StatisticalAnalysis:
    runs: dict[str, Run] = field(default_factory=dict)
    """The runs, by the label that the rows give as their model."""
    tallies: dict[str, list[Tally]] = field(default_factory=dict)
    versions: list[VersionComparison] = field(default_factory=list)
    eras: list[Era] = field(default_factory=list)
    pairings: list[Pairing] = field(default_factory=list)
    new_apis: list[NewApis] = field(default_factory=list)
    idioms: list[IdiomScore] = field(default_factory=list)
    typing: dict[str, list[TypingRow]] = field(default_factory=dict)
    """The rows of each run of `--metric typing`, by label. Such a run is in no other field."""
    notices: list[str] = field(default_factory=list)

    def rows(self) -> list[dict[str, Any]]:
        results = (*self.versions, *self.eras, *self.pairings, *self.new_apis, *self.idioms)
        typed = (
            {"test": "typing", "model": label, **vars(row)}
            for label, rows in self.typing.items()
            for row in rows
        )
        return [_EVERY_ROW | row for row in (*map(vars, results), *typed)]


def analyse(paths: list[Path], reference: int | None = None) -> StatisticalAnalysis:
    """Runs every test that these files allow. Later runs are paired with the first."""
    kinds = {path: _first_mark(path) for path in paths}
    runs = {path: read_run(path) for path in paths if kinds[path] == "{"}
    typed = {path: run for path, run in runs.items() if any(p.typing for p in run.predictions)}
    runs = {path: run for path, run in runs.items() if path not in typed}
    scored = {path: ModelTallies(run.header.model, _tallies(run)) for path, run in runs.items()}
    scored |= {path: read_summary(path) for path in paths if kinds[path] == "["}
    counts = [row for path in paths if path not in {*scored, *typed} for row in read_counts(path)]
    analysis = StatisticalAnalysis(tallies=tallies_in(counts))
    for path, label in _labels({path: run.header.model for path, run in typed.items()}).items():
        analysis.typing[label] = summarise_typing(typed[path].predictions)
    if reference and any(row.reference != reference for row in counts):
        raise JdriftError("a counts table has Java 8 as its reference: leave out --reference")

    labels = _labels({path: model for path, (model, _) in scored.items()})
    for path, (_, tallies) in scored.items():
        label, java = labels[path], reference_among((t.java for t in tallies), reference)
        analysis.tallies[label] = tallies
        counts += beside_reference(label, tallies, java)
        if len({tally.java for tally in tallies} - {None}) < 2:
            analysis.notices.append(f"{path} has no two Java versions to compare")
        if run := runs.get(path):
            _add_run(analysis, label, run, java)
    return replace(analysis, versions=compare_versions(counts))


def analyse_runs(runs: dict[str, Run], reference: int) -> StatisticalAnalysis:
    analysis = StatisticalAnalysis()
    counts: list[Counts] = []
    for label, run in runs.items():
        analysis.tallies[label] = _tallies(run)
        counts += beside_reference(label, analysis.tallies[label], reference)
        _add_run(analysis, label, run, reference)
    return replace(analysis, versions=compare_versions(counts))


def tallies_in(counts: list[Counts]) -> dict[str, list[Tally]]:
    tallies: dict[str, dict[Tally, None]] = {}
    for row in counts:
        own = Tally(row.java, row.scenario, row.right, row.wrong)
        base = Tally(row.reference, row.scenario, row.reference_right, row.reference_wrong)
        tallies.setdefault(row.model, {}).update(dict.fromkeys((own, base)))
    return {model: list(cells) for model, cells in tallies.items()}


def _add_run(analysis: StatisticalAnalysis, label: str, run: Run, reference: int | None) -> None:
    earlier: list[Prediction] = []
    for against, first in list(analysis.runs.items())[:1]:
        earlier = first.predictions
        pairings = compare_runs(label, run.predictions, against, first.predictions)
        analysis.pairings.extend(pairings)
        if not pairings:
            analysis.notices.append(f"{run.path} shares no case with {first.path}")
    analysis.runs[label] = run
    analysis.eras.extend(eras := compare_eras(label, run.predictions, reference))
    if not eras:
        analysis.notices.append(f"{run.path} has too few repositories for intervals over them")
    analysis.new_apis.extend(compare_new_apis(label, run.predictions))
    analysis.idioms.extend(compare_idioms(label, run.predictions, earlier))


def _first_mark(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1000).lstrip()[:1]


def _tallies(run: Run) -> list[Tally]:
    cells = ((cell, sum(one.is_right for one in cell)) for cell in by_cell(run.predictions))
    return [
        Tally(cell[0].case.java, cell[0].case.scenario.value, right, len(cell) - right)
        for cell, right in cells
    ]


def _labels(models: dict[Path, str]) -> dict[Path, str]:
    """A model that is in several files takes each file's name too."""
    uses, stems = Counter(models.values()), Counter(path.stem for path in models)
    return {
        path: model
        if uses[model] == 1
        else f"{model} ({path if stems[path.stem] > 1 else path.stem})"
        for path, model in models.items()
    }
