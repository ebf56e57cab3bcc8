from typing import NamedTuple


class Violation(NamedTuple):
    start: int
    """From where to write something else."""
    end: int | None = None
    """Whatever begins as the text does up to here is wrong too."""
    veto: str | None = None
    """Why the level rules it out, if that is the cause."""
    replacement: str | None = None
    """What to write from `start` instead."""
