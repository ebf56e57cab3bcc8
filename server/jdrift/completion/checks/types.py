"""Names, calls and values that javac would reject."""

from jdrift.completion.checks.violation import Violation
from jdrift.java.diagnostics import errors_in
from jdrift.java.insertion import Insertion


def violation(insertion: Insertion) -> Violation | None:
    for error in errors_in(insertion)[:1]:
        rest = insertion.inserted[max(0, error.end - insertion.start - 1) :]
        # What is wrong only because of the code after the cursor may yet go on to be right.
        end = insertion.index(insertion.end - len(rest.lstrip()) + 1) if rest.strip() else None
        replacement = error.replacement if error.start >= insertion.start else None
        return Violation(insertion.index(error.start), end, replacement=replacement)
    return None
