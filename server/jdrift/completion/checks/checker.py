"""The step that every candidate passes, whatever proposed it: level, syntax, secrets and types."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import NAME_RULES, Candidate, Prefix
from jdrift.completion.checks import level, secrets, style, syntax, types
from jdrift.completion.checks.violation import Violation
from jdrift.completion.search import Extent
from jdrift.java.diagnostics import dead_ends_in, warnings_in
from jdrift.java.diagnostics.diagnostic import Diagnostic
from jdrift.java.diagnostics.imports import missing_imports
from jdrift.java.insertion import Insertion, ParseResult
from jdrift.java.layout import squeezed
from jdrift.java.lexer import words
from jdrift.java.syntax import text_of


class Checker:
    """Serves one request. It remembers its verdicts, since the search asks for them early."""

    def __init__(self, analysis: Analysis, checks_types: bool = True) -> None:
        self.analysis = analysis
        self.checks_types = checks_types
        self._parsed: dict[tuple[str, Extent], ParseResult] = {}
        self._violations: dict[tuple[str, Extent], Violation | None] = {}
        self._checked: dict[Candidate, Candidate | None] = {}

    def check(self, candidate: Candidate) -> Candidate | None:
        """Returns the candidate with its imports, its warnings and its sound prefixes, or None."""
        if candidate not in self._checked:
            self._checked[candidate] = self._check(candidate) if candidate.text else candidate
        return self._checked[candidate]

    def violation(self, text: str, extent: Extent) -> Violation | None:
        if (text, extent) not in self._violations:
            self._violations[text, extent] = self._first_violation(text, extent)
        return self._violations[text, extent]

    def parse(self, text: str, extent: Extent) -> ParseResult:
        """Parses the file with this text at the cursor."""
        reader = self.analysis.reader
        if extent is Extent.PART_WAY:
            return ParseResult(reader.in_file(text, 1).unfinished(text), None)
        if (text, extent) not in self._parsed:
            read = reader.read if extent is Extent.FINISHED else reader.read_beginning
            self._parsed[text, extent] = read(text)
        return self._parsed[text, extent]

    def _first_violation(self, text: str, extent: Extent) -> Violation | None:
        parsed = self.parse(text, extent)
        found = level.violation(parsed) if self.analysis.target else None
        if not found and extent is not Extent.PART_WAY:
            found = syntax.violation(text, parsed, self.analysis.reader)
            found = found or secrets.violation(text, self.analysis)
        return found or (types.violation(parsed.in_file) if self.checks_types else None)

    def _check(self, candidate: Candidate) -> Candidate | None:
        text = candidate.text
        extent = Extent.FINISHED if candidate.is_finished else Extent.CUT_SHORT
        is_foreign = style.foreign_constructor(text, self.analysis.site) is not None
        if is_foreign or self.violation(text, extent):
            return None
        insertion = self.parse(text, extent).in_file
        # A provider that gives an import knows which class it means, which settles that name.
        settled = set(map(_simple_name, candidate.imports))
        lacking = (one for one in missing_imports(insertion) if _simple_name(one) not in settled)
        imports = tuple(sorted({*candidate.imports, *lacking}))
        found = warnings_in(insertion) if self.checks_types else []
        warnings = [one for one in found if _named_by(one, insertion) not in settled]
        if warnings and candidate.rule in NAME_RULES:  # it may be only a word of the project's
            return None
        heads = (squeezed(text[: insertion.index(one.start)]) for one in warnings)
        sound = min(heads, key=len, default=squeezed(text))
        # This also drops a prefix that goes on past where the filters cut the whole text.
        prefixes = [one for one in candidate.prefixes if sound.startswith(squeezed(one.text))]
        if self.checks_types and candidate.prefixes:
            prefixes = _outside_dead_ends(prefixes, text, insertion)
        return replace(
            candidate,
            imports=imports,
            warnings=candidate.warnings + len(warnings),
            prefixes=tuple(self._with_imports(prefixes, text, imports, candidate.imports)),
        )

    def _with_imports(
        self,
        prefixes: Iterable[Prefix],
        whole: str,
        imports: tuple[str, ...],
        settled: Iterable[str],
    ) -> Iterator[Prefix]:
        """Gives each prefix the imports that it needs.

        A prefix is left out if only the rest of the text shows which class it names, as with
        `Assertions` in `Assertions.assertThat(x)`.
        """
        site, classes = self.analysis.site, self.analysis.reader.classes
        typed = site.before[site.start :]
        sure = {*settled, *(one for one in imports if classes.import_for(_simple_name(one)) == one)}
        for prefix in prefixes:
            later = set(words(typed + whole)) - set(words(typed + prefix.text)) if imports else ()
            needed = tuple(one for one in imports if _simple_name(one) not in later)
            if prefix.text != whole and not sure.issuperset(needed):
                sure.update(missing_imports(self.parse(prefix.text, Extent.CUT_SHORT).in_file))
            if prefix.text == whole or sure.issuperset(needed):
                yield prefix._replace(imports=needed)


def _outside_dead_ends(prefixes: list[Prefix], text: str, insertion: Insertion) -> list[Prefix]:
    """Drops a prefix such as `List` where a date is wanted, even if the whole text is right."""
    for one in dead_ends_in(insertion):
        start, end = (len(squeezed(text[: insertion.index(at)])) for at in (one.start, one.end))
        prefixes = [prefix for prefix in prefixes if not start < len(squeezed(prefix.text)) <= end]
    return prefixes


def _simple_name(imported: str) -> str:
    return imported.rpartition(".")[2]


def _named_by(warning: Diagnostic, insertion: Insertion) -> str:
    root = insertion.tree.root_node
    return text_of(root.descendant_for_byte_range(warning.start, warning.start + 1))
