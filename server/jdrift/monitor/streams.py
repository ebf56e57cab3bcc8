"""Sorts scores into streams, and gives each the reference that it is compared with."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from jdrift.monitor.sequential import FEWEST_FILES, FEWEST_SCORES
from jdrift.monitor.signals import Score, Setup

# A module with no score among a workspace's last so many may well be gone.
_LATELY = 1000


@dataclass(eq=False)
class Stream:
    """A workspace's modules that have one setup, and came to it from the same one."""

    workspace: str
    setup: Setup
    reference: "Stream | None"
    """Where they were before their level rose. None if it is its own reference."""
    replaced: "Stream | None"
    """The same level and model, before the user chose this adapter."""
    earlier_java: int | None
    """The level that they had before this one."""
    scores: list[Score] = field(default_factory=list)
    is_current: bool = False
    """It is what serves, and some module is still at its level."""

    @property
    def is_enough(self) -> bool:
        files = {one.file for one in self.scores}
        return len(self.scores) >= FEWEST_SCORES and len(files) >= FEWEST_FILES


def streams_of(scores: Iterable[Score]) -> list[Stream]:
    streams: dict[tuple[str, Setup, Stream | None], Stream] = {}
    # Each module's streams, the one that it was last in last.
    visited: dict[tuple[str, str], dict[Setup, Stream]] = defaultdict(dict)
    lately: dict[str, deque[Score]] = defaultdict(lambda: deque(maxlen=_LATELY))
    for score in scores:
        own, setup = visited[score.workspace, score.module], score.setup
        if (stream := own.pop(setup, None)) is None:
            reference, replaced = _origins(setup, list(own.values()))
            new = Stream(score.workspace, setup, reference, replaced, _earlier_java(setup, own))
            stream = streams.setdefault((score.workspace, setup, reference), new)
        own[setup] = stream
        stream.scores.append(score)
        lately[score.workspace].append(score)
    for workspace, recent in lately.items():
        # A replay ends with a score for each level that the repository still has.
        serving = {one.setup.java: one.setup for one in recent if _is_at_end(one, recent[-1])}
        for module, setup in {one.module: one.setup for one in recent}.items():
            if setup == serving.get(setup.java) and setup.model_hash == recent[-1].setup.model_hash:
                visited[workspace, module][setup].is_current = True
    return list(streams.values())


def _is_at_end(score: Score, last: Score) -> bool:
    return not last.kind or score.commit == last.commit


def _earlier_java(setup: Setup, past: Iterable[Setup]) -> int | None:
    other = [one.java for one in past if one.java != setup.java]
    return other[-1] if other else None


def _origins(setup: Setup, past: list[Stream]) -> tuple[Stream | None, Stream | None]:
    """An adapter that came with a higher level is no choice of the user's, but any other is."""
    same_model = [one for one in past if one.setup.model_hash == setup.model_hash]
    if same_level := [one for one in same_model if one.setup.java == setup.java]:
        return None, _first_with_enough(*reversed(same_level))
    if same_model and (last := same_model[-1]) is past[-1] and last.setup.java < setup.java:
        return _first_with_enough(last.reference, last, last.replaced), None
    return None, None


def _first_with_enough(*streams: Stream | None) -> Stream | None:
    return next((one for one in streams if one and one.is_enough), None)
