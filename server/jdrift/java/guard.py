"""The guard: would this text, inserted here, use Java that the file's level lacks?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from jdrift.java.api_check import ApiCheck, ApiFinding, libraries_imported
from jdrift.java.availability import ApiAvailability, Target
from jdrift.java.features import FeatureCheck
from jdrift.java.insertion import Insertion, InsertionReader, ParseCache, ParseResult
from jdrift.java.sites import Site
from jdrift.java.symbols.classpath import NO_PROJECT, Classpath

_REWRITTEN_WHOLE = frozenset({"lambda_expression", "method_reference", "enhanced_for_statement"})


@dataclass(frozen=True, order=True)
class LevelViolation:
    start: int
    end: int
    """The part of the inserted text to write differently."""
    reason: str
    is_api: bool
    name: str
    """Of a feature or a JDK API, and never the user's own word."""
    availability: ApiAvailability = field(compare=False)
    can_be_rewritten: bool = field(compare=False)
    """None of that part is the user's."""


class Guard:
    """For judging a finished text, on one thread at a time. Completion shares its own reading."""

    def __init__(self) -> None:
        self._recent = ParseCache()

    def violations(
        self,
        site: Site,
        text: str,
        target: Target,
        classpath: Classpath = NO_PROJECT,
    ) -> list[LevelViolation]:
        return violations_in(InsertionReader(site, target, classpath, self._recent).read(text))


def violations_in(reading: ParseResult) -> list[LevelViolation]:
    """In the order of the text."""
    in_file, alone = reading.in_file, reading.alone
    found = _blamed(in_file, _too_new_syntax(in_file))
    found |= _blamed(in_file, _too_new_apis(in_file))
    if alone:
        found |= _blamed(alone, _too_new_syntax(alone))
    return sorted(found, key=lambda violation: (violation.end, violation))


def _blamed(insertion: Insertion, findings: Iterable[ApiFinding]) -> set[LevelViolation]:
    """What the user wrote is not the suggestion's fault."""
    return {
        LevelViolation(
            insertion.index(f.rewrite_from),
            insertion.index(f.end),
            f.reason,
            f.is_api,
            f.name,
            f.availability,
            f.rewrite_from >= insertion.start,
        )
        for f in findings
        if f.start < insertion.end and insertion.start < f.end
    }


def _too_new_syntax(insertion: Insertion) -> Iterator[ApiFinding]:
    features = FeatureCheck(insertion.target)
    for node in insertion.nodes:
        for feature, mark in features.lacking_in(node, insertion.types):
            if mark.type == "parenthesized_expression" and not insertion.is_whole(mark):
                continue  # a switch's selector, whose type may yet change
            reason = f"{feature.name} {feature.availability.explain(insertion.target)}"
            rewrite = node if node.type in _REWRITTEN_WHOLE else mark
            span = mark.start_byte, mark.end_byte, rewrite.start_byte
            yield ApiFinding(feature.name, feature.availability, reason, *span, is_api=False)


def _too_new_apis(insertion: Insertion) -> Iterator[ApiFinding]:
    types, target = insertion.types, insertion.target
    existing = [entry for entry in types.names.imports if not insertion.writes_some_of(entry.node)]
    apis = ApiCheck(types, target, libraries_imported(existing, target))
    return (finding for node in insertion.nodes for finding in apis.findings(node))
