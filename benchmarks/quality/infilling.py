"""Exact match on single-line infilling (Hui et al., Qwen2.5-Coder, 2024), for a manual request.

python -m benchmarks.quality.infilling DATASET --server old=TREE,HOME --server new=. --out FOLDER

DATASET is qwencoder-eval/base/benchmarks/fim-bench/hm_fim/data/train.parquet of
QwenLM/Qwen2.5-Coder at d5ead97. It is for reporting, so nothing may be tuned on it.

Each Java row hides one line of a small program. The cursor stands after that line's indentation.
Lines that are a lone brace are left out, since an editor has closed that brace already.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import pyarrow.parquet
import typer

from benchmarks.quality.servers import ServerOption, open_servers
from benchmarks.quality.shares import Measure, by_project, difference, scores, share_text
from jdrift.java.availability import Target
from jdrift.java.layout import squeezed
from jdrift.scoring.masking import Mask, Scenario
from jdrift.storage import digest, slug, write_atomically
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.sampling import choose
from jdrift_eval.report.tables import Table, interval_text
from jdrift_training.bootstrap import interval
from jdrift_training.dataset.cases import MaskedCase, Origin

_FILE = "Problem.java"
_TARGET = Target(17)


def main(
    dataset: Path,
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    limit: Annotated[int | None, typer.Option(min=1, help="More adds to fewer.")] = None,
    seed: int = 0,
) -> None:
    every = list(read_cases(dataset))
    cases = sorted(choose(every, limit, seed, lambda case: ()), key=attrgetter("method"))
    notice(f"{len(cases):,} of {len(every):,} lines")
    with open_servers(server, out) as servers, TemporaryDirectory(prefix="jdrift-") as folder:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        # Each program is a project by itself, so that no other file holds the hidden line.
        for program, group in groupby(cases, attrgetter("method")):
            some = list(group)
            project = Path(folder, f"{slug(some[0].repository)}-{digest(program)}")
            write_atomically(project / _FILE, program)
            for one in servers:
                report = partial(_report, f"{some[0].repository}: {one.name}")
                answers[one.name] += one.ask(project, some, False, report).predictions
    print_tables(tables(answers))
    for one in servers:
        notice(f"the answers of {one.name} are in {one.answers}")


def read_cases(dataset: Path) -> Iterator[MaskedCase]:
    for row in pyarrow.parquet.read_table(dataset).to_pylist():
        line = row["canonical_solution"]
        if row["language"] != "java" or line.strip() in ("", "{", "}"):
            continue
        above = f"{row['prompt']}\n"
        start, end = len(above) + len(line) - len(line.lstrip()), len(above) + len(line.rstrip())
        origin = Origin(row["name"].rpartition("-L")[0], "", _FILE, _TARGET)
        yield origin.case(f"{above}{line}\n{row['suffix']}\n", 0, Mask(Scenario.TOKEN, start, end))


def is_exact(one: Prediction) -> bool:
    """The suggestion's first line is the hidden one, whitespace aside. Silence is wrong."""
    return _first_line(one) == squeezed(one.case.answer)


def is_exact_but_for_a_brace(one: Prediction) -> bool:
    """`if (ready)` counts for `if (ready) {`, since a suggestion may end before a body."""
    return _first_line(one).removesuffix("{") == squeezed(one.case.answer).removesuffix("{")


_MEASURES: dict[str, Measure] = {
    "exact": is_exact,
    "exact but for a last {": is_exact_but_for_a_brace,
}


def tables(answers: Mapping[str, Sequence[Prediction]]) -> Iterator[Table]:
    first, *others = answers
    records = [
        {
            "match": match,
            "server": name,
            "right": share_text(predictions, measure),
            "95%, by problem": interval_text(interval(scores(predictions, measure, by_project))),
            "median ms": f"{median(one.ms for one in predictions):,.0f}",
        }
        for match, measure in _MEASURES.items()
        for name, predictions in answers.items()
    ]
    yield Table("The hidden line (bootstrap)", records)
    for name in others:
        records = [
            {"match": match}
            | difference(answers[name], answers[first], measure, {"problem": by_project})
            for match, measure in _MEASURES.items()
        ]
        yield Table(f"{name} minus {first}, in points, on the same lines", records)


def _first_line(one: Prediction) -> str:
    return squeezed(one.text.strip().partition("\n")[0])


def _report(heading: str, step: str) -> None:
    notice(f"{heading}: {step}")


if __name__ == "__main__":
    typer.run(main)
