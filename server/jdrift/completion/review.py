"""Judges what a model writes for one request: by the rules of taste, and by the file's level."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jdrift.completion.filters import polish
from jdrift.completion.objections import first_objection
from jdrift.java.guard import Guard
from jdrift.java.lifetime import Target
from jdrift.java.sites import Site
from jdrift.models.interface import Model


@dataclass(frozen=True)
class Veto:
    reason: str
    text: str
    """As far as the end of what was vetoed."""
    start: int


@dataclass
class Review:
    model: Model
    guard: Guard
    site: Site
    target: Target | None
    path: Path | None
    vetoes: list[Veto] = field(default_factory=list)

    def objection(self, text: str, finished: bool) -> int | None:
        for veto in self.vetoes:
            if text.startswith(veto.text) and not re.match(r"\w\w", text[len(veto.text) - 1 :]):
                return veto.start
        offence = first_objection(text, self.site, self.model.vocabulary)
        return self._veto(text) if finished and offence is None else offence

    def _veto(self, text: str) -> int | None:
        """The guard reads the text as it would be inserted."""
        if self.target is None or not (polished := polish(text, self.site, self.model.manifest)):
            return None
        # A model that is pushed off its first choice is apt to invent methods and syntax.
        strict = bool(self.vetoes)
        violations = self.guard.violations(self.site, polished, self.target, self.path, strict)
        if not violations:
            return None
        found = violations[0]
        start, end = (_same_place(polished[:offset], text) for offset in (found.start, found.end))
        self.vetoes.append(Veto(found.reason, text[:end], start))
        return start


def _same_place(head: str, text: str) -> int:
    """Where `head` ends in a text that differs from it only in whitespace."""
    visible = [0, *(match.end() for match in re.finditer(r"\S", text))]
    return visible[len(re.findall(r"\S", head))]
