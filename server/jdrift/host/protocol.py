"""What a laptop and a host say to each other, as JSON over HTTP.

The laptop runs the search, since only it has the symbol table. When it lacks a step's scores it
sends a `Decode`, and the host runs the same search on from there, with what the laptop knows so
far. It streams the scores of each step. The laptop asks again only where its own path leaves those.
After a manual trigger's search, one `Rescore` asks how well the code after the cursor follows.
"""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from jdrift.completion.hypothesis import Hypothesis
from jdrift.completion.search import Budget
from jdrift.host.sparse import SparseScores
from jdrift.index.ngram import Continuation
from jdrift.inference.router import MAX_LEVEL, Route
from jdrift.models.formats.base import Infill
from jdrift.models.formats.window import NO_CONTEXT, Context
from jdrift.models.manifest import Manifest
from jdrift.models.prompt import Prompt, Query
from jdrift.monitor.signals import LATENCY_BOUNDS, Score
from jdrift.scoring.probes import Probe
from jdrift.storage import digest

DESCRIBE, TOKENIZER, DECODE, RESCORE, READ, SCORE, CANCEL, COUNTS = (
    f"/v1/{name}"
    for name in ("model", "tokenizer", "decode", "rescore", "read", "score", "cancel", "counts")
)
EDITOR_HEADER = "Jdrift-Editor"
"""A random name for one window, whose cache the host keeps. A proxy may route by it."""

MAX_BODY_BYTES = 1_000_000
MAX_TEXT_CHARACTERS = 50_000
MAX_FRONTIER = 8
MAX_INFILLS = 16
MAX_SUFFIX_TOKENS = 64

_Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
_Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
_Word = Annotated[str, Field(pattern=r"^[a-z_]{0,20}$")]
_Level = Annotated[int, Field(ge=0, le=MAX_LEVEL)]


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        validate_by_name=True,
        serialize_by_alias=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        ser_json_inf_nan="constants",
    )


class Description(Message):
    manifest: Manifest
    device: str
    chunk_capacity: Annotated[int, Field(alias="piece_capacity")]
    routes: dict[int, Route]
    """The route of each level that has an adapter or a problem."""
    scores_suffixes: bool = False
    """Whether it takes a `Rescore`. A host of an older release does not say."""

    def route(self, java: int | None) -> Route:
        return self.routes.get(java or 0, Route())


class Cancel(Message):
    serial: int
    """An editor numbers its calls. Each one stops all those before it."""


class HostCall(Cancel):
    model: str
    java: _Level = 0
    """Zero where it wants no adapter."""
    adapter: str | None = None
    """The hash that the laptop takes to be that level's. The call is refused if it is not."""
    is_sequel: bool = False
    """The suggestion has begun, and may end with an adapter that has just been replaced."""


class Read(HostCall):
    """A background prefill, which waits for the calls that a user is waiting for."""

    prompt: Prompt
    is_chunk: Annotated[bool, Field(alias="is_piece")] = False


class HypothesisState(Message):
    """A hypothesis of the search, without its ancestors."""

    query: Annotated[int, Field(ge=0)]
    nll: float
    healing_prefixes: tuple[bytes, ...]
    earlier: _Text
    length: int
    tokens: tuple[int, ...]
    answer: bytes
    ended: bool

    @classmethod
    def of(cls, hypothesis: Hypothesis, queries: list[Query]) -> "HypothesisState":
        """Adds its query to the list, unless it is there."""
        if hypothesis.query not in queries:
            queries.append(hypothesis.query)
        values: dict[str, Any] = {name: getattr(hypothesis, name) for name in cls.model_fields}
        values["query"] = queries.index(hypothesis.query)
        return cls(**values)

    def among(self, queries: list[Query]) -> Hypothesis:
        values: dict[str, Any] = dict(self, query=queries[self.query])
        return Hypothesis(**values)


class NameHints(Message):
    """What the symbol table allows at one place."""

    names: frozenset[str]
    fitting: frozenset[str]
    unused: frozenset[str]
    alike: frozenset[str]
    deprecated: frozenset[str]
    is_required: bool
    others: tuple[bool, bool]
    """Whether any other name may stand there: one in lower case, and one in upper case."""


class Hints(Message):
    """Hints decide only which steps the host takes, and never a step's scores."""

    start: HypothesisState
    frontier: Annotated[list[HypothesisState], Field(max_length=MAX_FRONTIER)]
    before: _Text
    after: _Text
    may_run_on: bool
    context: Context = NO_CONTEXT
    budget: Budget
    scores: list[float]
    """The NLLs of the results so far."""
    names: dict[str, NameHints]
    """The allowed names, by the text that comes before them."""
    var_weight: Annotated[float, Field(gt=0, lt=1e6)]
    guesses: dict[str, list[Continuation]]
    """The project cache's continuations, by the text that comes before them."""
    cache_weight: Annotated[float, Field(ge=0, le=1)]


class Decode(HostCall):
    queries: Annotated[list[Query], Field(max_length=MAX_FRONTIER + 1)]
    wanted: HypothesisState
    hints: Hints


class Rescore(HostCall):
    """Candidates, each with the code after the cursor, to score after the search's prompt."""

    prompt: Prompt
    infills: Annotated[list[Infill], Field(min_length=1, max_length=MAX_INFILLS)]


class Shadow(HostCall):
    """Saved code to score. Only hashes name its module and its file."""

    module: _Hash
    file: _Hash
    probe: Probe
    since: dict[Annotated[str, Field(max_length=200)], _Level]
    is_on_trial: bool


class Frame(Message):
    """A line of a streamed answer."""

    step: str | None = None
    scores: SparseScores | None = None
    next_step: str | None = None
    """The step that the host has begun to compute."""
    suffix_nlls: list[FiniteFloat] | None = None
    shadow: list[Score] | None = None
    error: str | None = None


class UsageTally(Message):
    java: _Level
    site: _Word
    signal: _Word
    stage: _Word
    bucket: Annotated[int, Field(ge=0, le=len(LATENCY_BOUNDS))]
    times: Annotated[int, Field(ge=0, le=1_000_000)]
    seconds: Annotated[float, Field(ge=0, le=1e6)]


class UsageReport(Message):
    tallies: Annotated[list[UsageTally], Field(max_length=2000)]


def step_name(prompt: Prompt, healing_prefixes: tuple[bytes, ...] = ()) -> str:
    return digest(prompt.encoder_ids, prompt.decoder_ids, healing_prefixes)
