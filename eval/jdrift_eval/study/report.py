"""A study's findings as tables, and as the report's page with all five figures."""

from collections import defaultdict
from pathlib import Path

from jdrift.models.provenance import TRAINING_FILE
from jdrift_eval.report import figures
from jdrift_eval.report.page import render
from jdrift_eval.report.tables import Table, gap, p_text, percent
from jdrift_eval.study.findings import AccuracyChange, Findings
from jdrift_eval.study.forecast import Shortfall, shortfalls
from jdrift_eval.words import vocabulary
from jdrift_training.dataset.parquet import read_cases
from jdrift_training.dataset.records import TRAINING_JAVA, Part
from jdrift_training.finetune.job import Training
from jdrift_training.finetune.workers import hardware


def render_study(findings: Findings) -> str:
    study = findings.study
    trainings = {
        name: Training.read(study.model_folder(arm) / TRAINING_FILE)
        for name, arm in study.design.arms.items()
    }
    bases = [arm.name for arm in study.design.bases]
    return render(
        findings.analysis,
        "study.html",
        model=study.beginning.model,
        split_by=study.preset.split_by,
        curves=figures.training_figure({name: trainings[name] for name in bases}),
        trainings=_trainings_table(trainings),
        shortfall=shortfall_table(shortfalls(study.dataset)),
        unseen=_unseen_table(study.dataset),
        gain_figures={base: _gains_figure(findings, base) for base in bases if findings.gains},
        gains=gains_table(findings),
        idiom_gains=idiom_gains_table(findings),
        contrasts=contrasts_table(findings),
    )


def gains_table(findings: Findings) -> Table:
    records = [
        {"model": own.subject, "tuned on": str(own.java), "tested on": str(java), **_cells(change)}
        for own, java_8 in findings.gains
        for java, change in ((own.java, own), (TRAINING_JAVA, java_8))
    ]
    return Table("Exact match before and after a second fine-tuning", records)


def idiom_gains_table(findings: Findings) -> Table:
    records = [
        {"model": change.subject, "java": str(change.java), **_cells(change)}
        for change in findings.idiom_gains
    ]
    return Table("Idioms, before and after a second fine-tuning on their version", records)


def contrasts_table(findings: Findings) -> Table:
    records = [
        {"java": str(change.java or "all"), "gain": change.subject, **_cells(change)}
        for change in findings.contrasts
    ]
    return Table("The version, or the project?", records)


def shortfall_table(rows: list[Shortfall]) -> Table:
    records = [
        {
            "java": str(row.java),
            "set": row.part.value,
            "methods": f"{row.methods:,}",
            "in the paper": f"{row.paper_methods:,}",
            "share": percent(row.methods / row.paper_methods),
        }
        for row in rows
    ]
    return Table("Where the corpus falls short of the paper's", records)


def time_table(model: str, hours: dict[str, float]) -> Table:
    stages = {**hours, "in all": sum(hours.values())}
    records = [{"stage": stage, "hours": f"{time:,.1f}"} for stage, time in stages.items()]
    return Table(f"Time needed for {model} ({hardware()})", records)


def _unseen_table(dataset: Path) -> Table:
    known, tested = (_methods(dataset, part) for part in (Part.TRAIN, Part.TEST))
    study = vocabulary.VocabularyStudy(vocabulary.count_lexemes(known[TRAINING_JAVA]))
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for java, methods in sorted(tested.items()):
        for row in study.measure(vocabulary.count_lexemes(methods)):
            cells[row.choice] |= {"choice": row.choice, "vocabulary": f"{row.size:,}"}
            cells[row.choice][f"Java {java}"] = (
                f"{percent(row.unseen_entries)} ({percent(row.unseen_tokens)})"
            )
    return Table("What the vocabulary of Java 8 lacks", list(cells.values()))


def _methods(dataset: Path, part: Part) -> dict[int, set[str]]:
    methods = defaultdict(set)
    for case in read_cases(part.file(dataset)):
        methods[case.java or 0].add(case.method)
    return methods


def _cells(change: AccuracyChange) -> dict[str, str]:
    whole = change.whole
    return {
        "n": str(whole.n),
        "before": percent(change.before),
        "after": percent(change.after),
        **gap(whole.difference, whole.difference_interval),
        "p": p_text(whole.p),
    }


def _gains_figure(findings: Findings, base: str) -> str:
    pairs = [pair for pair in findings.gains if pair[0].subject == base]
    own, java_8 = ({p[0].java or 0: p[side].by_scenario for p in pairs} for side in (0, 1))
    return figures.gains_figure(own, java_8)


def _trainings_table(trainings: dict[str, Training]) -> Table:
    records = [
        {
            "model": name,
            "trained": f"LoRA, rank {one.recipe.rank}" if one.recipe.rank else "every weight",
            "cases": f"{one.examples:,}",
            "steps": f"{one.steps:,}",
            "learning rate": f"{one.recipe.learning_rate:g}",
            "minutes": f"{one.seconds / 60:,.1f}",
            "on": one.device,
        }
        for name, one in trainings.items()
    ]
    return Table("Every training", records)
