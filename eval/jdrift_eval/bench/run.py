"""Asks a subject each question that its results file does not answer yet."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from jdrift.progress import Progress
from jdrift.scoring.masking import TYPED_SCENARIOS
from jdrift.storage import data_home, digest, slug
from jdrift_eval.bench.ages import AgeJudge
from jdrift_eval.bench.results import Prediction, Run, RunHeader, resuming
from jdrift_eval.bench.scratch import Scratch, scratch_copy
from jdrift_eval.bench.subjects import Raw, Subject
from jdrift_eval.bench.suites import Suite
from jdrift_eval.release import release
from jdrift_eval.typing.commits import history_scratch
from jdrift_eval.typing.session import typed_prediction
from jdrift_training.dataset.cases import MaskedCase

_SECONDS_BETWEEN_REPORTS = 5


def run_benchmark(
    subject: Subject,
    suite: Suite,
    cases: list[MaskedCase],
    source: Path,
    out: Path | None,
    progress: Progress,
) -> Run:
    """Returns the predictions for these cases, though the file may hold more."""
    identity = subject.identity()
    automatic = identity.mode != "paper"
    is_typed = any(case.scenario in TYPED_SCENARIOS for case in cases)
    fingerprint = digest(identity, suite.content, automatic, is_typed, release())
    header = RunHeader(
        model=identity.model,
        mode=identity.mode,
        without=identity.without,
        source=str(source),
        fingerprint=fingerprint,
        decoding=asdict(identity.decoding) if identity.decoding else None,
    )
    name = f"{slug(source.name)}-{identity.mode}-{fingerprint}.jsonl"
    path = out or data_home() / "results" / name
    return answer_cases(subject, suite, cases, path, header, progress, automatic)


def answer_cases(
    subject: Subject,
    suite: Suite,
    cases: list[MaskedCase],
    path: Path,
    header: RunHeader,
    progress: Progress,
    automatic: bool,
    with_ages: bool = True,
) -> Run:
    """Like `run_benchmark`, but the caller chooses the file and its header's fingerprint."""
    with resuming(path, header) as (run, keep):
        done = {prediction.case.id for prediction in run.predictions}
        left = [case for case in cases if case.id not in done]
        predictions = _predictions(subject, suite, left, automatic, with_ages)
        for prediction in counting(predictions, len(left), len(cases), progress, "cases"):
            keep(prediction)
    return run.only({case.id for case in cases})


def counting(
    predictions: Iterator[Prediction], left: int, total: int, progress: Progress, noun: str
) -> Iterator[Prediction]:
    """Passes the predictions on, and reports the count and the time left."""
    progress(f"{total - left:,} of {total:,} {noun}")
    start = reported = time.monotonic()
    for count, prediction in enumerate(predictions, 1):
        yield prediction
        if (now := time.monotonic()) - reported > _SECONDS_BETWEEN_REPORTS:
            reported, to_go = now, left - count
            minutes = (now - start) / count * to_go / 60
            progress(f"{total - to_go:,} of {total:,} {noun}, {minutes:,.0f} min left")


def _predictions(
    subject: Subject, suite: Suite, cases: list[MaskedCase], automatic: bool, with_ages: bool
) -> Iterator[Prediction]:
    for folder, group in _projects(suite, cases):
        is_typed = group[0].scenario in TYPED_SCENARIOS
        with folder as scratch, subject.working_in(scratch, hurried=is_typed) as prepare:
            ages = AgeJudge(scratch.project) if with_ages and not is_typed else None
            for case, foreseen in _foreseen(subject, suite, scratch, group):
                with (
                    scratch.hiding(case, suite.headings.get(case.id)) as question,
                    prepare() as respondent,
                ):
                    if is_typed:
                        yield typed_prediction(case, question, respondent)
                        continue
                    start = time.perf_counter()
                    manual = respondent.predict(question, False)
                    ms = round(1000 * (time.perf_counter() - start + foreseen), 1)
                    shown = respondent.predict(question, True) if automatic else None
                    yield Prediction(
                        case=case,
                        text=manual.text,
                        imports=manual.imports,
                        unasked=shown.text if shown else None,
                        automatic_imports=shown.imports if shown else (),
                        ms=ms,
                        too_new=ages.is_too_new(question, manual.text) if ages else None,
                        new_apis=ages.new_apis(question, case.answer) if ages else (),
                    )


def _projects(
    suite: Suite, cases: list[MaskedCase]
) -> Iterator[tuple[AbstractContextManager[Scratch], list[MaskedCase]]]:
    """A scratch folder for each project, with its cases. One folder serves a whole history."""
    if suite.history:
        yield from [(history_scratch(suite.history, cases[0].commit), cases)] if cases else ()
        return
    for repository, group in groupby(cases, lambda case: (case.repository, case.commit)):
        yield scratch_copy(suite.folders.get(repository)), list(group)


def _foreseen(
    subject: Subject, suite: Suite, scratch: Scratch, cases: list[MaskedCase]
) -> Iterator[tuple[MaskedCase, float]]:
    """Has a raw model answer in batches. Yields each case with its part of the batch's seconds."""
    if not (isinstance(subject, Raw) and (size := subject.batch)):
        yield from ((case, 0.0) for case in cases)
        return
    for batch in (cases[first : first + size] for first in range(0, len(cases), size)):
        questions = []
        for case in batch:
            with scratch.hiding(case, suite.headings.get(case.id)) as question:
                questions.append(question)
        start = time.perf_counter()
        subject.foresee(questions)
        share = (time.perf_counter() - start) / len(batch)
        yield from ((case, share) for case in batch)
