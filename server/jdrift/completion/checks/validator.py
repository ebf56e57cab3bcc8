"""Judges what is written for one request: by style, by syntax, by scope and by the file's level."""

import re
from dataclasses import dataclass, field

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.checks.style import first_lapse
from jdrift.completion.filters import polish
from jdrift.completion.imports import missing_imports
from jdrift.completion.prefixes import cut_points
from jdrift.completion.ranking import ranked, score
from jdrift.completion.search import Result
from jdrift.inference.interface import Model
from jdrift.java.guard import violations_in
from jdrift.java.insertion import Reading
from jdrift.java.lexer import words
from jdrift.java.scope import first_stranger


@dataclass(frozen=True)
class _Banned:
    text: str
    """As far as the end of the violation."""
    start: int


@dataclass
class Validator:
    analysis: Analysis
    model: Model | None
    minds_scope: bool = True
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out what came before any text passed."""
    _banned: list[_Banned] = field(default_factory=list)
    _has_passed: bool = False
    _readings: dict[str, Reading] = field(default_factory=dict)

    def violation(self, text: str, finished: bool) -> int | None:
        for banned in self._banned:
            if text.startswith(banned.text) and not re.match(r"\w\w", text[len(banned.text) - 1 :]):
                return banned.start
        controls = self.model.vocabulary.controls if self.model else ()
        offset = first_lapse(text, self.analysis.site, controls)
        if offset is not None or not finished or not (shown := self._shown(text)):
            return offset
        offset = self._veto(text, shown)
        if offset is None and self._read(shown).is_broken:
            return 0
        self._has_passed |= offset is None
        return offset

    def scores(self, results: list[Result]) -> list[float]:
        return [score(one) for one in ranked([self.check(result) for result in results])]

    def check(self, result: Result) -> Candidate:
        text, shown = result.text, self._shown(result.text)
        nll = result.hypothesis.nll + result.ruled_out
        if not shown:
            return Candidate("", nll, result.is_finished)
        insertion = self._read(shown).in_file
        imports = missing_imports(insertion, self.analysis.view.others)
        unresolved = first_stranger(insertion) if self.minds_scope else None
        sound = text if unresolved is None else text[: _same_place(shown[:unresolved], text)]
        prefixes = (
            self._prefix(text[:end], prefix_nll + result.ruled_out, imports)
            for end, prefix_nll in cut_points(result.hypothesis, sound)
        )
        return Candidate(
            shown, nll, result.is_finished, imports, unresolved is not None, (*prefixes,)
        )

    def _prefix(self, text: str, nll: float, imports: tuple[str, ...]) -> Prefix:
        site = self.analysis.site
        names = words(site.before[site.start :] + text)
        needed = tuple(one for one in imports if one.rpartition(".")[2] in names)
        return Prefix(self._shown(text), nll, needed)

    def _shown(self, text: str) -> str:
        is_spaced = bool(self.model and self.model.manifest.spaced_output)
        return polish(text, self.analysis.site, is_spaced)

    def _read(self, shown: str) -> Reading:
        if shown not in self._readings:
            self._readings[shown] = self.analysis.read(shown)
        return self._readings[shown]

    def _veto(self, text: str, shown: str) -> int | None:
        # A model that is pushed off its first choice is apt to invent methods and syntax.
        strict = bool(self._banned)
        violations = violations_in(self._read(shown), strict) if self.analysis.target else []
        if not violations:
            return None
        found = violations[0]
        start, end = (_same_place(shown[:offset], text) for offset in (found.start, found.end))
        self._banned.append(_Banned(text[:end], start))
        self.vetoes += () if self._has_passed else (found.reason,)
        return start


def _same_place(head: str, text: str) -> int:
    """Where `head` ends in a text that differs from it only in whitespace."""
    visible = [0, *(match.end() for match in re.finditer(r"\S", text))]
    return visible[len(re.findall(r"\S", head))]
