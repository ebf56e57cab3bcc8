"""The monitor on the real histories of histories.tsv: how soon it alarms, and whether it should.

python -m benchmarks.delays old MIRRORS     # those that moved, with their old level's adapter
python -m benchmarks.delays right MIRRORS   # all, with the adapters that serve by default

MIRRORS holds clones, named owner+name. The model in use must have built-in adapters.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.baseline import unseen_history
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.java.idioms import VAR, idioms_in
from jdrift.java.layout import squeezed
from jdrift.java.lexer import mask
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.monitor import wording
from jdrift.monitor.comparisons import Cause
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore
from jdrift.monitor.verdicts import Finding, findings_of
from jdrift.terminal import notice
from jdrift_eval.replay.commits import CommitScorer
from jdrift_eval.replay.history import History
from jdrift_eval.replay.run import DEFAULT_LIMIT, replay
from jdrift_training.tables import read_table

HISTORIES = Path(__file__).with_name("histories.tsv")
_MOST_LINES = 3000

app = typer.Typer()


@dataclass(frozen=True)
class Progress:
    scores: list[Score]
    lines: int
    """Of code, written since the upgrade."""
    lines_in_new_style: int
    """Those in files that use something newer than the old level."""


def after_upgrade(history: History, model: OnnxModel, old_java: int) -> Iterator[Progress]:
    """After each file of each commit. Windows without an idiom cannot show a newer Java."""
    served = Pinned.of(Router(model))
    routes = replace(served, routes=dict.fromkeys(served.routes, served.route(old_java)))
    scores: list[Score] = []
    lines = in_new_style = 0
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        folder = Path(scratch).resolve()
        scorer = CommitScorer(history, model, routes, EventStore(folder / "events"), folder)
        for commit in history.commits:
            change = history.change(commit)
            earlier = scorer.code_before(change) if change else ""
            for path, text, is_new in scorer.written(commit):
                written = _lines_written(text, earlier)
                idioms = idioms_in(text, scorer.project.classpath(path), old_java)
                lines += written
                in_new_style += written * any(one.name != VAR for one in idioms)
                for window in scorer.windows(path, text, is_new):
                    scores += scorer.score(window) if window.idioms else ()
                yield Progress(scores, lines, in_new_style)


def _lines_written(text: str, earlier: str) -> int:
    """Without blank lines and comments, and without any that the commit's files had before."""
    pairs = zip(text.split("\n"), _masked_lines(text), strict=True)
    return sum(squeezed(line) not in earlier for line, code in pairs if code.strip())


def _masked_lines(text: str) -> Iterator[str]:
    masked, start = mask(text), 0
    for line in text.split("\n"):
        yield masked[start : start + len(line)]
        start += len(line) + 1


def histories(only: list[str] | None) -> Iterator[dict[str, str]]:
    columns = "repo", "commits", "upgrade", "old_java"
    rows = (row for _, row in read_table(HISTORIES, "a list of histories", columns, "\t"))
    return (row for row in rows if not only or row["repo"] in only)


def model_in_use() -> OnnxModel:
    return load_model(selected_model(ModelStore(), notice, notice).stored, Device.AUTO)


@app.command()
def old(mirrors: Path, only: list[str] | None = None) -> None:
    model = model_in_use()
    for row in (row for row in histories(only) if row["upgrade"]):
        revisions = f"{row['upgrade']}^..{row['commits'].partition('..')[2]}"
        history = unseen_history(row["repo"], revisions, mirrors)
        # Without the built-in adapter's scores, they are those of a model that has none.
        waiting, state = {"the built-in adapter": True, "the baseline": False}, Progress([], 0, 0)
        for state in after_upgrade(history, model, int(row["old_java"])):
            for against, is_paired in list(waiting.items()):
                scores = [one if is_paired else replace(one, built_in=None) for one in state.scores]
                if found := [one for one in findings_of(scores) if one.cause == Cause.JAVA]:
                    del waiting[against]
                    _say(row["repo"], f"against {against}, an alarm", state)
                    print(f"  {wording.summary(found[0])}", flush=True)
            if not waiting or state.lines_in_new_style > _MOST_LINES:
                break
        for against in waiting:
            _say(row["repo"], f"against {against}, no alarm", state)


def _say(repository: str, what: str, state: Progress) -> None:
    print(
        f"{repository}: {what} after {state.lines_in_new_style:,} lines in the new style,"
        f" of {state.lines:,}",
        flush=True,
    )


@app.command()
def right(mirrors: Path, only: list[str] | None = None, limit: int = DEFAULT_LIMIT) -> None:
    model = model_in_use()
    for row in histories(only):
        history = unseen_history(row["repo"], row["commits"], mirrors)
        report(row["repo"], replay(history, model, limit, lambda step: None))


def looks_at(scores: list[Score]) -> Iterator[list[Finding]]:
    """After each commit."""
    sizes = (len(list(own)) for _, own in groupby(scores, lambda one: one.commit))
    return (findings_of(scores[:end]) for end in accumulate(sizes))


def report(repository: str, scores: list[Score]) -> None:
    alarms = [any(one.cause for one in found) for found in looks_at(scores)]
    print(f"{repository}: {len(scores):,} scores; an alarm at {sum(alarms)} of {len(alarms)} looks")
    for one in (one for one in findings_of(scores) if one.is_current):
        lines = wording.summary(one), *wording.details(one)
        print(f"  Java {one.setup.java}, {one.verdict}.", *lines, flush=True)


if __name__ == "__main__":
    app()
