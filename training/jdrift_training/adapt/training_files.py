"""A file as training and the gate read it: its code, and the spans to score in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.java.credentials import without_credentials
from jdrift.java.idioms import BASELINE, Idiom, idioms_in
from jdrift.java.layout import without_block_comments
from jdrift.scoring.places import ScoredSpan, places_in
from jdrift_training.adapt.code import JavaFile


@dataclass(frozen=True)
class TrainingFile:
    file: JavaFile
    text: str
    places: list[ScoredSpan]
    too_new: list[Idiom]
    """The idioms that are newer than the level being taught. They are left out of `places`."""


def read_training_files(files: Iterable[JavaFile], java: int | None) -> Iterator[TrainingFile]:
    """Reads lazily, since finding a file's idioms means resolving the types of all its calls."""
    for file in files:
        project = file.repository.project
        text = project.workspace.read(file.path) or ""
        if len(text) > MAX_FILE_CHARACTERS or "-" in file.path.name:
            continue
        text = without_block_comments(without_credentials(text))
        found = idioms_in(text, project.classpath(file.path), min(BASELINE, java or BASELINE))
        too_new = [one for one in found if java and one.since > java]
        barred = {one.start for one in too_new}
        places = [one for one in places_in(text, found) if one.start not in barred]
        yield TrainingFile(file, text, places, too_new)
