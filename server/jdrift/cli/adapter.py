from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.output import JsonOption, notice, print_json, print_table, progress_line
from jdrift.errors import JdriftError
from jdrift.models.acquire import canonical_name
from jdrift.models.adapters.peft_folder import CONFIG, WEIGHTS, read_peft_folder
from jdrift.models.adapters.router import nearest_level
from jdrift.models.adapters.shelf import Shelf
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
) -> None:
    """Serve an adapter for a level, in running servers too."""
    store = ModelStore()
    name = canonical_name(store, source)
    with progress_line() as progress:
        if not (folder := Path(name)).is_absolute():
            from jdrift_training.export.hub import download

            folder = download(name, [CONFIG, WEIGHTS], progress)
        elif not folder.is_dir():
            raise JdriftError(f"{name} is not a folder: name the one that holds {CONFIG}")
        stored = selected_model(store, progress, notice).stored
    widths = stored.load(Device.CPU).lora_widths
    try:
        matrices = read_peft_folder(folder, stored.manifest.name, widths)
    except JdriftError as error:
        raise JdriftError(f"{name} {error}") from error
    Shelf(stored.manifest).install(name, matrices, java)
    print(f"Java {', '.join(map(str, java))} now gets {name}.")


@app.command("list")
def list_adapters(as_json: JsonOption = False) -> None:
    """Show the adapters of the model in use, and those that a rollback would bring back."""
    shelf = _shelf()
    rows = [
        {"java": java, "adapter": one.name, "serving": at == 0, "sha256": one.sha256}
        for java, history in shelf.routes().levels.items()
        for at, one in enumerate(reversed(history))
    ]
    if as_json:
        print_json([row | {"model": shelf.model.name} for row in rows])
    elif rows:
        print_table(
            ["java", "adapter", "sha256", ""],
            (
                [
                    f"{r['java']}",
                    f"{r['adapter']}",
                    f"{r['sha256']:.10}",
                    "serving" if r["serving"] else "",
                ]
                for r in rows
            ),
        )
    else:
        notice(f"{shelf.model.name} has no adapters")


@app.command()
def rollback(java: Annotated[int, typer.Option(help=_LEVEL_HELP)]) -> None:
    """Go back to a level's previous adapter, or to none."""
    shelf = _shelf()
    shelf.roll_back(java)
    levels = shelf.routes().levels
    level = nearest_level(levels, java)
    print(f"Java {java} now gets {levels[level][-1].name if level else 'the base model'}.")


@app.command()
def remove(
    source: Annotated[
        str | None, typer.Argument(metavar="[ADAPTER]", help="As it is listed.")
    ] = None,
    java: Annotated[int | None, typer.Option(help=_LEVEL_HELP)] = None,
) -> None:
    """Delete jdrift's copy of an adapter, or of all of a level's."""
    if source is None and java is None:
        raise JdriftError("name an adapter, or a level with --java")
    shelf = _shelf()
    listed = {one.name for history in shelf.routes().levels.values() for one in history}
    name = source if source is None or source in listed else canonical_name(ModelStore(), source)
    if not (count := shelf.remove(name, java)):
        raise JdriftError("there is no such adapter: see `jdrift adapter list`")
    print(f"Removed {count} {'adapter' if count == 1 else 'adapters'}.")


def _shelf() -> Shelf:
    store = ModelStore()
    selection = read_selection(store)
    if not (stored := store.find(selection.name) if selection else None):
        raise JdriftError("no model is in use: run `jdrift model pull`")
    return Shelf(stored.manifest)
