from pathlib import Path
from typing import Annotated, Literal

import typer

from jdrift.cli import train_adapters
from jdrift.cli.loading import Base, stored_model
from jdrift.cli.output import JsonOption
from jdrift.cli.train_options import Minutes, Rate, positive
from jdrift.models.acquire import canonical_name
from jdrift.models.manifest import MIN_CONTEXT_TOKENS
from jdrift.models.store import ModelStore
from jdrift.storage import data_home
from jdrift.terminal import notice, print_json, progress_line

app = typer.Typer(help="Train a model. Run a command again to resume.", no_args_is_help=True)
app.command()(train_adapters.adapter)
app.command()(train_adapters.levels)
app.command()(train_adapters.project)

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
            callback=positive, help="Repeat it to try each briefly, and go on with the best."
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
    from jdrift_training.finetune.job import Recipe, Start
    from jdrift_training.finetune.run import train
    from jdrift_training.finetune.workers import is_on_cpu, leading

    store, folder, rates = ModelStore(), out.resolve(), sorted({*(learning_rate or _RATES)})
    with leading(), progress_line() as progress:
        if model is None:
            manifest = stored_model(progress).manifest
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
    from jdrift_training.finetune.job import Recipe
    from jdrift_training.finetune.run import train
    from jdrift_training.finetune.workers import leading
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
