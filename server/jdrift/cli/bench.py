import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli.loading import Base, NeededDevice, announced, loaded, stored_model
from jdrift.cli.output import JsonOption
from jdrift.completion.request import Ablation
from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.scoring.masking import Scenario
from jdrift.terminal import notice, print_json, print_table, print_tables, progress_line

_SETTINGS: list[Literal["static", "dynamic", "maintenance"]] = ["static", "dynamic", "maintenance"]


def bench(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A Java project, a dataset, or the study's files."),
    ],
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most cases, shared by versions and scenarios.")
    ] = None,
    java: Annotated[list[int] | None, typer.Option(help="Only this version; repeatable.")] = None,
    scenario: Annotated[
        list[str] | None,
        typer.Option(
            help="Only token, construct or block; for MRR, static, dynamic or maintenance."
        ),
    ] = None,
    metric: Annotated[
        Literal["exact", "mrr", "bugs"],
        typer.Option(help="Exact match; each token's rank; or the entropy of fixed lines."),
    ] = "exact",
    mirrors: Annotated[
        Path | None, typer.Option(help="For bugs: a dataset's git histories.")
    ] = None,
    mode: Annotated[
        Literal["editor", "paper"] | None,
        typer.Option(help="All that is deployed, or the raw fp32 model on the method alone."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A hub name, a folder or a checkpoint; else the one in use.")
    ] = None,
    base: Base = None,
    without: Annotated[
        list[Ablation] | None, typer.Option(help="Leave this out; repeatable.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Ask this language server, over stdio.")
    ] = None,
    part: Annotated[
        Literal["test", "evaluation", "train"], typer.Option("--set", help="Of a dataset.")
    ] = "test",
    corpus: Annotated[
        Path | None, typer.Option(help="A dataset's corpus, if it has moved.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The file that keeps the predictions.")] = None,
    seed: int = 0,
    batch: Annotated[
        int | None, typer.Option(min=1, help="Cases at once, for a study's model; 32 on CUDA.")
    ] = None,
    device: NeededDevice = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Score the deployed model for each Java version. Run it again to resume."""
    from jdrift_eval.bench.run import run_benchmark
    from jdrift_eval.bench.sampling import choose
    from jdrift_eval.bench.subjects import Deployed, OverLsp, Raw, Subject
    from jdrift_eval.bench.suites import open_suite
    from jdrift_eval.bench.summary import summarise
    from jdrift_eval.report.tables import summary_table
    from jdrift_training.dataset.records import Part

    known: Sequence[str] = [*Scenario] if metric == "exact" else _SETTINGS * (metric == "mrr")
    if wrong := next((one for one in scenario or () if one not in known), None):
        raise JdriftError(
            f"--metric {metric} has no scenario {wrong}: it has {', '.join(known) or 'none'}"
        )
    if mirrors and metric != "bugs":
        raise JdriftError("--mirrors is for --metric bugs: drop it")
    if metric != "exact":
        from jdrift_eval.words.bench import WordBench
        from jdrift_training.nlm.projects import sides_of

        if server or mode or without or java or out or batch:
            raise JdriftError(
                f"--metric {metric} has no --server, --mode, --without, --java, --out or --batch"
            )
        with progress_line() as progress:
            sides = sides_of(path.resolve(), Part(part), corpus)
            judge = WordBench(
                loaded(stored_model(progress, model, base), device), *sides, limit, seed, progress
            )
            settings = [one for one in _SETTINGS if one in (scenario or ())]
            rows, table = judge.ranks(settings) if metric == "mrr" else judge.bugs(mirrors)
        if as_json:
            print_json(rows)
        else:
            print_tables([table])
        return
    if server is not None and (model or mode == "paper"):
        raise JdriftError("a server uses its own model, as an editor: drop --model and --mode")
    if without and (server is not None or mode == "paper"):
        raise JdriftError("--without is for the editor's mode, in this process: drop it")
    with progress_line() as progress:
        progress(f"Reading {path}")
        suite = open_suite(path.resolve(), Part(part), seed, corpus)
        wanted = (
            case
            for case in suite.cases()
            if (not java or case.java in java) and case.scenario in (scenario or Scenario)
        )
        if not (cases := choose(wanted, limit, seed)):
            which = "such " if java or scenario else ""
            raise JdriftError(
                f"{path} has no {which}cases: it needs methods of 2 to 49 statements outside tests,"
                " or a dataset's test set"
            )
        subject: Subject
        if server is not None:
            subject = OverLsp(_split(server))
        else:
            is_raw = mode == "paper" if mode else not (suite.folders or without)
            stored, ablations = (
                stored_model(progress, model, base),
                tuple(sorted({*(without or ())})),
            )
            subject = Raw(stored, device, batch) if is_raw else Deployed(stored, device, ablations)
            announced(subject.model, device)
        if batch and batch > 1 and not (isinstance(subject, Raw) and subject.batch):
            notice("one case at a time: only a study's model, in the paper's mode, takes batches")
        run = run_benchmark(subject, suite, cases, path.resolve(), out and out.resolve(), progress)

    for missing in sorted(set(java or ()) - {case.java for case in cases}):
        notice(f"there are no cases for Java {missing}")
    cells = summarise(run)
    if as_json:
        print_json([asdict(cell) for cell in cells])
    else:
        table = summary_table(cells)
        print_table(table.headings, table.rows)
    notice(f"{run.header.model}, {run.header.mode} mode; the predictions are in {run.path}")


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise JdriftError(f"--server is not a command: {error}") from error
    if not words:
        raise JdriftError('--server needs a command, as in "jdrift serve"')
    # The server runs in a scratch folder.
    return [str(Path(word).absolute()) if Path(word).is_file() else word for word in words]
