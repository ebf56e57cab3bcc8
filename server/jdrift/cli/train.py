import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jdrift.cli.adapter import chosen_workspace, existing_folder
from jdrift.cli.model import Base
from jdrift.cli.output import JsonOption, notice, print_json, progress_line
from jdrift.errors import JdriftError
from jdrift.models.acquire import canonical_name
from jdrift.models.adapters.router import MAX_LEVEL
from jdrift.models.adapters.shelf import Shelf
from jdrift.models.manifest import MIN_CONTEXT_TOKENS
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.storage import data_home

if TYPE_CHECKING:
    from jdrift_eval.adapt.pipeline import Outcome

app = typer.Typer(help="Train a model. Run a command again to resume.", no_args_is_help=True)


def _positive(value: float | list[float] | None) -> float | list[float] | None:
    numbers = value if isinstance(value, list) else [] if value is None else [value]
    if not all(0 < number < math.inf for number in numbers):
        raise typer.BadParameter("it must be a number above 0")
    return value


Minutes = Annotated[float, typer.Option(callback=_positive, help="The budget for each training.")]
Rate = Annotated[float | None, typer.Option(callback=_positive, help="The peak learning rate.")]
GateCases = Annotated[int, typer.Option(min=30, help="Held-out cases to judge the result on.")]
Out = Annotated[Path | None, typer.Option(help="The folder in which to keep what is trained.")]
_RATES = [5e-5, 2e-4, 1e-3]
_NLM_RATE = 3e-3
_NLM_SIZES = {"bpe": 5000, "subtokens": 10_000, "tokens": 25_000}


@app.command()
def base(
    out: Annotated[Path, typer.Option(help="The new model's folder.")],
    dataset: Annotated[
        Path | None, typer.Argument(metavar="[DATASET]", help="A folder made by `jdrift dataset`.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A hub name, a folder or a checkpoint; else the one in use.")
    ] = None,
    base: Base = None,
    java: Annotated[int, typer.Option(help="The version to train on.")] = 8,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Take only the model's shape and tokenizer.")
    ] = False,
    minutes: Minutes = 60,
    epochs: Annotated[int, typer.Option(min=1, help="The most passes over the data.")] = 15,
    learning_rate: Annotated[
        list[float] | None,
        typer.Option(
            callback=_positive, help="Repeat it to try each briefly, and go on with the best."
        ),
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1)] = 12,
    context_tokens: Annotated[
        int, typer.Option(min=MIN_CONTEXT_TOKENS, help="The length of a T5's prompts.")
    ] = 512,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Train every weight on one version's methods, as the study did."""
    from jdrift_training.finetune.base import base_job
    from jdrift_training.finetune.crew import is_on_cpu, leading
    from jdrift_training.finetune.job import Recipe, Start
    from jdrift_training.finetune.run import train

    store, folder, rates = ModelStore(), out.resolve(), sorted({*(learning_rate or _RATES)})
    with leading(), progress_line() as progress:
        if model is None:
            manifest = selected_model(store, progress, notice).stored.manifest
            model, base = manifest.name, manifest.base
        name, lender = canonical_name(store, model), base and canonical_name(store, base)
        recipe = Recipe(
            learning_rate=rates[0],
            batch_size=batch_size,
            epochs=epochs,
            minutes=minutes,
            evaluations=10,
            dropout=not is_on_cpu(),  # there it costs a third, and few cases are seen twice
            seed=seed,
        )
        start = Start(name, lender, from_scratch, context_tokens)
        job = base_job(
            start, recipe, (dataset or data_home() / "dataset").resolve(), java, progress
        )
        training = train(job, folder, progress, rates)

    if as_json:
        print_json({"folder": str(folder), **training.model_dump(mode="json")})
    elif best := training.best:
        print(
            f"{folder} holds step {best.step:,} of {training.steps:,}, which completes"
            f" {best.exact_match:.1%} of the evaluation cases exactly."
        )
        notice("to serve it, name that folder to `jdrift model use`")


@app.command()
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
    from jdrift_training.finetune.crew import leading

    sources, levels = sources or [], list(dict.fromkeys(java))
    with leading(), progress_line() as progress:
        if not (share or workspace or is_default(sources)):
            workspace = _only_folder(sources)
        workspace = chosen_workspace(workspace, share)
        stored = selected_model(ModelStore(), progress, notice).stored
        assumed = levels[0] if len(levels) == 1 else None
        with dataset_of(sources, mirrors, assumed, progress, notice) as dataset:
            adaptation = Adaptation(
                stored, dataset, workspace, _kept(out), minutes, gate_cases, learning_rate, progress
            )
            for level in levels:
                adaptation.require_enough(level)
            outcomes = [adaptation.for_level(level, full) for level in levels]
    _report(outcomes, Shelf(stored.manifest, workspace=workspace), as_json)


@app.command()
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
    from jdrift_training.finetune.crew import leading

    with leading(), progress_line() as progress:
        workspace = existing_folder(folder)
        stored = selected_model(ModelStore(), progress, notice).stored
        with dataset_of([str(workspace)], None, java, progress, notice) as dataset:
            adaptation = Adaptation(
                stored, dataset, workspace, _kept(out), minutes, gate_cases, learning_rate, progress
            )
            adaptation.require_enough(None)
            outcome = adaptation.for_project()
    if (share := outcome.share_read) < 1:
        notice(f"the time allowed only {share:.0%} of a pass: raise --minutes for more")
    _report([outcome], Shelf(stored.manifest, workspace=workspace), as_json)


@app.command()
def nlm(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Java projects, or a dataset.")
    ],
    out: Annotated[Path, typer.Option(help="The new model's folder.")],
    minutes: Minutes = 60,
    features: Annotated[
        int, typer.Option(min=16, max=4096, help="The paper's are 512 and 2048.")
    ] = 512,
    vocabulary: Annotated[
        Literal["bpe", "tokens", "subtokens"], typer.Option(help="The last two are closed.")
    ] = "bpe",
    size: Annotated[
        int | None,
        typer.Option(min=100, max=100_000, help="BPE's merges, or a closed vocabulary's entries."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="The most passes over the code.")] = 100,
    learning_rate: Rate = None,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Train a small model from your own code alone. Nothing is downloaded."""
    from jdrift_training.finetune.crew import leading
    from jdrift_training.finetune.job import Recipe
    from jdrift_training.finetune.run import train
    from jdrift_training.nlm.job import nlm_job

    recipe = Recipe(
        learning_rate=learning_rate or _NLM_RATE * min(1, 512 / features) ** 0.5,
        batch_size=32,
        epochs=epochs,
        minutes=minutes,
        evaluations=10,
        dropout=True,
        seed=seed,
    )
    with leading(), progress_line() as progress:
        job = nlm_job(
            [one.resolve() for one in folders],
            vocabulary,
            size or _NLM_SIZES[vocabulary],
            features,
            recipe,
            progress,
        )
        training = train(job, folder := out.resolve(), progress)
    if as_json:
        print_json({"folder": str(folder), **training.model_dump(mode="json")})
    else:
        passes = training.steps * recipe.batch_size / training.examples
        print(f"{folder} holds a GRU that has read the code {passes:,.1f} times.")
        notice(
            f"to serve it, name that folder to `jdrift model use{' --share' * training.private}`"
        )


def _only_folder(sources: list[str]) -> Path:
    if len(sources) != 1 or not Path(sources[0]).is_dir():
        raise JdriftError("say where this code's adapter may serve: --workspace FOLDER, or --share")
    return Path(sources[0])


def _kept(out: Path | None) -> Path:
    return (out or data_home() / "trained").resolve()


def _report(outcomes: list["Outcome"], shelf: Shelf, as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {
                    "java": one.java,
                    "workspace": shelf.workspace and str(shelf.workspace),
                    "model": shelf.model.name,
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
            print(_sentences(one, shelf.describe(one.java)))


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
