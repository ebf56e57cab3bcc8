"""False alarms, and the delay of true ones, for a made-up user who saves one file after another.

python -m benchmarks.simulation

The user's edits go through the monitor's own rules of authorship, and its verdicts are looked at
as the saves come in.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist, median

import typer

from jdrift.monitor.authorship import Authorship
from jdrift.monitor.comparisons import Cause
from jdrift.monitor.signals import Installation, Outcome, Score, Setup, Trial
from jdrift.monitor.verdicts import findings_of
from jdrift.scoring.places import SpanKind
from jdrift.workspace.documents import Document

EXACT_MATCH, STATEMENTS_A_SAVE, FILES = 0.4, 8, 300
SAVES_BEFORE, SAVES_AFTER = 250, 350
# Standard deviations, in nats: of a place's loss, and of what two adapters differ by there.
_PLACE, _PLACE_GAP = 2.0, 0.7
# Those that a file adds to all its places, which gives them a correlation of 0.1.
_FILE, _FILE_GAP = _PLACE / 3, _PLACE_GAP / 3
_IDIOMS = [f"idiom {number}" for number in range(12)]
_LOSS = NormalDist(0, math.hypot(_PLACE, _FILE))
_MOST_EXACT_LOSS = _LOSS.inv_cdf(EXACT_MATCH)
_SCORE = Score(0, "/w", "m", "", Setup(17, "m", "a", ""), "", "m", "a", False, 0, (), False)


@dataclass(frozen=True)
class Story:
    """What happens after `SAVES_BEFORE` saves, when the level rises and a new library comes."""

    acceptance: tuple[float, float] = 0.4, 0.4
    """The share of right suggestions that are accepted, before and after."""
    harder: float = 0
    library: float = 0
    """These two are drops in exact match."""
    java: float = 0
    adapter: float = 0
    """These two are nats lost: at idioms to an adapter that fits, and to what was replaced."""


QUIET = {"nothing": Story(), "acceptance doubles": Story(acceptance=(0.4, 0.8))}
CHANGES = {
    Cause.JAVA: Story(java=1.7),
    Cause.ADAPTER: Story(adapter=0.5),
    Cause.LIBRARY: Story(library=0.2),
    Cause.HARDER: Story(harder=0.11),
}


def saves(seed: int, story: Story) -> Iterator[list[Score]]:
    chance = random.Random(f"{seed} {story}")
    files = [
        (chance.gauss(0, _FILE), chance.gauss(0, _FILE_GAP), chance.gauss(0, _FILE_GAP))
        for _ in range(FILES)
    ]
    for number in range(SAVES_BEFORE + SAVES_AFTER):
        file, is_after = chance.randrange(FILES), number >= SAVES_BEFORE
        setup = _SCORE.setup._replace(java=21 if is_after else 17)
        first = replace(_SCORE, time=number, file=str(file), setup=setup)
        now = story if is_after else Story()
        places = [
            _statement(first, is_after and chance.random() < 0.2) for _ in range(STATEMENTS_A_SAVE)
        ]
        if is_after:
            idiom = chance.choice(_IDIOMS)
            places.append(replace(first, kind=SpanKind.IDIOM, marks=(idiom,), is_novel=True))
        scores = [_scored(one, now, is_after, files[file], chance) for one in places]
        yield [
            one
            for one in scores
            if _counts_as_written(one.exact and chance.random() < story.acceptance[is_after])
        ]


def _statement(first: Score, uses_new_library: bool) -> Score:
    marks = ("a:library:1",) * uses_new_library
    return replace(first, kind=SpanKind.STATEMENT, marks=marks, is_novel=uses_new_library)


def _scored(
    place: Score, story: Story, is_on_trial: bool, file: tuple[float, ...], chance: random.Random
) -> Score:
    """Every adapter has the same spread of losses, about a mean of its own."""
    is_idiom = place.kind == SpanKind.IDIOM
    drop = 0 if is_idiom else story.harder + story.library * place.is_novel
    shared = (
        file[0] + chance.gauss(0, _PLACE) + _MOST_EXACT_LOSS - _LOSS.inv_cdf(EXACT_MATCH - drop)
    )

    def outcome(lead: float, of_file: float) -> Outcome:
        loss = shared + lead + of_file + chance.gauss(0, _PLACE_GAP / math.sqrt(2))
        return Outcome(loss < _MOST_EXACT_LOSS, loss)

    lost = story.java * is_idiom
    served = outcome(lost, 0)
    built_in = outcome(0, file[1]) if is_idiom else None
    replaced = outcome(lost - story.adapter, file[2])
    trial = Trial(Installation("a", 21, ""), replaced) if is_on_trial else None
    return replace(
        place, exact=bool(served.exact), log_loss=served.log_loss, built_in=built_in, trial=trial
    )


@cache
def _counts_as_written(is_accepted: bool) -> bool:
    authorship, line = Authorship(), "f(a, b);"
    for end in [len(line)] if is_accepted else range(1, len(line) + 1):
        old = Document("" if is_accepted else line[: end - 1])
        authorship.note_edit(old, old.with_text(line[:end]), is_accepted)
    return authorship.has_typed(line, 2, len(line))


def first_alarm(seed: int, story: Story, every: int) -> tuple[float, Cause | None]:
    """In saves after the change; infinite if there is none."""
    scores: list[Score] = []
    for number, new in enumerate(saves(seed, story), 1):
        scores += new
        is_looked_at = number % every == 0 or 0 < number - SAVES_BEFORE <= 3 * every
        if is_looked_at and (causes := [one.cause for one in findings_of(scores) if one.cause]):
            return number - SAVES_BEFORE, causes[0]
    return math.inf, None


def main(streams: int = 100, every: int = 10) -> None:
    for name, story in QUIET.items():
        alarms = sum(first_alarm(seed, story, every)[0] < math.inf for seed in range(streams))
        print(f"{name}: {alarms} false alarms in {streams}", flush=True)
    for cause, story in CHANGES.items():
        found = [first_alarm(seed, story, every) for seed in range(streams // 4)]
        print(
            f"{cause}: caught in a median of {median(delay for delay, _ in found):.0f} saves,"
            f" and named rightly in {sum(named == cause for _, named in found)} of {len(found)}",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
