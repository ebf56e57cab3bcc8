"""The events that the monitor records: counts of use, and shadow scores."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple

from jdrift.inference.router import Route
from jdrift.models.manifest import Manifest
from jdrift.scoring.places import SpanKind

TEAM = "team"
"""The workspace of every score that a host pools."""
LATENCY = "latency"
LATENCY_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1.0, 2.5, 5.0)
"""The latency buckets' upper bounds, in seconds. A last bucket takes the rest."""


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
    """What served a request. A field is zero or empty if it does not apply."""

    java: int = 0
    site: str = ""
    model: str = ""
    adapter: str = ""


class Count(NamedTuple):
    """One day's total of a use, or of the requests in a latency bucket."""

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
    """The level, model and adapters that served. They are known by their hashes, not names."""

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
    """The level that it serves, or zero for a project's adapter."""
    workspace: str
    """Empty if all workspaces share the adapter."""


class ServingAdapter(NamedTuple):
    java: int
    """The level that it serves, or zero for a project's adapter."""
    sha256: str


class Trial(NamedTuple):
    adapter: Installation
    replaced: Outcome
    """What the adapter that it replaced gets at the same span."""


class Measure(NamedTuple):
    """A way of scoring ordinary code. A score is compared only with others of its measure."""

    subject: str
    """What was scored, as a verdict's sentence begins."""
    error: float
    """The probability of a false alarm that the code has become harder."""
    least_drop: float
    """A smaller drop in exact match raises no alarm, however certain it is."""
    includes_idioms: bool
    """Whether all new code counts as ordinary, so that a drop may be due to newer Java."""


STATEMENTS = Measure("Ordinary statements", error=0.01, least_drop=0.05, includes_idioms=False)


@dataclass(frozen=True, slots=True)
class Score:
    """How well the deployed model predicts one span of code that someone has saved."""

    measure: ClassVar[Measure] = STATEMENTS

    time: float
    """When the span's pass ran. In a replay, it is about the time of the commit."""
    workspace: str
    module: str
    file: str
    """The module and the file are hashes of their paths."""
    setup: Setup
    site: str
    model: str
    adapter: str
    exact: bool
    log_loss: float
    """The whole span's, in nats."""
    marks: tuple[str, ...]
    """The idiom, or the library that a statement uses."""
    is_novel: bool
    """The idiom is newer than the adapter's level, or the library is new to the module."""
    commit: str = ""
    """The commit that a replay scored. It is empty for code saved in an editor."""
    kind: str = ""
    """The span's `SpanKind`."""
    module_name: str = ""
    built_in: Outcome | None = None
    """What the level's built-in adapter gets at an idiom, if that is not what serves."""
    trial: Trial | None = None

    @property
    def is_ordinary(self) -> bool:
        """Whether the span counts as code with neither an idiom nor a new library."""
        is_plain_statement = self.kind == SpanKind.STATEMENT and not self.is_novel
        return is_plain_statement or self.measure.includes_idioms

    @property
    def name(self) -> str:
        return self.marks[0] if self.marks else ""

    @property
    def pass_id(self) -> tuple[str, float]:
        """Identifies the model's pass. The time alone cannot, since commits may share a second."""
        return self.commit, self.time

    def shares_snapshot_with(self, other: "Score") -> bool:
        """Whether both scores are of the same state of the workspace."""
        return self.commit == other.commit
