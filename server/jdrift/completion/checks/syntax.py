"""Text that is not Java, or not where it stands."""

from jdrift.completion.checks.violation import Violation
from jdrift.java.insertion import InsertionReader, ParseResult


def violation(text: str, reading: ParseResult, reader: InsertionReader) -> Violation | None:
    """Where the code around it is broken already, it need only parse by itself."""
    alone = reading.alone
    is_broken = alone and (
        alone.error_bytes or (text.endswith((";", "}")) and not reader.in_file("").error_bytes)
    )
    return Violation(0) if is_broken else None
