"""What is recorded."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from jdrift.inference.router import Route
from jdrift.models.manifest import Manifest

LATENCY = "latency"
LATENCY_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0, 2.5, 5.0)
"""In seconds. A last bucket takes the rest."""


class Use(StrEnum):
    REQUESTS = "requests"
    SHOWN = "shown"
    ACCEPTED = "accepted"
    PARTLY_ACCEPTED = "partly_accepted"
    KEPT = "kept"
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


@dataclass(frozen=True, slots=True)
class Score:
    """The deployed model's try at a piece of code that someone has just written."""

    time: float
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
    """In nats a token."""
    marks: tuple[str, ...]
    """The features and JDK APIs from after Java 8 on its lines."""
    is_novel: bool
    """One of them is newer than the adapter's level."""
    commit: str = ""
    """In a replay."""
