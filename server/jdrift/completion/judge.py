"""Stands between the search and the checks, which see a model's text only once it is filtered."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.checks import style, types
from jdrift.completion.checks.checker import Checker
from jdrift.completion.checks.text import check_text, text_violation
from jdrift.completion.checks.violation import Violation
from jdrift.completion.config import DECODING
from jdrift.completion.filters import polish
from jdrift.completion.prefixes import cut_points
from jdrift.completion.search import Extent, Result
from jdrift.completion.text.ends import word_cut_points
from jdrift.inference.interface import Model
from jdrift.java.insertion import Insertion
from jdrift.java.lexer import is_identifier, tokens, words
from jdrift.java.unassigned import read_too_early_below, unassigned_locals
from jdrift.java.undeclared import type_mismatches_below


@dataclass
class SearchJudge:
    """Serves one request."""

    checker: Checker
    model: Model | None
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out the texts that came before the first one that passed."""
    _banned: dict[str, Violation] = field(default_factory=dict)
    _verdicts: dict[tuple[str, Extent], Violation | None] = field(default_factory=dict)
    _candidates: dict[Result, Candidate] = field(default_factory=dict)
    _has_passed: bool = False

    def violation(self, text: str, extent: Extent) -> Violation | None:
        """A text that is still being written is judged as far as its last call."""
        code = text.lstrip()
        for banned, found in self._banned.items():
            if code.startswith(banned) and not re.match(r"\w\w", code[len(banned) - 1 :]):
                return Violation(found.start, len(text) - len(code) + len(banned))
        controls = self.model.vocabulary.controls if self.model else ()
        if lapse := style.violation(text, self.checker.analysis.site, controls):
            return lapse
        judged = text[: _end_of_last_call(text)] if extent is Extent.PART_WAY else text
        if (judged, extent) not in self._verdicts:
            self._verdicts[judged, extent] = self._judge(judged, extent)
        return self._verdicts[judged, extent]

    def scores(self, results: list[Result]) -> list[float]:
        """The NLLs that a further result has to beat. The ranker has the last word."""
        best: dict[tuple[str, ...], float] = {}
        for one in filter(None, map(self.checker.check, map(self.candidate, results))):
            key = tuple(words(one.text))
            score = one.nll + DECODING.warning_nll * (one.warnings or not one.text)
            best[key] = min(score, best.get(key, score))
        return sorted(best.values())

    def candidate(self, result: Result) -> Candidate:
        if result not in self._candidates:
            self._candidates[result] = self._candidate(result)
        return self._candidates[result]

    def _judge(self, text: str, extent: Extent) -> Violation | None:
        if not (shown := self._shown(text)):
            return self._missing_argument() if extent is Extent.FINISHED else None
        if (found := self.checker.violation(shown, extent)) is None:
            self._has_passed |= extent is not Extent.PART_WAY
            return None
        start, end = (_same_place(shown[:at], text) for at in (found.start, found.end or 0))
        found = found._replace(start=start, end=end or None)
        if end:
            self._banned[text[:end].lstrip()] = found
        if found.veto and not self._has_passed and found.veto not in self.vetoes:
            self.vetoes += (found.veto,)
        return found

    def _missing_argument(self) -> Violation | None:
        """Adding nothing is wrong too, where a call needs an argument."""
        analysis = self.checker.analysis
        is_in_a_call = self.checker.checks_types and analysis.site.brackets
        return types.violation(analysis.reader.in_file("")) if is_in_a_call else None

    def _candidate(self, result: Result) -> Candidate:
        shown, evidence = self._shown(result.text), result.hypothesis.evidence(result.ruled_out)
        whole = Candidate(shown, evidence, result.is_finished)
        if not shown:
            return whole
        insertion = self.checker.parse(shown, result.extent).in_file
        if self.checker.checks_types and self._leaves_code_below_broken(insertion):
            return replace(whole, warnings=1)
        prefixes = (
            Prefix(
                self._shown(result.text[:end]),
                step.evidence(result.ruled_out)._replace(is_suspect=end > result.suspect_from),
            )
            for end, step in cut_points(result.hypothesis, result.text)
        )
        return replace(whole, prefixes=tuple(prefixes))

    def _leaves_code_below_broken(self, insertion: Insertion) -> bool:
        """Whether the text declares or assigns none of the variables that the code below lacks."""
        if below := set(self.checker.analysis.undeclared):
            return type_mismatches_below(insertion, below) == len(below)
        return bool(self._unassigned) and self._unassigned <= set(read_too_early_below(insertion))

    @cached_property
    def _unassigned(self) -> set[str]:
        analysis = self.checker.analysis
        return set() if analysis.site.statement else set(unassigned_locals(analysis.reader))

    def _shown(self, text: str) -> str:
        is_spaced = bool(self.model and self.model.manifest.spaced_output)
        return polish(text, self.checker.analysis.site, is_spaced)


class TextJudge(SearchJudge):
    """Serves one request in a string or a comment, where the model's text is not filtered."""

    def violation(self, text: str, extent: Extent) -> Violation | None:
        controls = self.model.vocabulary.controls if self.model else ()
        if any(token in text for token in controls):
            return Violation(0)
        return text_violation(text, self.checker.analysis, extent)

    def scores(self, results: list[Result]) -> list[float]:
        sound = (check_text(self.candidate(one), self.checker.analysis) for one in results)
        likeliest_last = sorted(filter(None, sound), key=lambda one: -one.nll)
        return sorted({one.text: one.nll for one in likeliest_last}.values())

    def _candidate(self, result: Result) -> Candidate:
        hypothesis, text = result.hypothesis, result.text
        prefixes = (
            Prefix(text[:end], step.evidence(result.ruled_out))
            for end, step in word_cut_points(hypothesis, text)
        )
        evidence = hypothesis.evidence(result.ruled_out)
        return Candidate(text, evidence, result.is_finished, prefixes=tuple(prefixes))


def _end_of_last_call(text: str) -> int:
    """Other brackets, as those of a cast or a lambda, mean nothing until what follows them."""
    opened, end, previous = [], 0, "name"
    for token in tokens(text):
        if token.text == "(":
            opened.append(previous == ">" or (is_identifier(previous) and token.start > 0))
        elif token.text == ")" and opened and opened.pop():
            end = token.end
        previous = token.text
    return end


def _same_place(head: str, text: str) -> int:
    """Where `head` ends in a text that differs from it only in whitespace."""
    visible = [0, *(match.end() for match in re.finditer(r"\S", text))]
    return visible[len(re.findall(r"\S", head))]
