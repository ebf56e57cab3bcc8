"""How often suggestions are right, and how often they compile, on statements cut in three ways.

python -m benchmarks.quality.gaps PROJECT... --server old=TREE,HOME --server new=. --out FOLDER

A project's classpath is read from PROJECT.classpath, if there is such a file.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.quality import cuts
from benchmarks.quality.servers import Server, ServerOption, open_servers
from benchmarks.quality.shares import Measure, by_file, by_project, difference, share_text
from jdrift.completion.request import Choice
from jdrift.errors import JdriftError
from jdrift.scoring.match import begins_answer
from jdrift.storage import write_atomically
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import CompileVerdict, Prediction
from jdrift_eval.bench.sampling import choose
from jdrift_eval.compiles.classpath import read_classpath
from jdrift_eval.compiles.judge import open_judge
from jdrift_eval.report.tables import Table

Answers = Mapping[str, Sequence[Prediction]]
"""By the server's name, or by the name of a group of gaps."""


def _compiles(verdict: CompileVerdict | None) -> bool | None:
    return verdict.compiles if verdict and verdict.is_finished else None


MEASURES: dict[str, Measure] = {
    "exact": lambda one: one.is_right,
    "finished": lambda one: _compiles(one.verdict) is not None,
    "compiles": lambda one: _compiles(one.verdict),
    "fails only outside": lambda one: (
        one.verdict.fails_only_outside if one.verdict and one.verdict.errors else None
    ),
    "auto shown": lambda one: bool(one.unasked),
    "auto right": lambda one: begins_answer(one.unasked, one.case.answer) if one.unasked else None,
    "auto compiles": lambda one: _compiles(one.automatic_verdict),
}


def main(
    projects: list[Path],
    server: ServerOption,
    out: Annotated[Path, typer.Option(help="The folder that keeps the answers.")],
    gaps: Annotated[int, typer.Option(min=1, help="In each project. More adds to fewer.")] = 50,
    seed: int = 0,
    processors: Annotated[bool, typer.Option(help="Run annotation processors.")] = False,
    libraries: Annotated[bool, typer.Option(help="Only statements that use a library.")] = False,
    misses: Annotated[bool, typer.Option(help="Write each server's misses as text.")] = False,
) -> None:
    with open_servers(server, out) as servers:
        answers: dict[str, list[Prediction]] = {one.name: [] for one in servers}
        for project in projects:
            measured = _measure(project.resolve(), servers, gaps, seed, processors, libraries)
            for name, some in measured.items():
                answers[name] += some
    print_tables(tables(answers))
    for one in servers:
        notice(f"the answers of {one.name} are in {one.answers}")
        if misses:
            write_atomically(path := out / f"{one.name}.misses.txt", _misses(answers[one.name]))
            notice(f"its misses are in {path}")


def _measure(
    project: Path,
    servers: Sequence[Server],
    gaps: int,
    seed: int,
    processors: bool,
    libraries: bool,
) -> Answers:
    def progress(*headings_and_step: str) -> None:
        notice(": ".join((project.name, *headings_and_step)))

    listed = project.with_name(f"{project.name}.classpath")
    classpath = read_classpath([str(listed)] if listed.exists() else [], notice)
    candidates = list(cuts.project_cuts(project, seed, libraries))
    with open_judge(project, classpath, processors, lambda step: None) as judge:
        draw = partial(choose, limit=gaps, seed=seed, cell_of=cuts.cell_of)
        cases = judge.choose(lambda: candidates, draw)
        if warning := judge.compilation().warning:
            progress(warning)
        for case in cases:
            if not judge.verdict(case, Choice(case.answer)).compiles:
                raise JdriftError(f"the judge rejects the true code at {case.path}@{case.start}")
        progress(f"all {len(cases)} true statements are finished and compile")
        return {
            one.name: judge.judged(one.ask(project, cases, True, report), report).predictions
            for one in servers
            for report in [partial(progress, one.name)]
        }


def tables(answers: Answers) -> Iterator[Table]:
    def shares(heading: str, groups: Mapping[str, Answers]) -> list[dict[str, str]]:
        return [
            {heading: group, "server": name}
            | {
                title: share_text(groups[name][group], measure)
                for title, measure in MEASURES.items()
            }
            for group in groups[first]
            for name in answers
        ]

    first, *others = answers
    of_cut = {name: _by_cut(predictions) for name, predictions in answers.items()}
    of_project = {name: _by_project(predictions) for name, predictions in answers.items()}
    yield Table("By project", shares("project", of_project))
    yield Table("By kind of cut", shares("cut", of_cut))
    clusters = {"file": by_file, "project": by_project}
    for name in others:
        records = [
            {"measure": title, "cut": cut} | difference(new, of_cut[first][cut], measure, clusters)
            for title, measure in MEASURES.items()
            for cut, new in of_cut[name].items()
        ]
        yield Table(f"{name} minus {first}, in points, on the same gaps (bootstrap)", records)


def _by_cut(predictions: Sequence[Prediction]) -> Answers:
    groups = {cut.value: [p for p in predictions if cuts.cut_of(p.case) == cut] for cut in cuts.Cut}
    return {**groups, "all": predictions}


def _by_project(predictions: Sequence[Prediction]) -> Answers:
    names = dict.fromkeys(map(by_project, predictions))
    return {name: [one for one in predictions if by_project(one) == name] for name in names}


def _misses(predictions: Sequence[Prediction]) -> str:
    """Each gap at which a suggestion is wrong. Those that javac rejects come first."""

    def is_rejected(one: Prediction) -> bool:
        return any(v.errors for v in (one.verdict, one.automatic_verdict) if v)

    lines = []
    for one in sorted(predictions, key=lambda one: not is_rejected(one)):
        if one.is_right and not is_rejected(one) and MEASURES["auto right"](one) is not False:
            continue
        case = one.case
        lines += [
            f"== {cuts.cut_of(case)} {case.repository}/{case.path}@{case.start}",
            "\n".join(case.before.split("\n")[-3:]) + "▮",
            f"truth:     {case.answer}",
            *_described("manual:   ", one.manual, one.verdict),
            *_described("automatic:", one.automatic, one.automatic_verdict),
            "",
        ]
    return "\n".join(lines)


def _described(label: str, choice: Choice | None, verdict: CompileVerdict | None) -> Iterator[str]:
    if not (choice and choice.text and verdict):
        yield f"{label} (nothing)"
        return
    yield f"{label} {choice.text}{'' if verdict.is_finished else '   (unfinished)'}"
    yield from (f"    import {name}" for name in choice.imports)
    for error in verdict.errors:
        yield f"    javac{', outside' * error.is_outside}, line {error.line}: {error.message}"


if __name__ == "__main__":
    typer.run(main)
