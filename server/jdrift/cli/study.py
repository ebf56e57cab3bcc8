from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli.output import JsonOption
from jdrift.storage import alone_with, data_home, write_atomically
from jdrift.terminal import notice, print_json, print_tables, progress_line


def study(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SOURCE]...", help="As for `jdrift corpus`."),
    ] = None,
    preset: Annotated[
        Literal["laptop", "paper"], typer.Option(help="Hours on two cores, or weeks on a GPU.")
    ] = "laptop",
    model: Annotated[str | None, typer.Option(help="A T5 in place of the preset's.")] = None,
    out: Annotated[Path | None, typer.Option(help="The study's folder.")] = None,
    mirrors: Annotated[Path | None, typer.Option(help="As for `jdrift corpus`.")] = None,
    test_methods: Annotated[int, typer.Option(min=1, help="As for `jdrift dataset`.")] = 5000,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the time needed, and what the corpus lacks.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the whole study, from repositories to a report. Run it again to resume."""
    from jdrift_eval.study import forecast, report
    from jdrift_eval.study.findings import Findings
    from jdrift_eval.study.folder import REPORT_FILE, STUDY_FILE, first_model, open_study
    from jdrift_eval.study.presets import PRESETS
    from jdrift_eval.study.run import run_study
    from jdrift_training.finetune.workers import leading

    folder = (out or data_home() / "studies" / preset).resolve()
    settings = PRESETS[preset].model_copy(update={"models": (model,)} if model else {})
    with leading(), alone_with(folder / STUDY_FILE), progress_line() as progress:
        opened = open_study(
            folder, settings, sources or [], mirrors, test_methods, progress, notice
        )
        shortfalls = forecast.shortfalls(opened.dataset)
        if dry_run and not as_json:  # first, since it needs no model
            print_tables([report.shortfall_table(shortfalls)])
        name = opened.beginning.model or first_model(settings, progress, notice)
        if dry_run:
            times = forecast.time_needed(opened, name, progress)
        else:
            run_study(opened := opened.begin_with(name), name, progress)
            progress("Writing the report")
            findings = Findings(opened)
            write_atomically(folder / REPORT_FILE, report.render_study(findings))

    if dry_run and as_json:
        print_json({"model": name, "hours": times, "corpus": list(map(asdict, shortfalls))})
    elif dry_run:
        print()
        print_tables([report.time_table(name, times)])
    else:
        if as_json:
            print_json(findings.rows())
        else:
            tables = report.gains_table, report.idiom_gains_table, report.contrasts_table
            print_tables(table(findings) for table in tables)
        notice(f"the report is in {folder / REPORT_FILE}")
