"""The guard's share of real requests, with the model in use, and how often a veto ends in silence.

python -m jdrift_eval.guard.cost MANIFEST.tsv CHECKOUTS [--java N]
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from jdrift.cli.output import notice, print_table
from jdrift.completion.completer import Completer, Request
from jdrift.completion.review import Review
from jdrift.java.lifetime import Target
from jdrift.models.runtime import Device
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift_eval.gaps import sample_gaps
from jdrift_eval.guard.corpus import Split, read_repositories


class Stopwatch:
    """Times the guard, with the parse that it shares with the checks of syntax and scope."""

    def __init__(self) -> None:
        self.seconds = 0.0
        for method in (Review.read, Review._veto):
            setattr(Review, method.__name__, self._timed(method))
        self._is_running = False

    def _timed(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start, was_running, self._is_running = time.perf_counter(), self._is_running, True
            result = method(*arguments)
            self._is_running = was_running
            self.seconds += 0 if was_running else time.perf_counter() - start
            return result

        return timed


def main(
    manifest: Path,
    checkouts: Path,
    java: int | None = None,
    sites: int = 2,
    split: Split = Split.HELD_OUT,
) -> None:
    """`sites` is per repository. With `java`, newer repositories are taken to be at that level."""
    completer = Completer(selected_model(ModelStore(), notice, notice).stored.load(Device.CPU))
    guard = Stopwatch()
    totals = {"first request at a place": [0.0, 0.0], "next keystroke": [0.0, 0.0]}
    answers = []
    for repository in read_repositories(manifest, checkouts, split):
        target, project = Target(java or repository.java), repository.index()
        for gap in sample_gaps(repository.root, sites) if repository.java >= target.java else ():
            for before, total in zip(
                (gap.before, gap.before + gap.answer[0]), totals.values(), strict=True
            ):
                request = Request(
                    before + gap.after, len(before), target=target, path=gap.path, project=project
                )
                guard.seconds, start = 0.0, time.perf_counter()
                answers.append(completer.complete(request))
                total[0] += time.perf_counter() - start
                total[1] += guard.seconds

    count = len(answers) // len(totals)
    print_table(
        [f"{count} of each", "mean ms", "in the guard", "share"],
        (
            [
                kind,
                f"{1000 * whole / count:.0f}",
                f"{1000 * part / count:.1f}",
                f"{part / whole:.1%}",
            ]
            for kind, (whole, part) in totals.items()
        ),
    )
    vetoed = [answer for answer in answers if answer.vetoes]
    print(
        f"{len(vetoed)} requests met a veto; {sum(bool(a.text) for a in vetoed)} got another answer"
    )


if __name__ == "__main__":
    typer.run(main)
