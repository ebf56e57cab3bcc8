"""What a completer is asked, and what it answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from jdrift.completion.key_costs import KEYS_TO_READ
from jdrift.index.project_index import ProjectIndex
from jdrift.inference.router import Route
from jdrift.java.availability import Target
from jdrift.java.sites import SiteKind
from jdrift.models.prompt import Query
from jdrift.workspace.documents import Document

TIME_BUDGET_MS = 200
"""An editor's default for `Request.seconds`."""


class Ablation(StrEnum):
    """The aids that a model gets. A benchmark can leave each one out, to measure it."""

    ADAPTERS = "adapters"
    CONTEXT = "context"
    CACHE = "cache"
    SEARCH = "search"
    TYPES = "types"


@dataclass(frozen=True)
class Request:
    text: str
    offset: int
    automatic: bool = False
    """True if typing caused the request, and False if the user asked for it."""
    target: Target | None = None
    """The file's Java level. Without one, nothing is vetoed as too new."""
    path: Path | None = None
    project: ProjectIndex | None = None
    """The workspace's index. Without one, only the text itself is known."""
    seconds: float = math.inf
    """How long an automatic request may write for, once its prompt is read."""
    query: Query | None = None
    """The last key's prompt with the new keys added, which saves building another."""
    document: Document | None = field(default=None, compare=False)
    """The editor's version of `text`, with its edit log. A benchmark has none."""


@dataclass(frozen=True)
class Choice:
    text: str
    """To insert at the cursor, in the file's line endings."""
    imports: tuple[str, ...] = ()


class Option(NamedTuple):
    """A candidate or a prefix. Those with the same words are one, whatever proposed them."""

    choice: Choice
    words: tuple[str, ...]
    ending: float
    """The chance that the site ends here, if this much is right."""
    has_warnings: bool
    features: dict[str, float]
    keys: tuple[int, ...]
    """For each character of the text, the keys that it takes to type with an IDE's list."""
    keys_to_read: int = KEYS_TO_READ
    """What showing it costs the user."""

    @property
    def is_whole(self) -> bool:
        return self.ending > 0


@dataclass(frozen=True)
class Suggestion:
    choices: tuple[Choice, ...] = ()
    """The best first."""
    silence: str | None = None
    """Why there is no choice, if there is none."""
    site: SiteKind | None = None
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out what the model would rather have written."""
    java: int | None = None
    model: str | None = None
    route: Route = field(default_factory=Route)
    """The level, model and adapter that produced this suggestion."""
    options: tuple[Option, ...] = field(default=(), compare=False)
    """Every option that was ranked, so that a benchmark can rank them again."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False)
    """How long each stage took."""

    @property
    def text(self) -> str:
        return self.choices[0].text if self.choices else ""
