from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.loading import NeededDevice, loaded, stored_model
from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.inference.runtime import Device
from jdrift.monitor import wording
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import Verdict, findings_of
from jdrift.terminal import notice, print_json, progress_line

DRIFTING = 3


def drift(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Only this workspace or repository.")
    ] = None,
    git: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Replay these commits, as in HEAD or v1.0..main."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="About the most scores in a replay.")] = 1500,
    device: NeededDevice = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Say whether the model has fallen behind your code. It exits with 3 if so."""
    if folder and not folder.is_dir():
        raise JdriftError(f"{folder} is not a folder: name a workspace's")
    if git is not None:
        from jdrift_eval.replay.history import History
        from jdrift_eval.replay.run import replay

        history = History((folder or Path()).resolve(), git)
        if history.is_shallow:
            notice(
                "this clone is shallow, so its older commits are unseen: `git fetch --unshallow`"
            )
        with progress_line() as progress:
            stored = stored_model(progress)
            scores = replay(history, loaded(stored, device), limit, progress)
    else:
        scores = EventStore().scores()
        wanted = {one for one in {s.workspace for s in scores} if _overlap(Path(one), folder)}
        scores = [one for one in scores if one.workspace in wanted]

    findings = sorted(findings_of(scores), key=lambda one: one.stream.workspace)
    if as_json:
        print_json([wording.as_json(one) for one in findings])
    elif not findings:
        print(Verdict.NOT_ENOUGH_DATA)
        if git is None:
            notice("scores come from code that you save; `jdrift drift --git HEAD` answers now")
    else:
        for workspace, own in groupby(findings, lambda one: one.stream.workspace):
            print(workspace)
            for one in own:
                past = "" if one.stream.is_current else " (past)"
                print(f"  {wording.heading(one)}{past}: {one.verdict}")
                for line in (wording.summary(one), *wording.details(one)):
                    print(f"    {line}")
    if any(one.stream.is_current and one.verdict == Verdict.DRIFTING for one in findings):
        raise typer.Exit(DRIFTING)


def _overlap(workspace: Path, folder: Path | None) -> bool:
    one, other = workspace.resolve(), (folder or workspace).resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)
