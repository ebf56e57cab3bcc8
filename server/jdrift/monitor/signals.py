"""What is recorded."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from jdrift.inference.router import Route
from jdrift.models.manifest import Manifest

TEAM = "team"
"""The workspace of every score that a host pools."""
LATENCY = "latency"
LATENCY_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0, 2.5, 5.0)
"""In seconds. A last bucket takes the rest."""


class Use(StrEnum):
    REQUESTS = "requests"
    SHOWN = "shown"
    ACCEPTED = "accepted"
    PARTLY_ACCEPTED = "partly_accepted"
    KEPT = "kept"
    SAVED_CHARACTERS = "saved_characters"
    VETOES = "vetoes"
    CACHE_HITS = "cache_hits"
    SWAPS = "swaps"
    ERRORS = "errors"


class Labels(NamedTuple):
    """Zero or empty where there is none."""

    java: int = 0
    site: str = ""
    model: str = ""
    adapter: str = ""


class Count(NamedTuple):
    """One day's, of a use or of a latency bucket."""

    day: int
    labels: Labels
    signal: str
    stage: str = ""
    bucket: int = 0
    times: int = 1
    seconds: float = 0.0


def bucket_of(seconds: float) -> int:
    return bisect_left(LATENCY_BOUNDS, seconds)


class Setup(NamedTuple):
    """What served, by content and not by name."""

    java: int
    model_hash: str
    level_adapter: str
    project_adapter: str

    @classmethod
    def of(cls, java: int, model: Manifest, route: Route) -> "Setup":
        adapters = (one.sha256 if one else "" for one in (route.for_level, route.for_project))
        return cls(java, model.identity, *adapters)


class Outcome(NamedTuple):
    exact: float
    log_loss: float


class Installation(NamedTuple):
    """An adapter of the user's, as `jdrift adapter rollback` finds it."""

    sha256: str
    java: int
    """Zero for a project's."""
    workspace: str
    """Empty if it is shared."""


class Trial(NamedTuple):
    adapter: Installation
    replaced: Outcome
    """What a rollback would get at the same place."""


@dataclass(frozen=True, slots=True)
class Score:
    """The deployed model's try at a place in code that someone has saved."""

    time: float
    """The same for all the places of one pass. In a replay, about that of the commit."""
    workspace: str
    module: str
    file: str
    """These two are hashes."""
    setup: Setup
    site: str
    model: str
    adapter: str
    exact: bool
    log_loss: float
    """In nats; for a score of format 1, in nats a token."""
    marks: tuple[str, ...]
    """The idiom, or the library that a statement uses. In format 1, each idiom on its lines."""
    is_novel: bool
    """The idiom is newer than the adapter's level, or the library is new to the module."""
    commit: str = ""
    """In a replay."""
    kind: str = ""
    """Of the place. Empty in format 1, whose scores are of whole suggestions."""
    module_name: str = ""
    built_in: Outcome | None = None
    """What the level's built-in adapter gets at an idiom, if that is not what serves."""
    trial: Trial | None = None

    @property
    def name(self) -> str:
        return self.marks[0] if self.marks else ""

    @property
    def pass_id(self) -> tuple[str, float]:
        """Commits may share a second, and a replay's end has the time of its last commit."""
        return self.commit, self.time
