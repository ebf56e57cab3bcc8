from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from jdrift.cli.loading import stored_model
from jdrift.cli.output import JsonOption
from jdrift.cli.serving import Serving, host_caveat, is_host_chosen, warn_of_host
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import load_model
from jdrift.inference.router import MAX_LEVEL
from jdrift.inference.runtime import Device
from jdrift.models.acquire import canonical_name
from jdrift.models.adapters.built_in import built_in_adapters
from jdrift.models.adapters.in_use import registry_in_use
from jdrift.models.adapters.peft_folder import CONFIG, read_peft_folder
from jdrift.models.adapters.registry import SHORT_HASH, Registry
from jdrift.models.provenance import is_private
from jdrift.models.selection import stored_selection
from jdrift.models.store import ModelStore
from jdrift.terminal import notice, print_json, print_table, progress_line

app = typer.Typer(help="Serve a LoRA adapter for each Java level.", no_args_is_help=True)

_LEVEL_HELP = "The level, as in 8 or 17."
_NO_LOCAL_MODEL = "your team's host serves, and this machine has no model: run this on the host"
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
    if is_host_chosen() and not stored_selection(store):
        raise JdriftError(_NO_LOCAL_MODEL)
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
    model = load_model(stored, Device.CPU)
    try:
        matrices = read_peft_folder(folder, stored.manifest.name, model.lora_widths, same_base)
    except JdriftError as error:
        raise JdriftError(f"{name} {error}") from error
    registry = Registry(stored.manifest, workspace=workspace)
    levels: list[int | None] = [*java] if java else [None]
    registry.install(name, matrices, levels)
    print(Serving(model).sentences(registry, *levels))
    warn_of_host()


@app.command("list")
def list_adapters(as_json: JsonOption = False) -> None:
    """Show the adapters that serve, and those that a rollback would bring back."""
    serving = Serving()
    shared = registry_in_use(ModelStore()) if serving.host else _registry()
    rows = [*_host_rows(serving), *(_local_rows(serving, shared) if shared else ())]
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
                    _remark(row),
                ]
                for row in rows
            ),
        )
    elif serving.host:
        notice(f"{serving.host[0]} has no adapters: `jdrift train levels` makes them, on that host")
    elif shared:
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
    print(Serving().sentences(registry, java))


@app.command("built-in")
def built_in(switch: Annotated[Literal["on", "off"], typer.Argument(metavar="on|off")]) -> None:
    """Turn the adapters that come with jdrift on or off, in running servers too."""
    registry = _registry()
    if not built_in_adapters(name := registry.model.name):
        raise JdriftError(f"{name} has no built-in adapters: see `jdrift train levels`")
    registry.serve_built_in(switch == "on")
    print(f"The built-in adapters of {name} are {switch}{host_caveat()}.")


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
    print(f"Removed {count} {'adapter' if count == 1 else 'adapters'}{host_caveat()}.")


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


def _remark(row: dict[str, Any]) -> str:
    if row["host"]:
        return f"serving on {row['host']}"
    return "serving" if row["serving"] else row["problem"] or ""


def _host_rows(serving: Serving) -> Iterator[dict[str, Any]]:
    if not serving.host:
        return
    url, description = serving.host
    built_in = {one.adapter for one in built_in_adapters(description.manifest.name).values()}
    for java, adapter in serving.hosted().items():
        yield {
            "java": java,
            "workspace": None,
            "adapter": adapter.name,
            "sha256": adapter.sha256,
            "serving": True,
            "problem": None,
            "model": description.manifest.name,
            "built_in": adapter in built_in,
            "host": url,
        }


def _local_rows(serving: Serving, shared: Registry) -> Iterator[dict[str, Any]]:
    for placement, is_serving, problem in serving.standings(shared):
        yield {
            "java": placement.java,
            "workspace": placement.workspace and str(placement.workspace),
            "adapter": placement.adapter.name,
            "sha256": placement.adapter.sha256,
            "serving": is_serving,
            "problem": problem,
            "model": shared.model.name,
            "built_in": not placement.installed,
            "host": None,
        }


def _registry(workspace: Path | None = None) -> Registry:
    if shared := registry_in_use(ModelStore()):
        return shared.of_workspace(workspace and workspace.resolve())
    raise JdriftError(
        _NO_LOCAL_MODEL if is_host_chosen() else "no model is in use: run `jdrift model pull`"
    )
