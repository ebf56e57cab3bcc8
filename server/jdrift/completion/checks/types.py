"""Names, calls and values that javac would reject."""

from jdrift.completion.checks.violation import Violation
from jdrift.java.diagnostics import errors_in
from jdrift.java.insertion import Insertion


def violation(insertion: Insertion) -> Violation | None:
    for error in errors_in(insertion)[:1]:
        # What is wrong only because of the code after the cursor may yet go on to be right.
        is_final = (
            error.end <= insertion.end
            and insertion.inserted[error.end - insertion.start - 1 :][:1].strip()
        )
        return Violation(
            insertion.index(error.start), insertion.index(error.end) if is_final else None
        )
    return None
