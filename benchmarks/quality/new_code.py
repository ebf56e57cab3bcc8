"""Keys saved beside an IDE on the lines that real commits added, by several servers in one run.

python -m benchmarks.quality.new_code PROJECT... --server old=TREE,HOME --server new=. --out FOLDER
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.quality.servers import ServerOption, open_servers
from jdrift.errors import JdriftError
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Keys, Prediction
from jdrift_eval.bench.suites import history_suite
from jdrift_eval.report.tables import Table, interval_text, percent, typing_table
from jdrift_eval.typing.commits import commit_cases
from jdrift_eval.typing.summary import summarise_typing, total_of
from jdrift_training.bootstrap import Ratios, ratio_interval

Measure = Callable[[Keys], tuple[int, int]]
"""Gives a part, and the whole that it is a share of."""

_MEASURES: dict[str, Measure] = {
    "keys saved": lambda keys: (keys.ide_keys - keys.keys, keys.ide_keys),
    "whole lines": lambda keys: (keys.whole_lines, keys.lines),
    "acceptances over a word": lambda keys: (keys.long_acceptances, keys.acceptances),
    "suggestions wholly right": lambda keys: (keys.right, keys.shown - keys.repeated),
    "suggestions wrong": lambda keys: (keys.wrong, keys.shown - keys.repeated),
}


def main(
    projects: list[Path],
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    git: Annotated[str, typer.Option(help="The commits of each project.")] = "HEAD~150..HEAD",
    cases: Annotated[int, typer.Option(min=1, help="In each project. More adds to fewer.")] = 24,
    seed: int = 0,
) -> None:
    with open_servers(server, out) as servers:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        for project in map(Path.resolve, projects):
            suite = history_suite(project, git)
            assert suite.history
            if not (chosen := commit_cases(suite.history, cases, seed)):
                raise JdriftError(f"no commit in {git} of {project} adds lines to type")
            commits = {one.commit for one in chosen}
            notice(f"{project.name}: {len(chosen)} cases of {len(commits)} commits")
            for one in servers:
                answers[one.name] += one.answer(suite, project, chosen, True, notice).predictions
    tables = [typing_table(summarise_typing(own), name) for name, own in answers.items()]
    tables.append(Table("All projects", list(_compared(answers))))
    for project in projects * (len(projects) > 1):
        own = {
            name: [one for one in every if one.case.repository == project.resolve().name]
            for name, every in answers.items()
        }
        tables.append(Table(project.name, list(_compared(own))))
    print_tables(tables)


def _compared(answers: Mapping[str, Sequence[Prediction]]) -> Iterator[dict[str, str]]:
    """Each later server's gain on the first. Commits are resampled, the same for both."""
    first, *later = answers
    for label, measure in _MEASURES.items():
        ratios = {name: _ratios(own, measure) for name, own in answers.items()}
        shares = {name: _share(own) for name, own in ratios.items()}
        gains = {
            f"{name}'s gain, 95%": interval_text(ratio_interval(ratios[name], ratios[first]), "+")
            for name in later
        }
        yield {"": label} | shares | gains
    for rank in (50, 95):
        times = {name: [ms for one in own for ms in one.key_ms] for name, own in answers.items()}
        shown = {name: f"{np.percentile(ms, rank):.0f}" for name, ms in times.items()}
        yield {"": f"a key's ms, p{rank}"} | shown | dict.fromkeys(gains, "")


def _ratios(predictions: Sequence[Prediction], measure: Measure) -> Ratios:
    return [
        (one.case.commit, *measure(total_of((one.typing or {}).values()))) for one in predictions
    ]


def _share(ratios: Ratios) -> str:
    _, parts, wholes = zip(*ratios, strict=True)
    return f"{percent(sum(parts) / max(1, sum(wholes)))} ({interval_text(ratio_interval(ratios))})"


if __name__ == "__main__":
    typer.run(main)
