import os
import sys
import threading
from pathlib import Path
from typing import Annotated, Any

import typer

from jdrift.cli import model_check
from jdrift.cli.loading import Base, named_model
from jdrift.cli.output import JsonOption, model_label
from jdrift.inference.runtime import onnxruntime
from jdrift.models import selection
from jdrift.models.acquire import PROGRESS_PREFIX, canonical_name, fp16_caveat, stored_name
from jdrift.models.selection import EASY_CASES, EASY_CASES_NEEDED, Selection
from jdrift.models.store import ModelStore, StoredModel
from jdrift.scoring.checks import MIN_AGREEMENT
from jdrift.terminal import notice, print_json, print_table, progress_line

app = typer.Typer(help="Get, choose and check base models.", no_args_is_help=True)

Source = Annotated[str, typer.Argument(metavar="MODEL", help="A hub name or a folder.")]
OptionalSource = Annotated[
    str | None,
    typer.Argument(metavar="[MODEL]", help="A hub name or a folder; else the default model."),
]


@app.command()
def pull(source: OptionalSource = None) -> None:
    """Download a model and export it to ONNX. Without a name, try CodeT5 (again)."""
    if source:
        import_model(source)
        return
    store = ModelStore()
    with progress_line() as progress:
        _print_in_use(selection.pull_default(store, progress, notice))


@app.command("import")
def import_model(source: Source, base: Base = None) -> None:
    """Store a checkpoint, or a model that jdrift exported on another machine."""
    store = ModelStore()
    manifest = (model := _acquire(source, base)).manifest
    name, current = manifest.name, selection.read_selection(store)
    if current is None and not manifest.private:
        selection.select(store, current := Selection(name=name, named_by_user=True))
    if current and current.name == name:
        selection.check_shared(model, current)
        _print_in_use(current)
    else:
        print(f"Stored {name}. To serve it, run `jdrift model use {name}`.")


@app.command()
def use(
    source: OptionalSource = None,
    share: Annotated[
        bool, typer.Option("--share", help="Though it was trained on private code.")
    ] = False,
) -> None:
    """Serve this model, getting it if need be. Without a name, go back to the default."""
    store = ModelStore()
    if source:
        model = _acquire(source)
        chosen = Selection(name=model.manifest.name, named_by_user=True, shared=share)
        selection.check_shared(model, chosen)
    else:
        with progress_line() as progress:
            chosen = selection.acquire_default(store, progress, notice)
    selection.select(store, chosen)
    _print_in_use(chosen)


@app.command("list")
def list_models(as_json: JsonOption = False) -> None:
    """Show the stored models, and which one serves."""
    store = ModelStore()
    models, problems = store.scan()
    for problem in problems:
        notice(f"{problem}: pull that model again")
    current = selection.read_selection(store) or Selection(name="")
    rows = [_describe(model, current) for model in models]
    if as_json:
        print_json(rows)
    elif not rows:
        notice("no model is stored: run `jdrift model pull`")
    else:
        print_table(
            ["", "model", "family", "weights", "easy cases", "size", "folder"],
            (
                [
                    "*" if row["active"] else "",
                    model_label(row["model"], row["stand_in"]),
                    row["family"],
                    row["precision"],
                    f"{row['easy_cases_passed']}/{EASY_CASES}",
                    f"{row['bytes'] / 1e6:,.0f} MB",
                    row["folder"],
                ]
                for row in rows
            ),
        )


app.command()(model_check.check)


@app.command()
def remove(source: Source) -> None:
    """Delete a stored model. The checkpoint that it came from is left alone."""
    store = ModelStore()
    name = stored_name(canonical_name(store, source))
    with progress_line() as progress:
        store.remove(name, progress)
    print(f"Removed {name}.")
    current = selection.read_selection(store)
    if current and current.name == name:
        selection.selection_path(store).unlink()
        notice("it was in use: the default serves until `jdrift model use` names another")


@app.command(hidden=True)
def export(name: str, folder: Path, base: Base = None, previous: Path | None = None) -> None:
    """The child process that `acquire` starts."""

    def exit_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    def progress(step: str) -> None:
        print(f"\n{PROGRESS_PREFIX}{step}", flush=True)

    onnxruntime()  # better to miss it now than after the download
    from jdrift.convert.pipeline import export

    # Only now: on Windows, a blocked read of stdin stalls the loading of libraries.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    export(name, folder, base, progress, previous)


def _acquire(source: str, base: str | None = None) -> StoredModel:
    with progress_line() as progress:
        model = named_model(progress, source, base)
    manifest = model.manifest
    if caveat := fp16_caveat(manifest):
        notice(caveat)
    if manifest.precision == "fp32":
        best = max(share for scheme, share in manifest.agreement.items() if scheme != "fp16")
        notice(
            f"{manifest.name} keeps fp32 weights: no 8-bit scheme agreed with them on"
            f" {MIN_AGREEMENT:.0%} of tokens (the best: {best:.1%})"
        )
    if manifest.easy_cases_passed < EASY_CASES_NEEDED:
        notice(
            f"{manifest.name} completed only {manifest.easy_cases_passed} of {EASY_CASES} easy"
            " Java cases: expect poor suggestions"
        )
    return model


def _print_in_use(current: Selection) -> None:
    print(f"Using {model_label(current.name, current.stand_in)}.")


def _describe(model: StoredModel, current: Selection) -> dict[str, Any]:
    manifest = model.manifest
    active = manifest.name == current.name
    return {
        "model": manifest.name,
        "active": active,
        "stand_in": current.stand_in if active else None,
        "family": manifest.family,
        "precision": manifest.precision,
        "easy_cases_passed": manifest.easy_cases_passed,
        "bytes": sum(path.stat().st_size for path in model.folder.rglob("*")),
        "folder": str(model.folder),
    }
