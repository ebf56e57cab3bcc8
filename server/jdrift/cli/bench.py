from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli.bench_metrics import (
    SETTINGS,
    bench_compiles,
    bench_exact,
    bench_tokens,
    bench_typing,
)
from jdrift.cli.bench_options import SampleOptions, SubjectOptions
from jdrift.cli.loading import Base, NeededDevice
from jdrift.cli.output import JsonOption
from jdrift.completion.request import Ablation
from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.scoring.masking import STUDY_SCENARIOS, Scenario

_SCENARIOS = (*STUDY_SCENARIOS, Scenario.IDIOM)
_OTHER_SCENARIOS: dict[str, Sequence[str]] = {
    "typing": (Scenario.MEMBER, Scenario.FILE),
    "mrr": SETTINGS,
    "bugs": (),
}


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
            help="Only token, construct, block or idiom; for MRR, static, dynamic or maintenance."
        ),
    ] = None,
    metric: Annotated[
        Literal["exact", "typing", "compiles", "mrr", "bugs"],
        typer.Option(
            help="Exact match; keys saved beside an IDE; javac's verdict; each token's rank; or the"
            " entropy of fixed lines."
        ),
    ] = "exact",
    git: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="For typing: type the lines that these commits added."),
    ] = None,
    classpath: Annotated[
        list[str] | None,
        typer.Option(help="For compiles: a path list, or a file that holds one; repeatable."),
    ] = None,
    processors: Annotated[
        bool,
        typer.Option(
            "--processors", help="For compiles: run the classpath's annotation processors."
        ),
    ] = False,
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
    known: Sequence[str] = _OTHER_SCENARIOS.get(metric, _SCENARIOS)
    if wrong := next((one for one in scenario or () if one not in known), None):
        raise JdriftError(
            f"--metric {metric} has no scenario {wrong}: it has {', '.join(known) or 'none'}"
        )
    if git is not None and (metric != "typing" or scenario):
        raise JdriftError("--git is for --metric typing, with no --scenario")
    if mirrors and metric != "bugs":
        raise JdriftError("--mirrors is for --metric bugs: drop it")
    if (classpath or processors) and metric != "compiles":
        raise JdriftError("--classpath and --processors are for --metric compiles: add that")
    if metric in ("mrr", "bugs") and (server or mode or without or java or out or batch):
        raise JdriftError(
            f"--metric {metric} has no --server, --mode, --without, --java, --out or --batch"
        )
    if metric == "typing" and mode == "paper":
        raise JdriftError("--metric typing is for the editor's mode: drop --mode")
    if server is not None and (model or mode == "paper"):
        raise JdriftError("a server uses its own model, as an editor: drop --model and --mode")
    if without and (server is not None or mode == "paper"):
        raise JdriftError("--without is for the editor's mode, in this process: drop it")

    sample = SampleOptions(path, part, corpus, java or (), scenario or (), limit, seed, git)
    subject = SubjectOptions(model, base, device, mode, without or (), server, batch)
    out = out and out.resolve()
    if metric == "exact":
        bench_exact(sample, subject, out, as_json)
    elif metric == "typing":
        bench_typing(sample, subject, out, as_json)
    elif metric == "compiles":
        bench_compiles(sample, subject, out, as_json, classpath or (), processors)
    else:
        bench_tokens(metric, sample, subject, mirrors, as_json)
