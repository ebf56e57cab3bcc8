from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    java: int | None
    """8 for 1.8; None if unknown."""
    source: str
    """The file and line that decided, or why nothing did."""
