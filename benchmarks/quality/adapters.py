"""What the adapters of the model in use gain, on projects that they never saw.

python -m benchmarks.quality.adapters completed PROJECT... --java 21
python -m benchmarks.quality.adapters own PROJECT...
python -m benchmarks.quality.adapters crossed PROJECT...
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from benchmarks.quality.shares import Measure, by_file, by_project, difference, share_text
from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.inference.onnx_model import OnnxModel, load_model
from jdrift.inference.router import Pinned, Router
from jdrift.inference.runtime import Device
from jdrift.java.availability import Target
from jdrift.java.idioms import BASELINE
from jdrift.models.selection import selected_model
from jdrift.models.store import ModelStore
from jdrift.scoring.masking import Scenario, is_test_path
from jdrift.scoring.places import SpanKind
from jdrift.terminal import notice, print_tables
from jdrift_eval.bench.results import Prediction
from jdrift_eval.bench.sampling import choose
from jdrift_eval.bench.scratch import scratch_copy
from jdrift_eval.bench.suites import open_suite
from jdrift_eval.report.tables import Table, percent
from jdrift_training.adapt import gate
from jdrift_training.adapt.code import code_of
from jdrift_training.adapt.training_files import read_training_files
from jdrift_training.dataset.cases import MaskedCase
from jdrift_training.dataset.records import Part

app = typer.Typer()

_MEASURES: dict[str, Measure] = {
    "exact": lambda one: one.is_right,
    "vetoed": lambda one: one.too_new,
}


@app.command()
def completed(
    projects: list[Path],
    idioms: Annotated[int, typer.Option(help="In each project.")] = 30,
    statements: Annotated[int, typer.Option(help="In each project.")] = 30,
    java: Annotated[int | None, typer.Option(help="Ask at this level, not the file's.")] = None,
) -> None:
    """Manual requests to the deployed completer, with adapters and without."""
    model = _model_in_use()
    completers = {
        "none": Completer.local(model),
        "adapted": Completer.local(model, router=Router(model)),
    }
    answers: list[tuple[str, Prediction]] = []
    for project in map(Path.resolve, projects):
        suite = open_suite(project, Part.TEST, 0)
        cases = _some(suite.idioms, Scenario.IDIOM, idioms)
        cases += _some(suite.cases, Scenario.TOKEN, statements)
        answers += _ask(completers, project, cases, java)
    _report(answers)


@app.command()
def own(projects: list[Path], statements: int = 150) -> None:
    """Likewise for what `jdrift train project` has installed, on the files that it held out."""
    model, answers = _model_in_use(), list[tuple[str, Prediction]]()
    for project in map(Path.resolve, projects):
        sides = {"none": Pinned.of(Router(model)), "adapted": Pinned.of(Router(model), project)}
        if not sides["adapted"].route(None).for_project:
            raise JdriftError(f"{project} has no adapter: run `jdrift train project`")
        with code_of([str(project)], None, None, lambda step: None, notice) as code:
            held_out = {one.name for one in code.held_out}
        every = open_suite(project, Part.TEST, 0).cases()
        unseen = [one for one in every if one.path in held_out and one.scenario == Scenario.TOKEN]
        completers = {name: Completer.local(model, router=routes) for name, routes in sides.items()}
        answers += _ask(completers, project, choose(unseen, statements, 0), None)
    _report(answers)


@app.command()
def crossed(projects: list[Path], java: list[int] | None = None, windows: int = 60) -> None:
    """Each level's adapter on these projects, which are of one level, as the gate scores it."""
    model = _model_in_use()
    routes = Pinned.of(Router(model))
    with code_of([*map(str, projects)], None, None, lambda step: None, notice) as code:
        files = [
            one for one in chain(code.training, code.held_out) if not is_test_path(Path(one.name))
        ]
        is_modern = any(one.target and one.target.java > BASELINE for one in files)
        chosen = gate.windows_in(read_training_files(files, None), model.format, windows, is_modern)
    records = []
    for level in (None, *(java or Router(model).registry.built_in())):
        contender = gate.Contender(model, routes if level else Pinned())
        scores = [one for _, one in gate.scores_of(contender, chosen, level, lambda step: None)]
        record = {"adapter": str(level or "none")}
        for kind in (SpanKind.IDIOM, SpanKind.STATEMENT):
            if some := [one for one in scores if one.place.kind == kind]:
                record[f"{len(some)} {kind}s"] = percent(fmean(one.is_right for one in some))
                record[f"nats, {kind}"] = f"{fmean(one.nll for one in some):.2f}"
        records.append(record)
    print_tables([Table("Teacher-forced", records)])


def _some(
    cases: Callable[[], Iterable[MaskedCase]], scenario: Scenario, count: int
) -> list[MaskedCase]:
    return choose((one for one in cases() if one.scenario == scenario), count, 0) if count else []


def _report(answers: list[tuple[str, Prediction]]) -> None:
    by_scenario: dict[Scenario, dict[str, list[Prediction]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for name, one in answers:
        by_scenario[one.case.scenario][name].append(one)
    clusters = {"file": by_file, "project": by_project}
    records = [
        {"scenario": scenario.value, "measure": title}
        | {name: share_text(some, measure) for name, some in sides.items()}
        | difference(sides["adapted"], sides["none"], measure, clusters)
        for scenario, sides in by_scenario.items()
        for title, measure in _MEASURES.items()
    ]
    print_tables([Table("Through the completer", records)])


def _ask(
    completers: Mapping[str, Completer], project: Path, cases: list[MaskedCase], java: int | None
) -> Iterator[tuple[str, Prediction]]:
    notice(f"{project.name}: {len(cases)} cases")
    with scratch_copy(project) as scratch:
        for case in cases:
            with scratch.hiding(case) as asked:
                text, target = asked.before + asked.after, Target(java) if java else asked.target
                request = Request(
                    text, len(asked.before), False, target, asked.path, scratch.project
                )
                for name, completer in completers.items():
                    one = completer.complete(request)
                    is_vetoed = bool(one.vetoes)
                    yield (
                        name,
                        Prediction(case=case, text=one.text, ms=0, too_new=is_vetoed, new_apis=()),
                    )


def _model_in_use() -> OnnxModel:
    return load_model(selected_model(ModelStore(), notice, notice).stored, Device.AUTO)


if __name__ == "__main__":
    app()
