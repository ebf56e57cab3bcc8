"""Judges what is written for one request: by taste, by syntax, by scope and by the file's level."""

import re
from dataclasses import dataclass, field

from jdrift.completion.filters import polish
from jdrift.completion.objections import first_objection
from jdrift.java.guard import violations_in
from jdrift.java.insertion import InsertionReader, Reading
from jdrift.java.lifetime import LATEST_KNOWN, Target
from jdrift.java.scope import first_stranger
from jdrift.java.sites import Site
from jdrift.java.symbols.classpath import Classpath
from jdrift.models.interface import Model


@dataclass(frozen=True)
class Veto:
    reason: str
    text: str
    """As far as the end of what was vetoed."""
    start: int


@dataclass
class Review:
    model: Model | None
    reader: InsertionReader
    site: Site
    target: Target | None
    classpath: Classpath
    minds_scope: bool = True
    vetoes: list[Veto] = field(default_factory=list)
    overruled: tuple[str, ...] = ()
    """The reasons for the vetoes that came before any text passed."""
    _has_passed: bool = False
    _readings: dict[str, Reading] = field(default_factory=dict)

    def objection(self, text: str, finished: bool) -> int | None:
        for veto in self.vetoes:
            if text.startswith(veto.text) and not re.match(r"\w\w", text[len(veto.text) - 1 :]):
                return veto.start
        controls = self.model.vocabulary.controls if self.model else ()
        offence = first_objection(text, self.site, controls)
        if offence is not None or not finished or not (shown := self.shown(text)):
            return offence
        offence = self._veto(text, shown)
        if offence is None and self.read(shown).is_broken:
            return 0
        self._has_passed |= offence is None
        return offence

    def stranger(self, text: str) -> int | None:
        shown = self.shown(text) if self.minds_scope else ""
        found = first_stranger(self.read(shown).in_file) if shown else None
        return None if found is None else _same_place(shown[:found], text)

    def shown(self, text: str) -> str:
        return polish(text, self.site, bool(self.model and self.model.manifest.spaced_output))

    def read(self, shown: str) -> Reading:
        if shown not in self._readings:
            target = self.target or Target(LATEST_KNOWN)
            self._readings[shown] = self.reader.read(self.site, shown, target, self.classpath)
        return self._readings[shown]

    def _veto(self, text: str, shown: str) -> int | None:
        # A model that is pushed off its first choice is apt to invent methods and syntax.
        violations = violations_in(self.read(shown), bool(self.vetoes)) if self.target else []
        if not violations:
            return None
        found = violations[0]
        start, end = (_same_place(shown[:offset], text) for offset in (found.start, found.end))
        self.vetoes.append(Veto(found.reason, text[:end], start))
        self.overruled += () if self._has_passed else (found.reason,)
        return start


def _same_place(head: str, text: str) -> int:
    """Where `head` ends in a text that differs from it only in whitespace."""
    visible = [0, *(match.end() for match in re.finditer(r"\S", text))]
    return visible[len(re.findall(r"\S", head))]
