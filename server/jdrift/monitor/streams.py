"""Sorts scores into streams, and gives each the reference that it is compared with."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from jdrift.monitor.sequential import FEWEST_FILES, FEWEST_SCORES
from jdrift.monitor.signals import Score, Setup

# A module with no score among this many of its workspace's latest is taken to be gone.
_LATELY = 1000


@dataclass(frozen=True, eq=False)
class Stream:
    """The scores of a workspace's modules that have one setup, and came to it from the same one."""

    workspace: str
    setup: Setup
    reference: "Stream | None"
    """The modules' stream before their level rose. If None, its own first scores are used."""
    earlier_java: int | None
    """The level that the modules had before this one."""
    scores: tuple[Score, ...]
    is_current: bool
    """This setup still serves, and some module is still at its level."""


@dataclass(eq=False)
class _OpenStream:
    """A stream that is still gathering its scores."""

    workspace: str
    setup: Setup
    reference: "_OpenStream | None"
    replaced: "_OpenStream | None"
    """The stream of the same level and model, before the user chose this adapter."""
    earlier_java: int | None
    scores: list[Score] = field(default_factory=list)
    is_current: bool = False


def is_enough(scores: Sequence[Score]) -> bool:
    """Whether there are enough scores, from enough files, to be one side of a comparison."""
    return len(scores) >= FEWEST_SCORES and len({one.file for one in scores}) >= FEWEST_FILES


def streams_of(scores: Iterable[Score]) -> list[Stream]:
    streams: dict[tuple[str, Setup, _OpenStream | None], _OpenStream] = {}
    # Each module's streams, ending with the one that has its latest score.
    visited: dict[tuple[str, str], dict[Setup, _OpenStream]] = defaultdict(dict)
    lately: dict[str, deque[Score]] = defaultdict(lambda: deque(maxlen=_LATELY))
    for score in scores:
        own, setup = visited[score.workspace, score.module], score.setup
        if (stream := own.pop(setup, None)) is None:
            reference, replaced = _origins(setup, list(own.values()))
            new = _OpenStream(
                score.workspace, setup, reference, replaced, _earlier_java(setup, own)
            )
            stream = streams.setdefault((score.workspace, setup, reference), new)
        own[setup] = stream
        stream.scores.append(score)
        lately[score.workspace].append(score)
    for workspace, recent in lately.items():
        # A replay ends with a score for each level that the repository still has.
        last = recent[-1]
        serving = {one.setup.java: one.setup for one in recent if last.shares_snapshot_with(one)}
        for module, setup in {one.module: one.setup for one in recent}.items():
            if setup == serving.get(setup.java) and setup.model_hash == last.setup.model_hash:
                visited[workspace, module][setup].is_current = True
    return list(map(_frozen, streams.values()))


def _frozen(one: _OpenStream) -> Stream:
    reference, scores = _frozen(one.reference) if one.reference else None, tuple(one.scores)
    return Stream(one.workspace, one.setup, reference, one.earlier_java, scores, one.is_current)


def _earlier_java(setup: Setup, past: Iterable[Setup]) -> int | None:
    other = [one.java for one in past if one.java != setup.java]
    return other[-1] if other else None


def _origins(
    setup: Setup, past: list[_OpenStream]
) -> tuple[_OpenStream | None, _OpenStream | None]:
    """The reference of a module's new stream, and the stream that it replaced.

    A higher level has a reference. Another adapter at a level already seen is a replacement.
    """
    same_model = [one for one in past if one.setup.model_hash == setup.model_hash]
    if same_level := [one for one in same_model if one.setup.java == setup.java]:
        return None, _first_with_enough(*reversed(same_level))
    if same_model and (last := same_model[-1]) is past[-1] and last.setup.java < setup.java:
        return _first_with_enough(last.reference, last, last.replaced), None
    return None, None


def _first_with_enough(*streams: _OpenStream | None) -> _OpenStream | None:
    return next((one for one in streams if one and is_enough(one.scores)), None)
