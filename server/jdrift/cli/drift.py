from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from jdrift.cli.loading import NeededDevice, loaded, stored_model
from jdrift.cli.output import JsonOption
from jdrift.errors import JdriftError
from jdrift.inference.router import has_workspace_adapter
from jdrift.inference.runtime import Device
from jdrift.models.adapters.registry import Registry
from jdrift.monitor import timeline, wording
from jdrift.monitor.comparisons import Verdict
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import Finding, findings_of
from jdrift.terminal import notice, print_json, print_table, progress_line

DRIFTING = 3
_BARS, _MOST_BARS = "▁▂▃▄▅▆▇█", 8


def drift(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Only this workspace or repository.")
    ] = None,
    git: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Replay these commits, as in HEAD or v1.0..main."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="About the most scores in a replay, if not 1,500.")
    ] = None,
    device: NeededDevice = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Say whether the model has fallen behind your code. It exits with 3 if so."""
    if folder and not folder.is_dir():
        raise JdriftError(f"{folder} is not a folder: name a workspace's")
    if git is not None:
        from jdrift_eval.replay.history import History
        from jdrift_eval.replay.run import DEFAULT_LIMIT, replay

        history = History((folder or Path()).resolve(), git)
        if history.is_shallow:
            notice(
                "this clone is shallow, so its older commits are unseen: `git fetch --unshallow`"
            )
        with progress_line() as progress:
            stored = stored_model(progress)
            scores = replay(history, loaded(stored, device), limit or DEFAULT_LIMIT, progress)
        registry, levels = Registry(stored.manifest), {None, *(one.setup.java for one in scores)}
        if any(has_workspace_adapter(registry, java, history.root) for java in levels):
            notice(
                "this workspace's own adapters are left out, since they have seen this code:"
                " `jdrift drift` judges them on what you save"
            )
    else:
        scores = EventStore().scores()
        wanted = {one for one in {s.workspace for s in scores} if _overlap(Path(one), folder)}
        scores = [one for one in scores if one.workspace in wanted]

    findings = sorted(findings_of(scores), key=lambda one: one.workspace)
    if as_json:
        print_json([wording.as_json(one) for one in findings])
    elif not findings:
        print(Verdict.NOT_ENOUGH_DATA)
        if git is None:
            notice("scores come from code that you save; `jdrift drift --git HEAD` answers now")
        else:
            notice("no method has a known Java level: see `jdrift detect`")
    else:
        for workspace, own in groupby(findings, lambda one: one.workspace):
            print(workspace)
            for one in sorted(own, key=lambda one: (not one.is_current, not one.cause)):
                _print_finding(one, scores)
    if any(one.is_current and one.verdict == Verdict.DRIFTING for one in findings):
        raise typer.Exit(DRIFTING)


def _print_finding(finding: Finding, scores: list[Score]) -> None:
    if not finding.is_current:
        print(f"  {wording.heading(finding)} (past): {finding.verdict}")
        if finding.cause:
            print(f"    {wording.summary(finding)}")
        return
    print(f"  {wording.heading(finding)}: {finding.verdict}")
    advice = wording.advice(finding)
    todo = [f"{advice.action}: `{advice.command_line}`"] if advice else []
    for line in (wording.summary(finding), *todo, *wording.details(finding)):
        print(f"    {line}")
    rows = [
        [
            f"    {period.date}",
            period.change,
            _bars(period.statements, timeline.FEWEST_STATEMENTS),
            _bars(period.idioms, timeline.FEWEST_IDIOMS),
        ]
        for period in timeline.periods_of(finding, scores)
    ]
    if len(rows) > 1:
        print()
        print_table(["    from", "", "statements completed", "idioms completed"], rows)
        print()


def _bars(scores: Sequence[Score], fewest: int) -> str:
    if not scores:
        return ""
    rates = map(timeline.exact_match, timeline.bins(scores, fewest, _MOST_BARS))
    bars = "".join(_BARS[round(rate * (len(_BARS) - 1))] for rate in rates)
    return f"{timeline.exact_match(scores):4.0%} of {len(scores):<4} {bars}"


def _overlap(workspace: Path, folder: Path | None) -> bool:
    one, other = workspace.resolve(), (folder or workspace).resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)
