"""Something that may be suggested, with the facts that rank it."""

from dataclasses import dataclass
from typing import NamedTuple


class Prefix(NamedTuple):
    """A beginning of a candidate that can stand by itself."""

    text: str
    nll: float
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate:
    text: str
    """As the user would see it. Empty where the model would add nothing."""
    nll: float
    is_finished: bool = True
    """It reaches the end of the site."""
    imports: tuple[str, ...] = ()
    doubts: int = 0
    """What keeps it from compiling until the user adds something, such as an import."""
    prefixes: tuple[Prefix, ...] = ()
    """The shortest first. None holds a doubt."""
