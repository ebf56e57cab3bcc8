"""The trainings that end at the gate, and install what passes it."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jdrift.cli.adapter import chosen_workspace, existing_folder
from jdrift.cli.loading import stored_model
from jdrift.cli.output import JsonOption
from jdrift.cli.serving import Serving, host_caveat, is_host_chosen, warn_of_host
from jdrift.cli.train_options import Minutes, Rate
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import MAX_LEVEL, Router
from jdrift.inference.runtime import Device
from jdrift.models.adapters.registry import Registry
from jdrift.models.store import StoredModel
from jdrift.storage import data_home
from jdrift.terminal import notice, print_json, progress_line

if TYPE_CHECKING:
    from jdrift_training.adapt.pipeline import TrainingOutcome

_MINUTES, _GATE_WINDOWS = 8, 150

Mirrors = Annotated[Path | None, typer.Option(help="As for `jdrift corpus`.")]
GateCases = Annotated[int, typer.Option(min=30, help="Held-out windows to judge the result on.")]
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
    minutes: Minutes = _MINUTES,
    learning_rate: Rate = None,
    gate_cases: GateCases = _GATE_WINDOWS,
    mirrors: Mirrors = None,
    out: Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train an adapter for a level, and serve it if it proves better."""
    from jdrift_training.adapt.code import code_of, is_default
    from jdrift_training.adapt.pipeline import Adaptation, TrainingSettings
    from jdrift_training.finetune.workers import leading

    sources, wanted = sources or [], list(dict.fromkeys(java))
    settings = TrainingSettings(_kept(out), minutes, gate_cases, learning_rate)
    with leading(), progress_line() as progress, ExitStack() as copies:
        if not (share or workspace or is_default(sources)):
            workspace = _only_folder(sources)
        workspace = chosen_workspace(workspace, share)
        warn_of_host()
        stored = stored_model(progress)
        assumed = wanted[0] if len(wanted) == 1 else None
        pending = []
        for level in wanted:
            code = copies.enter_context(code_of(sources, level, mirrors, progress, notice, assumed))
            pending.append(Adaptation(stored, code, level, workspace, settings, progress))
            pending[-1].require_enough()
        outcomes = []
        while pending:  # each holds a model and its repositories' indexes
            adaptation = pending.pop(0)
            outcomes.append(adaptation.run_in_full() if full else adaptation.run())
    _report(outcomes, Registry(stored.manifest, workspace=workspace), as_json)


def levels(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The workspace.")] = Path(),
    minutes: Minutes = _MINUTES,
    mirrors: Mirrors = None,
    as_json: JsonOption = False,
) -> None:
    """Train an adapter on public code for each level of a workspace that no adapter serves."""
    from jdrift_training.corpus.levels import file_levels

    workspace = existing_folder(folder)
    used = {target.java for target in file_levels(workspace).values() if target}
    if not used:
        raise JdriftError(f"no build in {folder} states a Java level: see `jdrift detect`")
    with progress_line() as progress:
        stored = stored_model(progress)
    registry = Registry(stored.manifest)
    if lacking := _without_adapter(stored, used, workspace):
        adapter(lacking, minutes=minutes, mirrors=mirrors, as_json=as_json)
    else:
        notice(f"there is an adapter for {registry.describe(*sorted(used))} already{host_caveat()}")
        _report([], registry, as_json)


def project(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The workspace.")] = Path(),
    java: Annotated[
        int | None, typer.Option(min=1, help="The level of files whose build states none.")
    ] = None,
    minutes: Minutes = _MINUTES,
    learning_rate: Rate = None,
    gate_cases: GateCases = _GATE_WINDOWS,
    out: Out = None,
    as_json: JsonOption = False,
) -> None:
    """Train an adapter on one workspace, and serve it there if it proves better."""
    from jdrift_training.adapt.code import code_of
    from jdrift_training.adapt.pipeline import Adaptation, TrainingSettings
    from jdrift_training.finetune.workers import leading

    settings = TrainingSettings(_kept(out), minutes, gate_cases, learning_rate)
    with leading(), progress_line() as progress:
        workspace = existing_folder(folder)
        warn_of_host()
        stored = stored_model(progress)
        with code_of([str(workspace)], None, None, progress, notice, java) as code:
            adaptation = Adaptation(stored, code, None, workspace, settings, progress)
            adaptation.require_enough()
            outcome = adaptation.run()
    _report([outcome], Registry(stored.manifest, workspace=workspace), as_json)


def _without_adapter(stored: StoredModel, levels: set[int], workspace: Path) -> list[int]:
    router = Router(load_model(stored, Device.CPU))
    return sorted(java for java in levels if not router.route(java, workspace).for_level)


def _only_folder(sources: list[str]) -> Path:
    if len(sources) != 1 or not Path(sources[0]).is_dir():
        raise JdriftError("say where this code's adapter may serve: --workspace FOLDER, or --share")
    return Path(sources[0])


def _kept(out: Path | None) -> Path:
    return (out or data_home() / "trained").resolve()


def _report(outcomes: list["TrainingOutcome"], registry: Registry, as_json: bool) -> None:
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
        serving = Serving()
        for one in outcomes:
            print(_sentences(one, registry, serving))


def _sentences(outcome: "TrainingOutcome", registry: Registry, serving: Serving) -> str:
    verdict, folder = outcome.verdict, outcome.folder
    if verdict is None:
        return f"{folder} is installed already. {serving.sentences(registry, outcome.java)}"
    baseline = "the local model" if is_host_chosen() else "what was served"
    place = registry.describe(outcome.java)
    figures = f"{place}, exact on held-out code, against {baseline}: {verdict}"
    if outcome.installed:
        return f"{figures} {serving.sentences(registry, outcome.java)}"
    if verdict.is_better:
        return f"{figures} To serve it everywhere, name {folder} to `jdrift model use`."
    return f"{figures} That is not clearly better, so nothing has changed. It is kept in {folder}."
