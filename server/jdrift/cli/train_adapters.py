"""The trainings that end at the gate, and install what passes it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jdrift.cli.adapter import chosen_workspace, existing_folder
from jdrift.cli.loading import stored_model
from jdrift.cli.output import JsonOption
from jdrift.cli.train_options import Minutes, Rate
from jdrift.errors import JdriftError
from jdrift.inference.router import MAX_LEVEL
from jdrift.models.adapters.registry import Registry
from jdrift.storage import data_home
from jdrift.terminal import notice, print_json, progress_line

if TYPE_CHECKING:
    from jdrift_eval.adapt.pipeline import Outcome

GateCases = Annotated[int, typer.Option(min=30, help="Held-out cases to judge the result on.")]
Out = Annotated[Path | None, typer.Option(help="The folder in which to keep what is trained.")]


def adapter(
    java: Annotated[
        list[int], typer.Option(min=1, max=MAX_LEVEL, help="Repeatable: each gets an adapter.")
    ],
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="As for `jdrift corpus`.")
    ] = None,
    workspace: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Serve it only below this folder.")
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Serve it everywhere, though the code is your own.")
    ] = False,
    full: Annotated[
        bool,
        typer.Option("--full", help="Train every weight, as the paper did, and install nothing."),
    ] = False,
    minutes: Minutes = 30,
    learning_rate: Rate = None,
    gate_cases: GateCases = 300,
    mirrors: Annotated[Path | None, typer.Option(help="As for `jdrift corpus`.")] = None,
    out: Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train an adapter for a level, and serve it if it proves better."""
    from jdrift_eval.adapt.data import dataset_of, is_default
    from jdrift_eval.adapt.pipeline import Adaptation
    from jdrift_training.finetune.workers import leading

    sources, levels = sources or [], list(dict.fromkeys(java))
    with leading(), progress_line() as progress:
        if not (share or workspace or is_default(sources)):
            workspace = _only_folder(sources)
        workspace = chosen_workspace(workspace, share)
        stored = stored_model(progress)
        assumed = levels[0] if len(levels) == 1 else None
        with dataset_of(sources, mirrors, assumed, progress, notice) as dataset:
            adaptation = Adaptation(
                stored, dataset, workspace, _kept(out), minutes, gate_cases, learning_rate, progress
            )
            for level in levels:
                adaptation.require_enough(level)
            outcomes = [adaptation.for_level(level, full) for level in levels]
    _report(outcomes, Registry(stored.manifest, workspace=workspace), as_json)


def project(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The workspace.")] = Path(),
    java: Annotated[
        int | None, typer.Option(min=1, help="The level of files whose build states none.")
    ] = None,
    minutes: Minutes = 30,
    learning_rate: Rate = None,
    gate_cases: GateCases = 300,
    out: Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train an adapter on one workspace, and serve it there if it proves better."""
    from jdrift_eval.adapt.data import dataset_of
    from jdrift_eval.adapt.pipeline import Adaptation
    from jdrift_training.finetune.workers import leading

    with leading(), progress_line() as progress:
        workspace = existing_folder(folder)
        stored = stored_model(progress)
        with dataset_of([str(workspace)], None, java, progress, notice) as dataset:
            adaptation = Adaptation(
                stored, dataset, workspace, _kept(out), minutes, gate_cases, learning_rate, progress
            )
            adaptation.require_enough(None)
            outcome = adaptation.for_project()
    if (share := outcome.share_read) < 1:
        notice(f"the time allowed only {share:.0%} of a pass: raise --minutes for more")
    _report([outcome], Registry(stored.manifest, workspace=workspace), as_json)


def _only_folder(sources: list[str]) -> Path:
    if len(sources) != 1 or not Path(sources[0]).is_dir():
        raise JdriftError("say where this code's adapter may serve: --workspace FOLDER, or --share")
    return Path(sources[0])


def _kept(out: Path | None) -> Path:
    return (out or data_home() / "trained").resolve()


def _report(outcomes: list["Outcome"], registry: Registry, as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {
                    "java": one.java,
                    "workspace": registry.workspace and str(registry.workspace),
                    "model": registry.model.name,
                    "folder": str(one.folder),
                    "installed": one.installed,
                    "steps": one.training.steps,
                    "gate": one.verdict and asdict(one.verdict),
                }
                for one in outcomes
            ]
        )
    else:
        for one in outcomes:
            print(_sentences(one, registry.describe(one.java)))


def _sentences(outcome: "Outcome", place: str) -> str:
    verdict, folder = outcome.verdict, outcome.folder
    if verdict is None:
        return f"{place} gets {folder} already."
    luck = "" if verdict.p is None else f", p = {verdict.p:.3f}"
    figures = (
        f"{place}: {verdict.trained:.1%} exact on {verdict.n} held-out cases, against"
        f" {verdict.served:.1%} for what was served ({verdict.gained} gained, {verdict.lost}"
        f" lost{luck})."
    )
    if outcome.installed:
        return f"{figures} It now gets {folder}."
    if verdict.is_better:
        return f"{figures} To serve it everywhere, name {folder} to `jdrift model use`."
    return f"{figures} That is not clearly better, so nothing has changed. It is kept in {folder}."
