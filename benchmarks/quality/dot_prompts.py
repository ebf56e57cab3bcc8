"""Next-identifier match on DotPrompts (Agrawal et al., NeurIPS 2023), for a manual request.

python -m benchmarks.quality.dot_prompts DATASET CHECKOUTS --server new=. --out FOLDER

DATASET is datasets/DotPrompts/dataset.csv of microsoft/monitors4codegen. CHECKOUTS has a folder
OWNER+NAME for each repository, at its commit in datasets/PragmaticCode/repos.csv.

As there, the rest of the method is hidden but for its closing brace, and the first token must be
the true one. The rest of the file is shown, as to their fill-in-the-middle configurations.
"""

import csv
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.quality.servers import ServerOption, open_servers
from benchmarks.quality.shares import by_project, difference, scores, share_text
from jdrift.errors import JdriftError
from jdrift.java.lexer import words
from jdrift.project.detector import Detector
from jdrift.project.workspace import open_workspace
from jdrift.scoring.masking import Mask, Scenario
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.sampling import choose
from jdrift_eval.report.tables import Table, interval_text
from jdrift_training.bootstrap import interval
from jdrift_training.dataset.cases import MaskedCase, Origin

REPOSITORIES = (
    *("wechatpay-apiv3/wechatpay-java", "zouzhiy/zouzhiy-excel", "CyrilFeng/Q-calculator"),
    *("wuba/WLock", "dtprj/dongting", "apple/batch-processing-gateway", "makunet/maku-boot"),
    *("nebula-contrib/ngbatis", "structurizr/lite", "check-leak/check-leak"),
)


def main(
    dataset: Path,
    checkouts: Path,
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    limit: Annotated[
        int | None, typer.Option(min=1, help="Drawn from all ten alike. More adds to fewer.")
    ] = None,
    seed: int = 0,
) -> None:
    every = list(read_cases(dataset, checkouts := checkouts.resolve()))
    cases = choose(every, limit, seed, lambda case: ())
    notice(f"{len(cases):,} of {len(every):,} places")
    with open_servers(server, out) as servers:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        for repository, group in groupby(cases, lambda case: case.repository):
            project, some = _checkout(checkouts, repository), list(group)
            for one in servers:
                report = partial(_report, f"{repository}: {one.name}")
                answers[one.name] += one.ask(project, some, False, report).predictions
    print_tables(tables(answers))
    for one in servers:
        notice(f"the answers of {one.name} are in {one.answers}")


def read_cases(dataset: Path, checkouts: Path) -> Iterator[MaskedCase]:
    detector = Detector()
    read = cache(open_workspace(checkouts, detector).read)
    with dataset.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["repo"] in REPOSITORIES]
    for row in rows:
        path = _checkout(checkouts, row["repo"]) / row["classFileName"]
        start, stop, dot = (int(row[key]) for key in ("methodStartIdx", "methodStopIdx", "dot_idx"))
        text = read(path) or ""
        if [text[at : at + 1] for at in (start, dot, stop)] != ["{", ".", "}"]:
            raise JdriftError(f"{path} is not the dataset's: check out the commit that it names")
        origin = Origin(row["repo"], "", row["classFileName"], detector.level_of(path).target)
        mask = Mask(Scenario.TOKEN, dot + 1 - start, len(text[start:stop].rstrip()))
        yield origin.case(text[start : stop + 1], start, mask)


def is_next_identifier(one: Prediction) -> bool:
    """Silence is wrong."""
    return words(one.text)[:1] == words(one.case.answer)[:1]


def tables(answers: Mapping[str, Sequence[Prediction]]) -> Iterator[Table]:
    first, *others = answers
    clusters = {"method": _by_method, "repository": by_project}
    groups = {
        name: {
            repository: some
            for repository in REPOSITORIES
            if (some := [one for one in predictions if by_project(one) == repository])
        }
        | {"all": list(predictions)}
        for name, predictions in answers.items()
    }
    records = [
        {"repository": group, "server": name, "right": share_text(some, is_next_identifier)}
        | {
            f"95%, by {unit}": interval_text(interval(scores(some, is_next_identifier, cluster)))
            for unit, cluster in clusters.items()
        }
        for group in groups[first]
        for name in answers
        for some in [groups[name][group]]
    ]
    yield Table("The next identifier (bootstrap)", records)
    for name in others:
        records = [
            {"repository": group}
            | difference(new, groups[first][group], is_next_identifier, clusters)
            for group, new in groups[name].items()
        ]
        yield Table(f"{name} minus {first}, in points, at the same places", records)


def _by_method(one: Prediction) -> str:
    case = one.case
    return f"{case.repository}/{case.path}@{case.start - len(case.before)}"


def _checkout(checkouts: Path, repository: str) -> Path:
    return checkouts / repository.replace("/", "+")


def _report(heading: str, step: str) -> None:
    notice(f"{heading}: {step}")


if __name__ == "__main__":
    typer.run(main)
