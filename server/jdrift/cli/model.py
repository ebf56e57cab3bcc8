import shutil
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from jdrift.cli import model_check
from jdrift.cli.loading import Base, DeviceOption, NeededDevice, named_model
from jdrift.cli.output import JsonOption, model_label
from jdrift.inference.onnx_model import load_model
from jdrift.inference.runtime import Device, onnxruntime
from jdrift.models import selection
from jdrift.models.acquire import canonical_name, fp16_caveat, stored_name
from jdrift.models.advice import take_advice
from jdrift.models.child import attach_to_parent
from jdrift.models.hub_cache import remove_own_drafts
from jdrift.models.measurements import Measurement, read_measurement
from jdrift.models.review import Review
from jdrift.models.selection import Selection
from jdrift.models.store import ModelStore, StoredModel
from jdrift.progress import Progress
from jdrift.scoring.cases import easy_cases
from jdrift.scoring.checks import EASY_CASES_NEEDED, MIN_AGREEMENT
from jdrift.scoring.model_check import measure
from jdrift.terminal import notice, print_json, print_table, progress_line

app = typer.Typer(help="Get, choose and check base models.", no_args_is_help=True)

Source = Annotated[str, typer.Argument(metavar="MODEL", help="A hub name or a folder.")]
OptionalSource = Annotated[
    str | None,
    typer.Argument(metavar="[MODEL]", help="A hub name or a folder; else the default model."),
]


@app.callback()
def _remove_leftovers() -> None:
    ModelStore().remove_leftovers()


@app.command()
def pull(source: OptionalSource = None, device: NeededDevice = Device.AUTO) -> None:
    """Download a model and export it to ONNX. Without a name, find the best default (again)."""
    if source:
        import_model(source)
    else:
        _review_now(device, replace_named=False)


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
    device: NeededDevice = Device.AUTO,
) -> None:
    """Serve this model, getting it if need be. Without a name, go back to the default."""
    if not source:
        _review_now(device, replace_named=True)
        return
    model = _acquire(source)
    chosen = Selection(name=model.manifest.name, named_by_user=True, shared=share)
    selection.check_shared(model, chosen)
    selection.select(ModelStore(), chosen)
    _print_in_use(chosen)


@app.command("list")
def list_models(as_json: JsonOption = False) -> None:
    """Show the stored models, their quality and speed on this machine, and which one serves."""
    store = ModelStore()
    models, problems = store.scan()
    for problem in problems:
        notice(f"{problem}: pull that model again")
    current = selection.read_selection(store) or Selection(name="")
    rows = [_describe(store, model, current) for model in models]
    if as_json:
        print_json(rows)
    elif not rows:
        notice("no model is stored: run `jdrift model pull`")
    else:
        headings = "", "model", "family", "weights", "cases", "a key, p95", "size", "folder"
        print_table(headings, map(_cells, rows))
        if any(row["active"] for row in rows):
            notice(f"{current.name} serves: {current.why}")
        if not all(row["check"] for row in rows):
            notice("an idle editor measures each model, and `jdrift model check MODEL` does it now")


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
    onnxruntime()  # better to miss it now than after the download
    from jdrift.convert.pipeline import export

    def remove_partial_files() -> None:
        remove_own_drafts()
        shutil.rmtree(folder, ignore_errors=True)

    export(name, folder, base, attach_to_parent(remove_partial_files), previous)


@app.command(hidden=True)
def review(device: DeviceOption = Device.AUTO) -> None:
    """The child process that an idle server starts."""
    onnxruntime()
    store, progress = ModelStore(), attach_to_parent()
    Review(store, partial(_measure, store, device, progress), progress, progress, True).run()


def _review_now(device: Device, replace_named: bool) -> None:
    store = ModelStore()
    with progress_line() as progress:
        review = Review(store, partial(_measure, store, device, progress), progress, notice)
        chosen = review.run(replace_named)
    _print_in_use(chosen)
    if advice := take_advice(store):
        notice(advice)


def _measure(
    store: ModelStore, device: Device, progress: Progress, model: StoredModel
) -> Measurement:
    return measure(store, load_model(model, device), progress)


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
            f"{manifest.name} completed only {manifest.easy_cases_passed} of {len(easy_cases())}"
            " easy Java cases: expect poor suggestions"
        )
    return model


def _print_in_use(current: Selection) -> None:
    why = "" if current.named_by_user else f": {current.why}"
    print(f"Using {model_label(current.name, current.fallback_reason)}{why}.")


def _describe(store: ModelStore, model: StoredModel, current: Selection) -> dict[str, Any]:
    manifest = model.manifest
    active = manifest.name == current.name
    found = read_measurement(store, manifest)
    return {
        "model": manifest.name,
        "active": active,
        "reason": current.why if active else None,
        "stand_in": current.fallback_reason if active else None,
        "family": manifest.family,
        "precision": manifest.precision,
        "easy_cases_passed": manifest.easy_cases_passed,
        "check": found and model_check.as_record(found),
        "bytes": sum(path.stat().st_size for path in model.folder.rglob("*")),
        "folder": str(model.folder),
    }


def _cells(row: dict[str, Any]) -> list[str]:
    check = row["check"]
    busy = " (busy machine)" if check and check["was_busy"] else ""
    return [
        "*" if row["active"] else "",
        model_label(row["model"], row["stand_in"]),
        row["family"],
        row["precision"],
        f"{check['passed']}/{check['cases']}" if check else "-",
        f"{check['key_p95_ms']:.0f} ms on {check['device']}{busy}" if check else "-",
        f"{row['bytes'] / 1e6:,.0f} MB",
        row["folder"],
    ]
