from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from jdrift.cli.loading import stored_model
from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.host.laptop.choice import choice_path
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import MAX_LEVEL, levels_in_reach
from jdrift.inference.runtime import Device
from jdrift.models.acquire import canonical_name
from jdrift.models.adapters.built_in import built_in_adapters
from jdrift.models.adapters.peft_folder import CONFIG, read_peft_folder
from jdrift.models.adapters.registry import SHORT_HASH, Registry
from jdrift.models.provenance import is_private
from jdrift.models.selection import read_selection
from jdrift.models.store import ModelStore
from jdrift.terminal import notice, print_json, print_table, progress_line

app = typer.Typer(help="Serve a LoRA adapter for each Java level.", no_args_is_help=True)

_LEVEL_HELP = "The level, as in 8 or 17."
Workspace = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER", help="Only below this folder. Without --java, on top of every level's."
    ),
]


@app.command()
def install(
    source: Annotated[
        str, typer.Argument(metavar="FOLDER", help="In PEFT's format; or a hub name.")
    ],
    java: Annotated[
        list[int] | None, typer.Option(min=1, max=MAX_LEVEL, help=f"{_LEVEL_HELP} Repeatable.")
    ] = None,
    workspace: Workspace = None,
    share: Annotated[
        bool, typer.Option("--share", help="Everywhere, though it was trained on private code.")
    ] = False,
    same_base: Annotated[
        bool, typer.Option("--same-base", help="Its base is the model in use, under another name.")
    ] = False,
) -> None:
    """Serve an adapter for a level, in running servers too."""
    if not (java or workspace):
        raise JdriftError("name a level with --java, or a project with --workspace")
    workspace = chosen_workspace(workspace, share)
    store = ModelStore()
    name = canonical_name(store, source)
    if not name.isprintable():
        raise JdriftError(f"{name!a} is not a UTF-8 name: rename the folder")
    with progress_line() as progress:
        if not (folder := Path(name)).is_absolute():
            from jdrift.convert.hub import adapter_folder

            folder = adapter_folder(name, progress)
        elif not folder.is_dir():
            raise JdriftError(f"{name} is not a folder: name the one that holds {CONFIG}")
        if not (share or workspace) and is_private(name):
            raise JdriftError(
                f"{name} was trained on private code: name its --workspace, or --share it with all"
            )
        stored = stored_model(progress)
    widths = load_model(stored, Device.CPU).lora_widths
    try:
        matrices = read_peft_folder(folder, stored.manifest.name, widths, same_base)
    except JdriftError as error:
        raise JdriftError(f"{name} {error}") from error
    registry = Registry(stored.manifest, workspace=workspace)
    levels: list[int | None] = [*java] if java else [None]
    registry.install(name, matrices, levels)
    print(f"{registry.describe(*levels)} now gets {name}.")
    if choice_path().exists():
        notice("that is with the local model only: your team's host has adapters of its own")


@app.command("list")
def list_adapters(as_json: JsonOption = False) -> None:
    """Show the adapters of the model in use, and those that a rollback would bring back."""
    shared = _registry()
    rows = [row for registry in shared.all_registries() for row in _rows(registry)]
    rows += _built_in_rows(shared)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ["java", "workspace", "adapter", "sha256", ""],
            (
                [
                    str(row["java"] or "project"),
                    row["workspace"] or "all",
                    row["adapter"],
                    row["sha256"][:SHORT_HASH],
                    "serving" if row["serving"] else row["problem"] or "",
                ]
                for row in rows
            ),
        )
    else:
        notice(f"{shared.model.name} has no adapters: `jdrift train levels` makes them")


@app.command()
def rollback(
    java: Annotated[int | None, typer.Option(help=_LEVEL_HELP)] = None,
    workspace: Workspace = None,
    newest: Annotated[
        str | None, typer.Option("--from", metavar="HASH", help="Only if this is the newest.")
    ] = None,
) -> None:
    """Go back to the previous adapter, or to none."""
    if not (java or workspace):
        raise JdriftError("name a level with --java, or a project with --workspace")
    registry = _registry(workspace)
    registry.roll_back(java, newest)
    candidates = (
        one.name
        for level in (levels_in_reach(java) or [None])
        for source in registry.serving(registry.workspace)
        for one in reversed(source.routes().histories.get(level, []))
        if not source.problem(one)
    )
    shipped = filter(None, map(registry.built_in().get, levels_in_reach(java)))
    nothing = "the base model" if java else "no project adapter"
    served = next(chain(candidates, (one.adapter.name for one in shipped)), nothing)
    print(f"{registry.describe(java)} now gets {served}.")


@app.command("built-in")
def built_in(switch: Annotated[Literal["on", "off"], typer.Argument(metavar="on|off")]) -> None:
    """Turn the adapters that come with jdrift on or off, in running servers too."""
    registry = _registry()
    if not built_in_adapters(name := registry.model.name):
        raise JdriftError(f"{name} has no built-in adapters: see `jdrift train levels`")
    registry.serve_built_in(switch == "on")
    print(f"The built-in adapters of {name} are {switch}.")


@app.command()
def remove(
    source: Annotated[
        str | None, typer.Argument(metavar="[ADAPTER]", help="Its name, or one version's hash.")
    ] = None,
    java: Annotated[int | None, typer.Option(help=_LEVEL_HELP)] = None,
    workspace: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Of this one.")] = None,
) -> None:
    """Delete jdrift's copy of an adapter, or of all of a level's or a project's."""
    if source is None and java is None and workspace is None:
        raise JdriftError("name an adapter, a level with --java, or a --workspace")
    registry = _registry(workspace)
    registries = [registry] if java or workspace else registry.all_registries()
    installed = (one for s in registries for past in s.routes().histories.values() for one in past)
    is_listed = source is None or any(one.is_called(source) for one in installed)
    name = source if is_listed else canonical_name(ModelStore(), source or ".")
    if not (count := sum(registry.remove(name, java) for registry in registries)):
        raise JdriftError("there is no such adapter: see `jdrift adapter list`")
    print(f"Removed {count} {'adapter' if count == 1 else 'adapters'}.")


def chosen_workspace(typed: Path | None, share: bool) -> Path | None:
    if share and typed:
        raise JdriftError("--share and --workspace contradict each other: drop one")
    return typed and existing_folder(typed)


def existing_folder(typed: Path) -> Path:
    if not (folder := typed.resolve()).is_dir():
        raise JdriftError(f"{typed} is not a folder: name a Java project's")
    if not str(folder).isprintable():
        raise JdriftError(f"{str(folder)!a} is not a UTF-8 name: rename the folder")
    return folder


def _rows(registry: Registry) -> Iterator[dict[str, Any]]:
    for java, history in registry.routes().histories.items():
        problems = {one: registry.problem(one) for one in reversed(history)}
        serving = next((one for one, problem in problems.items() if not problem), None)
        for one, problem in problems.items():
            yield {
                "java": java,
                "workspace": registry.workspace and str(registry.workspace),
                "adapter": one.name,
                "sha256": one.sha256,
                "serving": one == serving,
                "problem": problem,
                "model": registry.model.name,
                "built_in": False,
            }


def _built_in_rows(shared: Registry) -> Iterator[dict[str, Any]]:
    histories = shared.routes().histories
    for java, one in built_in_adapters(shared.model.name).items():
        own = (old for level in levels_in_reach(java) for old in histories.get(level, []))
        yield {
            "java": java,
            "workspace": None,
            "adapter": one.adapter.name,
            "sha256": one.adapter.sha256,
            "serving": bool(shared.built_in()) and all(map(shared.problem, own)),
            "problem": None if shared.built_in() else "turned off",
            "model": shared.model.name,
            "built_in": True,
        }


def _registry(workspace: Path | None = None) -> Registry:
    store = ModelStore()
    selection = read_selection(store)
    if not (stored := store.find(selection.name) if selection else None):
        raise JdriftError("no model is in use: run `jdrift model pull`")
    return Registry(stored.manifest, workspace=workspace and workspace.resolve())
