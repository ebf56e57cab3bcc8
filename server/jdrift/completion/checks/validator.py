"""Runs the checks for one request: for the search as it goes, and on what it finds."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate, Prefix
from jdrift.completion.checks import level, secrets, style, syntax, types
from jdrift.completion.checks.violation import Violation
from jdrift.completion.config import DECODING
from jdrift.completion.derived.options import Derived
from jdrift.completion.filters import polish
from jdrift.completion.hypothesis import Evidence
from jdrift.completion.prefixes import cut_points, prefix_ends
from jdrift.completion.search import Extent, Result
from jdrift.inference.interface import Model
from jdrift.java.diagnostics import warnings_in
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.diagnostics.imports import missing_imports
from jdrift.java.insertion import Insertion, ParseResult
from jdrift.java.lexer import is_identifier, tokens, words
from jdrift.java.syntax import text_of
from jdrift.java.unassigned import read_too_early_below, unassigned_locals
from jdrift.java.undeclared import type_mismatches_below


@dataclass
class Validator:
    analysis: Analysis
    model: Model | None
    checks_types: bool = True
    vetoes: tuple[str, ...] = ()
    """Why the level ruled out what came before any text passed."""
    _banned: dict[str, Violation] = field(default_factory=dict)
    _verdicts: dict[tuple[str, Extent], Violation | None] = field(default_factory=dict)
    _candidates: dict[Result, Candidate] = field(default_factory=dict)
    _readings: dict[tuple[str, Extent], ParseResult] = field(default_factory=dict)
    _has_passed: bool = False

    def violation(self, text: str, extent: Extent) -> Violation | None:
        """Part-way, a text is judged as far as its last call."""
        code = text.lstrip()
        for banned, found in self._banned.items():
            if code.startswith(banned) and not re.match(r"\w\w", code[len(banned) - 1 :]):
                return Violation(found.start, len(text) - len(code) + len(banned))
        controls = self.model.vocabulary.controls if self.model else ()
        if lapse := style.violation(text, self.analysis.site, controls):
            return lapse
        judged = text[: _end_of_last_call(text)] if extent is Extent.PART_WAY else text
        if (judged, extent) not in self._verdicts:
            self._verdicts[judged, extent] = self._judge(judged, extent)
        return self._verdicts[judged, extent]

    def scores(self, results: list[Result]) -> list[float]:
        """A bound for the search, in nats. The ranker has the last word."""
        best: dict[tuple[str, ...], float] = {}
        for one in map(self.check, results):
            key, score = (
                tuple(words(one.text)),
                one.nll + DECODING.warning_nll * (one.warnings or not one.text),
            )
            best[key] = min(score, best.get(key, score))
        return sorted(best.values())

    def check_derived(self, derived: Derived) -> Candidate | None:
        """However unlikely it is, it gets the checks that a model's text gets."""
        text, evidence = derived.text, Evidence(-math.log(derived.share))
        extent = Extent.FINISHED if derived.is_finished else Extent.CUT_SHORT
        if self._first_violation(text, extent):
            return None
        insertion = self._read(text, extent).in_file
        # A rule knows which class it means, so its imports settle their names.
        settled = set(map(_simple_name, derived.imports))
        lacking = (one for one in missing_imports(insertion) if _simple_name(one) not in settled)
        imports = tuple(sorted({*derived.imports, *lacking}))
        warnings = [
            one for one in warnings_in(insertion) if _named_by(one, insertion) not in settled
        ]
        if warnings and derived.rule.finishes_a_name:  # it may be only a word of the project's
            return None
        sound = min((insertion.index(one.start) for one in warnings), default=None)
        prefixes = (Prefix(text[:end], evidence) for end in prefix_ends(text[:sound]))
        return Candidate(
            text,
            evidence,
            derived.is_finished,
            imports,
            len(warnings),
            tuple(self._with_imports(prefixes, text, imports, derived.imports)),
            derived.rule,
        )

    def check(self, result: Result) -> Candidate:
        if result not in self._candidates:
            self._candidates[result] = self._candidate(result)
        return self._candidates[result]

    def _judge(self, text: str, extent: Extent) -> Violation | None:
        if not (shown := self._shown(text)):
            return self._missing_argument() if extent is Extent.FINISHED else None
        if (found := self._first_violation(shown, extent)) is None:
            self._has_passed |= extent is not Extent.PART_WAY
            return None
        start, end = (_same_place(shown[:at], text) for at in (found.start, found.end or 0))
        found = found._replace(start=start, end=end or None)
        if end:
            self._banned[text[:end].lstrip()] = found
        if found.veto and not self._has_passed and found.veto not in self.vetoes:
            self.vetoes += (found.veto,)
        return found

    def _first_violation(self, shown: str, extent: Extent) -> Violation | None:
        reader, is_last = self.analysis.reader, extent is not Extent.PART_WAY
        reading = self._read(shown, extent)
        return (
            (level.violation(reading) if self.analysis.target else None)
            or (
                syntax.violation(shown, reading, reader) or secrets.violation(shown)
                if is_last
                else None
            )
            or (types.violation(reading.in_file) if self.checks_types else None)
        )

    def _read(self, shown: str, extent: Extent) -> ParseResult:
        reader = self.analysis.reader
        if extent is Extent.PART_WAY:
            return ParseResult(reader.in_file(shown, 1).unfinished(shown), None)
        if (shown, extent) not in self._readings:
            read = reader.read if extent is Extent.FINISHED else reader.read_beginning
            self._readings[shown, extent] = read(shown)
        return self._readings[shown, extent]

    def _missing_argument(self) -> Violation | None:
        """To add nothing is wrong too, where a call cannot do without."""
        is_in_a_call = self.checks_types and self.analysis.site.brackets
        return types.violation(self.analysis.reader.in_file("")) if is_in_a_call else None

    def _candidate(self, result: Result) -> Candidate:
        text, shown = result.text, self._shown(result.text)
        evidence = result.hypothesis.evidence(result.ruled_out)
        if not shown:
            return Candidate("", evidence, result.is_finished)
        insertion = self._read(shown, result.extent).in_file
        imports = missing_imports(insertion)
        warnings = warnings_in(insertion) if self.checks_types else []
        mismatches = self.checks_types and self._leaves_code_below_broken(insertion)
        sound = (
            0
            if mismatches
            else min(
                (_same_place(shown[: insertion.index(d.start)], text) for d in warnings),
                default=None,
            )
        )
        cuts = (
            Prefix(
                self._shown(text[:end]),
                step.evidence(result.ruled_out)._replace(is_suspect=end > result.suspect_from),
            )
            for end, step in cut_points(result.hypothesis, text[:sound])
        )
        prefixes = tuple(self._with_imports(cuts, shown, imports))
        return Candidate(
            shown, evidence, result.is_finished, imports, len(warnings) + mismatches, prefixes
        )

    def _leaves_code_below_broken(self, insertion: Insertion) -> bool:
        """One statement declares one variable, or assigns one."""
        if below := set(self.analysis.undeclared):
            return type_mismatches_below(insertion, below) == len(below)
        return bool(self._unassigned) and self._unassigned <= set(read_too_early_below(insertion))

    @cached_property
    def _unassigned(self) -> set[str]:
        return (
            set() if self.analysis.site.statement else set(unassigned_locals(self.analysis.reader))
        )

    def _with_imports(
        self,
        prefixes: Iterable[Prefix],
        whole: str,
        imports: tuple[str, ...],
        settled: Iterable[str] = (),
    ) -> Iterator[Prefix]:
        """The prefixes that may be shown, shortest first, of a text that passed the checks.

        A prefix shares that verdict. It is left out if only the rest of the text shows which
        class it names, as `Assertions` is of `Assertions.assertThat(x)`.
        """
        site, classes = self.analysis.site, self.analysis.reader.classes
        typed, checked = site.before[site.start :], "".join(whole.split())
        sure = {*settled, *(one for one in imports if classes.import_for(_simple_name(one)) == one)}
        for prefix in prefixes:
            if not checked.startswith("".join(prefix.text.split())):
                continue  # the filters cut the whole before here, so this was never checked
            later = set(words(typed + whole)) - set(words(typed + prefix.text)) if imports else ()
            needed = tuple(one for one in imports if _simple_name(one) not in later)
            if prefix.text != whole and not sure.issuperset(needed):
                sure.update(missing_imports(self._read(prefix.text, Extent.CUT_SHORT).in_file))
            if prefix.text == whole or sure.issuperset(needed):
                yield prefix._replace(imports=needed)

    def _shown(self, text: str) -> str:
        is_spaced = bool(self.model and self.model.manifest.spaced_output)
        return polish(text, self.analysis.site, is_spaced)


def _simple_name(imported: str) -> str:
    return imported.rpartition(".")[2]


def _named_by(warning: Diagnostic, insertion: Insertion) -> str:
    return text_of(
        insertion.tree.root_node.descendant_for_byte_range(warning.start, warning.start + 1)
    )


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
