"""Something that may be suggested, with the facts that rank it."""

from dataclasses import dataclass
from typing import NamedTuple

from jdrift.completion.derived import Rule
from jdrift.completion.hypothesis import Evidence


class Prefix(NamedTuple):
    """A beginning of a candidate that can stand by itself."""

    text: str
    evidence: Evidence
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate:
    text: str
    """As the user would see it. Empty where the model would add nothing."""
    evidence: Evidence
    is_finished: bool = True
    """It reaches the end of the site."""
    imports: tuple[str, ...] = ()
    warnings: int = 0
    """What keeps it from compiling until the user adds something, such as an import."""
    prefixes: tuple[Prefix, ...] = ()
    """The shortest first. None holds a doubt."""
    rule: Rule | None = None
    """That derived it from the symbol table. None if a model wrote it."""

    @property
    def nll(self) -> float:
        return self.evidence.nll
