"""Syntax and APIs that the file's level lacks."""

from jdrift.completion.checks.violation import Violation
from jdrift.java.backports import older_way
from jdrift.java.guard import violations_in
from jdrift.java.insertion import ParseResult


def violation(reading: ParseResult) -> Violation | None:
    for found in violations_in(reading)[:1]:
        replacement = older_way(found.name) if found.can_be_rewritten else None
        return Violation(found.start, found.end, found.reason, replacement)
    return None
