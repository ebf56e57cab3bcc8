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
    unresolved: bool = False
    """It uses a name that is not in scope."""
    prefixes: tuple[Prefix, ...] = ()
    """The shortest first. None holds a name that is not in scope."""
