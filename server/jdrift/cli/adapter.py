from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption, notice, print_json, print_table, progress_line
from jdrift.errors import JdriftError
from jdrift.models.acquire import canonical_name
from jdrift.models.adapters.peft_folder import CONFIG, WEIGHTS, read_peft_folder
from jdrift.models.adapters.router import in_order_of_use
from jdrift.models.adapters.shelf import SHORT_HASH, Installed, Shelf
from jdrift.models.runtime import Device
from jdrift.models.selection import read_selection, selected_model
from jdrift.models.store import ModelStore

app = typer.Typer(help="Serve a LoRA adapter for each Java level.", no_args_is_help=True)

_LEVEL_HELP = "The level, as in 8 or 17."


@app.command()
def install(
    source: Annotated[
        str, typer.Argument(metavar="FOLDER", help="In PEFT's format; or a hub name.")
    ],
    java: Annotated[list[int], typer.Option(min=1, max=99, help=f"{_LEVEL_HELP} Repeatable.")],
    same_base: Annotated[
        bool, typer.Option("--same-base", help="Its base is the model in use, under another name.")
    ] = False,
) -> None:
    """Serve an adapter for a level, in running servers too."""
    store = ModelStore()
    name = canonical_name(store, source)
    if not name.isprintable():
        raise JdriftError(f"{name!a} is not a UTF-8 name: rename the folder")
    with progress_line() as progress:
        if not (folder := Path(name)).is_absolute():
            from jdrift_training.export.hub import download

            folder = download(name, [CONFIG, WEIGHTS], progress)
        elif not folder.is_dir():
            raise JdriftError(f"{name} is not a folder: name the one that holds {CONFIG}")
        stored = selected_model(store, progress, notice).stored
    widths = stored.load(Device.CPU).lora_widths
    try:
        matrices = read_peft_folder(folder, stored.manifest.name, widths, same_base)
    except JdriftError as error:
        raise JdriftError(f"{name} {error}") from error
    Shelf(stored.manifest).install(name, matrices, java)
    print(f"Java {', '.join(map(str, java))} now gets {name}.")


@app.command("list")
def list_adapters(as_json: JsonOption = False) -> None:
    """Show the adapters of the model in use, and those that a rollback would bring back."""
    shelf = _shelf()
    levels = shelf.routes().levels
    rows = [(java, one) for java, history in levels.items() for one in reversed(history)]
    serving = {java: _serving(shelf, java) for java in levels}
    if as_json:
        print_json(
            [
                {
                    "java": java,
                    "adapter": one.name,
                    "sha256": one.sha256,
                    "serving": one == serving[java],
                    "problem": shelf.problem(one),
                    "model": shelf.model.name,
                }
                for java, one in rows
            ]
        )
    elif rows:
        states = ("serving" if one == serving[java] else shelf.problem(one) for java, one in rows)
        print_table(
            ["java", "adapter", "sha256", ""],
            (
                [str(java), one.name, one.sha256[:SHORT_HASH], state or ""]
                for (java, one), state in zip(rows, states, strict=True)
            ),
        )
    else:
        notice(f"{shelf.model.name} has no adapters")


@app.command()
def rollback(java: Annotated[int, typer.Option(help=_LEVEL_HELP)]) -> None:
    """Go back to a level's previous adapter, or to none."""
    shelf = _shelf()
    shelf.roll_back(java)
    serving = _serving(shelf, java)
    print(f"Java {java} now gets {serving.name if serving else 'the base model'}.")


@app.command()
def remove(
    source: Annotated[
        str | None, typer.Argument(metavar="[ADAPTER]", help="Its name, or one version's hash.")
    ] = None,
    java: Annotated[int | None, typer.Option(help=_LEVEL_HELP)] = None,
) -> None:
    """Delete jdrift's copy of an adapter, or of all of a level's."""
    if source is None and java is None:
        raise JdriftError("name an adapter, or a level with --java")
    shelf = _shelf()
    installed = [one for history in shelf.routes().levels.values() for one in history]
    is_listed = source is None or any(one.is_called(source) for one in installed)
    name = source if is_listed else canonical_name(ModelStore(), source or ".")
    if not (count := shelf.remove(name, java)):
        raise JdriftError("there is no such adapter: see `jdrift adapter list`")
    print(f"Removed {count} {'adapter' if count == 1 else 'adapters'}.")


def _serving(shelf: Shelf, java: int) -> Installed | None:
    candidates = (one for _, one in in_order_of_use(shelf.routes(), java))
    return next((one for one in candidates if not shelf.problem(one)), None)


def _shelf() -> Shelf:
    store = ModelStore()
    selection = read_selection(store)
    if not (stored := store.find(selection.name) if selection else None):
        raise JdriftError("no model is in use: run `jdrift model pull`")
    return Shelf(stored.manifest)
