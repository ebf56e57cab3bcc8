"""Which tokens of which projects are judged."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from jdrift.errors import JdriftError
from jdrift.java.lexer import words
from jdrift_training.nlm.projects import Project, ProjectFile

# A model that adapts needs a long enough stay in each project.
_WORDS_A_PROJECT = 5000
_MOST_WORDS_A_FILE = 2500


@dataclass(frozen=True)
class Visit:
    name: str
    judged: list[tuple[ProjectFile, int]]
    """With how many of its first words are."""
    others: list[ProjectFile]


def sample_visits(projects: Sequence[Project], limit: int, seed: int) -> list[Visit]:
    """At most half of a project's files are judged, so that there are others to learn from."""
    chance = random.Random(seed)
    chosen = chance.sample(projects, min(len(projects), max(1, limit // _WORDS_A_PROJECT)))
    visits = []
    for project in chosen:
        judged: list[tuple[ProjectFile, int]] = []
        files, left = project.files(), limit // len(chosen)
        chance.shuffle(files)
        while left and files and len(judged) < len(files):
            file = files.pop()
            judged.append((file, count := min(left, _MOST_WORDS_A_FILE, len(words(file.text)))))
            left -= count
        if any(count for _, count in judged):
            visits.append(Visit(project.name, judged, files))
    if not visits:
        raise JdriftError(
            "there is no Java to judge on: name a Java project, or a dataset with a test set"
        )
    return visits
