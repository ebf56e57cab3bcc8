"""Proposes what the class determines: constructors, accessors, cases, arguments and names."""

from collections.abc import Iterator

from jdrift.completion.analysis import Analysis
from jdrift.completion.candidate import Candidate
from jdrift.completion.derived import derive


def derived_code(analysis: Analysis) -> Iterator[Candidate]:
    for one in derive(analysis):
        yield Candidate.by_rule(one.rule, one.text, one.probability, one.imports, one.is_finished)
