"""Best-first decoding to the end of the site, which backs up when it writes what it may not."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from jdrift.completion.boundary import find_boundary, is_finished
from jdrift.completion.gate import confident_part
from jdrift.completion.paths import Path, Tree
from jdrift.java.lexer import words
from jdrift.java.sites import SiteKind

MAX_TOKENS = {SiteKind.STATEMENT: 48, SiteKind.CONDITION: 40, SiteKind.BLOCK: 80}
# Model steps that may be added to a request: to get round an objection, and to find better.
_DETOUR_STEPS = 64
_SEARCH_STEPS = 24
_ALTERNATIVES = 3
# An alternative is at least a twentieth as likely as the best.
_MARGIN = 3.0
_STRANGER_COST = 3.0
_NOTHING_COST = 1.5


class Judge(Protocol):
    def objection(self, text: str, finished: bool) -> int | None:
        """Where the text first goes wrong, if it does."""

    def stranger(self, text: str) -> int | None:
        """Where it first uses a name that is not in scope."""

    def shown(self, text: str) -> str:
        """As the user would see it."""


class Candidate(NamedTuple):
    cost: float
    text: str
    """As the user would see it."""


def decode(
    tree: Tree, judge: Judge, least_confidence: float = 0.0, seconds: float = math.inf
) -> str:
    """The first text that passes, or as much of it as is confident and written in time."""
    decoding = _Decoding(tree, judge, least_confidence, seconds)
    found = decoding.next_candidate()
    return found.text if found else decoding.salvage()


def decode_best(tree: Tree, judge: Judge) -> list[str]:
    """Goes on from the first text to the turns not taken, while one of them could do better."""
    decoding = _Decoding(tree, judge)
    if (first := decoding.next_candidate()) is None:
        return [decoding.salvage()]
    found = [first]
    decoding.step_limit = tree.steps + _SEARCH_STEPS
    while True:
        worst = found[-1].cost if len(found) == _ALTERNATIVES else math.inf
        if (other := decoding.next_candidate(min(worst, found[0].cost + _MARGIN))) is None:
            return [one.text for one in found if one.cost <= found[0].cost + _MARGIN]
        distinct = {tuple(words(one.text)): one for one in sorted([*found, other], reverse=True)}
        found = sorted(distinct.values())[:_ALTERNATIVES]


@dataclass
class _Decoding:
    tree: Tree
    judge: Judge
    least_confidence: float = 0.0
    seconds: float = math.inf
    """From the first token. A cold prompt would otherwise use them up, and nothing be shown."""
    step_limit: float = math.inf
    _deadline: float = math.inf
    _turns: list[Path] = field(default_factory=list)
    _before_objection: str = ""

    def __post_init__(self) -> None:
        self._turns.append(self.tree.root())

    @property
    def _most_cost(self) -> float:
        return -math.log(self.least_confidence) if self.least_confidence > 0 else math.inf

    def next_candidate(self, to_beat: float = math.inf) -> Candidate | None:
        while self._turns and self.tree.steps < self.step_limit and not self._is_late:
            start = min(self._turns)
            if start.cost > min(to_beat, self._most_cost):
                break
            self._turns = [other for other in self._turns if other is not start]
            for path, text, finished in self._follow(start):
                is_first = to_beat == math.inf
                if not is_first and (path.cost > to_beat or (self._is_spent and not finished)):
                    break
                if (offence := self.judge.objection(text, finished)) is not None:
                    self._turn_back(path, text, offence, is_first)
                    break
                if finished:
                    return self._candidate(path, text)
        return None

    def salvage(self) -> str:
        """Where no way round an objection is found, only the statements before it are kept."""
        text = self._before_objection
        is_sound = text.endswith((";", "}")) and self.judge.objection(text, True) is None
        return self.judge.shown(text) if is_sound else ""

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def _is_spent(self) -> bool:
        return self.tree.steps >= self.step_limit

    def _candidate(self, path: Path, text: str) -> Candidate:
        stranger = self.judge.stranger(text)
        if stranger is not None and self.least_confidence:
            text = confident_part(path, text[:stranger], self._most_cost)
            text = text if self.judge.objection(text, True) is None else ""
        shown = self.judge.shown(text)
        doubt = _NOTHING_COST if not shown else 0 if stranger is None else _STRANGER_COST
        return Candidate(path.cost + doubt, shown)

    def _turn_back(self, path: Path, text: str, offence: int, is_first: bool) -> None:
        kept = text[:offence].rstrip()
        if not is_first:
            return
        self._turns = [
            turn for turn in self._turns if turn.text.startswith(kept) and not turn.ended
        ]
        self.step_limit = min(self.step_limit, self.tree.steps + _DETOUR_STEPS)
        whole = kept[: find_boundary(self.tree.site, kept).length]
        self._before_objection = self._before_objection or whole
        # What is ruled out no longer counts against the rest.
        self.least_confidence *= max(1e-3, -math.expm1(-path.cost))

    def _follow(self, path: Path) -> Iterator[tuple[Path, str, bool]]:
        """The text after each token, and whether it is finished. Notes the turns not taken."""
        site = self.tree.site
        while True:
            boundary = find_boundary(site, path.text)
            if path.cost > self._most_cost or (self._is_late and not boundary.reached):
                text = path.text[: boundary.length] if boundary.reached else path.text
                yield path, confident_part(path, text, self._most_cost), True
                return
            if path.ended and not boundary.reached and is_finished(site, path.text):
                yield path, path.text, True
                return
            spent = path.length >= MAX_TOKENS[site.kind]
            is_mute = path.ended and not path.answer and not path.query.is_resumed
            if boundary.reached or spent or is_mute:
                yield path, path.text[: boundary.length], True
                return
            yield path, path.text, False
            if path.ended:  # a raw T5 ends its span after a few tokens, so ask again from there
                path = self.tree.root(after=path)
            path, *others = self.tree.successors(path)
            self._turns += others
            self._deadline = min(self._deadline, time.monotonic() + self.seconds)
