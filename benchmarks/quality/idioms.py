"""Exact match where code uses something newer than Java 8, for several servers in one run.

python -m benchmarks.quality.idioms PROJECT... --server old=TREE,HOME --server new=. --out FOLDER
"""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.quality.servers import ServerOption, open_servers
from benchmarks.quality.shares import by_file, difference, share_text
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.suites import open_suite
from jdrift_eval.report.tables import Table
from jdrift_training.dataset.records import Part


def main(
    projects: list[Path],
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    idioms: Annotated[int, typer.Option(min=1, help="In each project. More adds to fewer.")] = 60,
    seed: int = 0,
) -> None:
    with open_servers(server, out) as servers:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        for project in map(Path.resolve, projects):
            cases = choose(open_suite(project, Part.TEST, seed).idioms(), idioms, seed)
            for one in servers:
                answers[one.name] += one.ask(project, cases, False, notice).predictions
    first, *later = answers
    shares = [{"server": name, "exact": share_text(own, _exact)} for name, own in answers.items()]
    gains = [
        {"server": name} | difference(answers[name], answers[first], _exact, {"file": by_file})
        for name in later
    ]
    tables = [Table("Idioms", shares), Table(f"Minus {first}, in points", gains)]
    print_tables(one for one in tables if one.records)


def _exact(one: Prediction) -> bool:
    return one.is_right


if __name__ == "__main__":
    typer.run(main)
