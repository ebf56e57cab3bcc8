"""Statements to calibrate on: the built-in ones, or a project's."""

import random
from dataclasses import replace
from pathlib import Path

from jdrift.completion.request import Request
from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.project.detector import Detector
from jdrift.scoring.calibration import CalibrationCase
from jdrift.scoring.cases import sample_sources
from jdrift.scoring.masking import Scenario, masked_methods

BUILT_IN = "built-in cases"
_BUILT_IN_TRIALS = 20
_FEWEST_TRIALS = 20


def built_in_trials() -> list[CalibrationCase]:
    every = [_trial(text, *span) for text in sample_sources() for span in _statement_ends(text)]
    return random.Random(0).sample(every, min(_BUILT_IN_TRIALS, len(every)))


def project_trials(folder: Path, count: int) -> list[CalibrationCase]:
    """A sample of a project's statements. As in an editor, each one's file lacks the answer."""
    if not folder.is_dir():
        raise JdriftError(f"{folder} is not a folder: name a Java project's")
    detector = Detector()
    project = ProjectIndex(folder, detector)
    project.refresh()
    texts = {path: project.workspace.read(path) or "" for path in project.paths()}
    places = [(path, span) for path, text in texts.items() for span in _statement_ends(text)]
    if len(places) < _FEWEST_TRIALS:
        raise JdriftError(
            f"{folder} has {len(places)} statements to calibrate on: name a project with at least"
            f" {_FEWEST_TRIALS}"
        )
    trials = []
    for path, span in sorted(random.Random(0).sample(places, min(count, len(places)))):
        request, answer = _trial(texts[path], *span)
        placed = replace(request, target=detector.level_of(path).target, path=path, project=project)
        trials.append(CalibrationCase(placed, answer))
    return trials


def _statement_ends(text: str) -> list[tuple[int, int]]:
    return [
        (method.start + mask.start, method.start + mask.end)
        for method in filter(None, masked_methods(text))
        for mask in method.masks
        if mask.scenario == Scenario.TOKEN
    ]


def _trial(text: str, start: int, end: int) -> CalibrationCase:
    return CalibrationCase(Request(text[:start] + text[end:], start), text[start:end])
