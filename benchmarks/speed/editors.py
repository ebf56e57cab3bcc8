"""This checkout's server, and others to time beside it."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer

from jdrift.lsp.client import OWN_SERVER, Editor, start_editor

OURS = "jdrift"
Beside = Annotated[
    list[str] | None,
    typer.Option(metavar="TREE,HOME", help="A checkout of jdrift, and its data folder."),
]


async def start_editors(
    stack: AsyncExitStack, folder: Path, beside: list[str]
) -> dict[str, Editor]:
    """As a user runs them: with monitoring, and the time budget. Ours is the last."""
    editors = {}
    for other in beside:
        tree, home = (Path(one).resolve() for one in other.split(","))
        environment = {"PYTHONPATH": str(tree / "server"), "JDRIFT_HOME": str(home)}
        environment["ORT_DISABLE_TELEMETRY"] = "1"
        started = start_editor(OWN_SERVER, folder, True, True, environment)
        editor = await stack.enter_async_context(started)
        editors[f"{tree.name}, {editor.model}"] = editor
    ours = await stack.enter_async_context(start_editor(OWN_SERVER, folder, True, True))
    return editors | {OURS: ours}
