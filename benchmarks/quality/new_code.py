"""Characters saved when members and files are typed anew, by several servers in one run.

python -m benchmarks.quality.new_code PROJECT... --server old=TREE,HOME --server new=. --out FOLDER
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.quality.servers import ServerOption, open_servers
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Prediction
from jdrift_eval.report.tables import typing_table
from jdrift_eval.typing.cases import draw, typing_cases
from jdrift_eval.typing.summary import summarise_typing

_RESAMPLES = 2000


def main(
    projects: list[Path],
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    cases: Annotated[int, typer.Option(min=1, help="In each project. More adds to fewer.")] = 10,
    kind: Annotated[list[str] | None, typer.Option(help="Only such members.")] = None,
    seed: int = 0,
) -> None:
    with open_servers(server, out) as servers:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        for project in map(Path.resolve, projects):
            every = typing_cases((project.name, ""), project)
            chosen = draw((one for one in every if not kind or one.feature in kind), cases, seed)
            for one in servers:
                answers[one.name] += one.ask(project, chosen, True, notice).predictions
    for name, predictions in answers.items():
        print_tables([typing_table(summarise_typing(predictions), name)])
        low, high = _interval(predictions)
        print(f"{name}: 95% interval of the share saved, by case: {low:.1%} to {high:.1%}\n")


def _interval(predictions: list[Prediction]) -> list[float]:
    totals = np.array(
        [
            np.sum([(k.keys, k.characters) for k in (one.typing or {}).values()], 0)
            for one in predictions
        ]
    )
    draws = np.random.default_rng(0).choice(totals, (_RESAMPLES, len(totals))).sum(1)
    return list(np.percentile(1 - draws[:, 0] / draws[:, 1], [2.5, 97.5]))


if __name__ == "__main__":
    typer.run(main)
