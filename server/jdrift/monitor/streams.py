"""Sorts scores into streams, and gives each the reference that it is compared with."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from jdrift.monitor.signals import Score, Setup


@dataclass(eq=False)
class Stream:
    """A workspace's modules that have one setup, and came to it from the same one."""

    workspace: str
    setup: Setup
    reference: "Stream | None"
    """Where they were before their level rose. None if it is its own reference."""
    replaced: "Stream | None"
    """The same level and model, before the user chose this adapter."""
    scores: list[Score] = field(default_factory=list)
    is_current: bool = False
    """Some module's last score is in it."""


def streams_of(scores: Iterable[Score]) -> list[Stream]:
    streams: dict[tuple[str, Setup, Stream | None], Stream] = {}
    # Each module's streams, the one that it was last in last.
    visited: dict[tuple[str, str], dict[Setup, Stream]] = defaultdict(dict)
    for score in scores:
        own, setup = visited[score.workspace, score.module], score.setup
        if (stream := own.pop(setup, None)) is None:
            reference, replaced = _origins(setup, list(own.values()))
            new = Stream(score.workspace, setup, reference, replaced)
            stream = streams.setdefault((score.workspace, setup, reference), new)
        own[setup] = stream
        stream.scores.append(score)
    for own in visited.values():
        [*own.values()][-1].is_current = True
    return list(streams.values())


def _origins(setup: Setup, past: list[Stream]) -> tuple[Stream | None, Stream | None]:
    """An adapter that came with a higher level is no choice of the user's, but any other is."""
    same_model = [one for one in past if one.setup.model_hash == setup.model_hash]
    if same_level := [one for one in same_model if one.setup.java == setup.java]:
        return None, same_level[-1]
    if same_model and (last := same_model[-1]) is past[-1] and last.setup.java < setup.java:
        return last.reference or last, None
    return None, None
