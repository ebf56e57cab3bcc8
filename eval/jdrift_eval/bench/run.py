"""Asks a subject each question that its results file does not answer yet."""

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from jdrift.progress import Progress
from jdrift.storage import data_home, digest, slug
from jdrift_eval.bench.ages import AgeJudge
from jdrift_eval.bench.results import Header, Prediction, Run, resuming
from jdrift_eval.bench.scratch import Scratch, scratch_copy
from jdrift_eval.bench.subjects import Raw, Subject
from jdrift_eval.bench.suites import Suite
from jdrift_eval.release import release
from jdrift_training.dataset.cases import MaskedCase

_SECONDS_BETWEEN_REPORTS = 5


def run_benchmark(
    subject: Subject,
    suite: Suite,
    cases: list[MaskedCase],
    source: Path,
    out: Path | None,
    progress: Progress,
    unasked: bool = True,
) -> Run:
    """Returns the predictions for these cases, though the file may hold more.

    `unasked` adds an automatic request to each case, where there is such a thing.
    """
    identity = subject.identity()
    unasked = unasked and identity.mode != "paper"
    fingerprint = digest(identity, suite.content, unasked, release())
    header = Header(
        model=identity.model,
        mode=identity.mode,
        without=identity.without,
        source=str(source),
        fingerprint=fingerprint,
    )
    name = f"{slug(source.name)}-{identity.mode}-{fingerprint}.jsonl"
    with resuming(out or data_home() / "results" / name, header) as (run, keep):
        done = {prediction.case.id for prediction in run.predictions}
        left = [case for case in cases if case.id not in done]
        progress(f"{len(cases) - len(left):,} of {len(cases):,} cases")
        start = reported = time.monotonic()
        for count, prediction in enumerate(_predictions(subject, suite, left, unasked), 1):
            keep(prediction)
            if (now := time.monotonic()) - reported > _SECONDS_BETWEEN_REPORTS:
                reported, to_go = now, len(left) - count
                minutes = (now - start) / count * to_go / 60
                progress(f"{len(cases) - to_go:,} of {len(cases):,} cases, {minutes:,.0f} min left")
    wanted = {case.id for case in cases}
    return Run(run.path, header, [one for one in run.predictions if one.case.id in wanted])


def _predictions(
    subject: Subject, suite: Suite, cases: list[MaskedCase], unasked: bool
) -> Iterator[Prediction]:
    for repository, group in groupby(cases, lambda case: (case.repository, case.commit)):
        with (
            scratch_copy(suite.folders.get(repository)) as scratch,
            subject.working_in(scratch) as prepare,
        ):
            judge = AgeJudge(scratch.project)
            for case, foreseen in _foreseen(subject, suite, scratch, list(group)):
                with (
                    scratch.hiding(case, suite.headings.get(case.id)) as question,
                    prepare() as predict,
                ):
                    start = time.perf_counter()
                    text = predict(question, False)
                    ms = round(1000 * (time.perf_counter() - start + foreseen), 1)
                    yield Prediction(
                        case=case,
                        text=text,
                        unasked=predict(question, True) if unasked else None,
                        ms=ms,
                        too_new=judge.is_too_new(question, text),
                        new_apis=judge.new_apis(question, case.answer),
                    )


def _foreseen(
    subject: Subject, suite: Suite, scratch: Scratch, cases: list[MaskedCase]
) -> Iterator[tuple[MaskedCase, float]]:
    """Each case, with its share of the seconds that its batch took."""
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
