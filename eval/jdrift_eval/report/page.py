"""One HTML file that needs nothing else, and runs no script."""

import random
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path

import jinja2

from jdrift.scoring.masking import Scenario
from jdrift_eval.bench.results import Prediction, Run
from jdrift_eval.bench.summary import summarise
from jdrift_eval.compiles.summary import summarise_verdicts
from jdrift_eval.report import figures, tables
from jdrift_eval.statistics.analysis import StatisticalAnalysis, tallies_in
from jdrift_eval.statistics.counts import read_counts
from jdrift_eval.statistics.new_apis import NewApis
from jdrift_eval.statistics.versions import compare_versions
from jdrift_training.dataset.records import TRAINING_JAVA

# From java-generalization/java-generalization-replication, under the MIT licence.
STUDY_COUNTS = Path(__file__).with_name("study-counts.csv")
_FAILURES_PER_SCENARIO = 4
_MEANINGS = {
    Scenario.TOKEN: "the end of a statement",
    Scenario.CONSTRUCT: "a condition",
    Scenario.BLOCK: "a whole block",
    Scenario.IDIOM: "syntax or an API newer than Java 8, with which the suggestion has to begin",
    Scenario.VAR: "the idiom that is a project's habit",
}


def render(analysis: StatisticalAnalysis, page: str = "page.html", **more: object) -> str:
    """Another `page` extends this one, and is given `more`."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    new_apis: dict[tuple[str, str], list[NewApis]] = defaultdict(list)
    for row in analysis.new_apis:
        new_apis[row.model, row.found_by].append(row)
    runs, tallies = analysis.runs.items(), list(chain(*analysis.tallies.values()))
    return pages.get_template(page).render(
        **more,
        runs=analysis.runs,
        notices=analysis.notices,
        by_version={label: tables.by_version_table(own) for label, own in analysis.tallies.items()},
        typing={label: tables.typing_table(rows) for label, rows in analysis.typing.items()},
        scenarios=dict.fromkeys(one.scenario for one in tallies),
        meanings=_MEANINGS,
        exact_match=any(one.java for one in tallies)
        and figures.exact_match_figure(analysis.tallies, tallies_in(read_counts(STUDY_COUNTS))),
        crystal_bleu={label: figures.crystal_bleu_figure(run) for label, run in runs},
        new_apis={key: figures.new_apis_figure(rows) for key, rows in new_apis.items()},
        scores={label: tables.summary_table(summarise(run)) for label, run in runs},
        compiles={label: tables.compiles_table(summarise_verdicts(run)) for label, run in runs},
        rejected={label: _sample_rejected(run) for label, run in runs},
        versions=_beside_the_study(analysis),
        idioms=tables.idioms_tables(analysis.idioms),
        eras=tables.eras_table(analysis.eras),
        pairings=tables.pairings_table(analysis.pairings),
        new_apis_table=tables.new_apis_table(analysis.new_apis),
        failures={label: _sample_failures(run) for label, run in runs},
    )


def _beside_the_study(analysis: StatisticalAnalysis) -> tables.Table:
    study = {(r.model, r.java, r.scenario): r for r in compare_versions(read_counts(STUDY_COUNTS))}
    table = tables.versions_table(analysis.versions)
    records = []
    for row, own in zip(analysis.versions, table.records, strict=True):
        records.append(record := dict(own))
        for model in ("scratch", "pretrained"):
            theirs = study.get((model, row.java, row.scenario))
            record[f"study, {model}"] = tables.odds_text(
                theirs if row.reference == TRAINING_JAVA else None
            )
    return tables.Table(table.title, records)


def _sample_failures(run: Run) -> list[Prediction]:
    return _sample([one for one in run.predictions if not one.is_right])


def _sample_rejected(run: Run) -> list[Prediction]:
    return _sample([one for one in run.predictions if one.verdict and one.verdict.errors])


def _sample(wrong: list[Prediction]) -> list[Prediction]:
    """The scenarios take turns."""
    random.Random(0).shuffle(wrong)
    own = (
        [p for p in wrong if p.case.scenario == one][:_FAILURES_PER_SCENARIO] for one in Scenario
    )
    return list(filter(None, chain(*zip_longest(*own))))
