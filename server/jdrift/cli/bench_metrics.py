"""A function for each metric of `jdrift bench`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from jdrift.cli.bench_options import SampleOptions, SubjectOptions
from jdrift.cli.loading import loaded, stored_model
from jdrift.errors import JdriftError
from jdrift.progress import Progress
from jdrift.scoring.masking import TYPED_SCENARIOS
from jdrift.terminal import notice, print_json, print_table, print_tables, progress_line

if TYPE_CHECKING:
    from jdrift_eval.bench.results import Run
    from jdrift_eval.report.tables import Table
    from jdrift_training.dataset.cases import MaskedCase

SETTINGS: list[Literal["static", "dynamic", "maintenance"]] = ["static", "dynamic", "maintenance"]


def bench_exact(
    sample: SampleOptions, subject: SubjectOptions, out: Path | None, as_json: bool
) -> None:
    from jdrift_eval.bench.summary import summarise
    from jdrift_eval.report.tables import features_table, summary_table

    with progress_line() as progress:
        progress(f"Reading {sample.path}")
        run = _ask(sample, sample.draw(sample.candidates()), subject, out, progress)
    cells = summarise(run)
    _report(run, map(asdict, cells), as_json, summary_table(cells), features_table(cells))


def bench_typing(
    sample: SampleOptions, subject: SubjectOptions, out: Path | None, as_json: bool
) -> None:
    from jdrift_eval.report.tables import typing_table
    from jdrift_eval.typing.summary import summarise_typing

    with progress_line() as progress:
        progress(f"Reading {sample.path}")
        run = _ask(sample, _typing_cases(sample), subject, out, progress)
    rows = summarise_typing(run.predictions)
    _report(run, map(asdict, rows), as_json, typing_table(rows))


def _typing_cases(sample: SampleOptions) -> list["MaskedCase"]:
    from jdrift_eval.typing.cases import draw, typing_cases
    from jdrift_eval.typing.commits import commit_cases

    if history := sample.suite.history:
        return commit_cases(history, sample.limit, sample.seed, sample.versions)
    if [*(folders := sample.suite.folders).values()] != [sample.path.resolve()]:
        raise JdriftError("--metric typing needs a Java project, not a dataset: name one")
    cases = (
        case
        for case in typing_cases(*next(iter(folders.items())))
        if case.scenario in (sample.scenarios or TYPED_SCENARIOS)
        and (not sample.versions or case.java in sample.versions)
    )
    return draw(cases, sample.limit, sample.seed)


def bench_compiles(
    sample: SampleOptions,
    subject: SubjectOptions,
    out: Path | None,
    as_json: bool,
    classpath: Sequence[str],
    processors: bool,
) -> None:
    from jdrift_eval.compiles.classpath import read_classpath
    from jdrift_eval.compiles.judge import open_judge
    from jdrift_eval.compiles.summary import summarise_verdicts
    from jdrift_eval.report.tables import compiles_table

    project, libraries = sample.path.resolve(), read_classpath(classpath, notice)
    with progress_line() as progress:
        progress(f"Reading {sample.path}")
        if [*sample.suite.folders.values()] != [project]:
            raise JdriftError("--metric compiles needs a Java project, not a dataset: name one")
        with open_judge(project, libraries, processors, progress) as judge:
            cases = judge.choose(sample.candidates, sample.draw)
            if warning := judge.compilation().warning:
                notice(warning)
            run = judge.judged(_ask(sample, cases, subject, out, progress), progress)
    rows = [
        row for row in summarise_verdicts(run) if not sample.versions or row.java in sample.versions
    ]
    _report(run, (row.as_json() for row in rows), as_json, compiles_table(rows))


def bench_tokens(
    metric: str, sample: SampleOptions, subject: SubjectOptions, mirrors: Path | None, as_json: bool
) -> None:
    """`mrr` and `bugs`, which judge one token at a time."""
    from jdrift_eval.words.bench import WordBench
    from jdrift_training.dataset.records import Part
    from jdrift_training.nlm.projects import sides_of

    with progress_line() as progress:
        sides = sides_of(sample.path.resolve(), Part(sample.part), sample.corpus)
        model = loaded(stored_model(progress, subject.model, subject.base), subject.device)
        judge = WordBench(model, *sides, sample.limit, sample.seed, progress)
        settings = [one for one in SETTINGS if one in sample.scenarios]
        rows, table = judge.ranks(settings) if metric == "mrr" else judge.bugs(mirrors)
    if as_json:
        print_json(rows)
    else:
        print_tables([table])


def _ask(
    sample: SampleOptions,
    cases: list["MaskedCase"],
    subject: SubjectOptions,
    out: Path | None,
    progress: Progress,
) -> "Run":
    from jdrift_eval.bench.run import run_benchmark

    sample.check(cases)
    suite, source = sample.suite, sample.path.resolve()
    return run_benchmark(subject.load(suite, progress), suite, cases, source, out, progress)


def _report(
    run: "Run", rows: Iterable[object], as_json: bool, main: "Table", *more: "Table"
) -> None:
    from jdrift_eval.bench.departures import departures_of

    if as_json:
        print_json(list(rows))
    else:
        print_table(main.headings, main.rows)
        for table in (one for one in more if one.records):
            print()
            print_tables([table])
    notice(departures_of(run.header))
    notice(f"{run.header.model}, {run.header.mode} mode; the predictions are in {run.path}")
