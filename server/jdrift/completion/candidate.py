"""Something that may be suggested, with the facts that rank it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from jdrift.completion.hypothesis import Evidence
from jdrift.completion.prefixes import prefix_ends
from jdrift.completion.text.ends import word_ends

NAME_RULES = frozenset({"name", "listed_name"})
"""The rules that only finish a name, from which the user goes on."""


class Prefix(NamedTuple):
    """A beginning of a candidate that can stand by itself."""

    text: str
    evidence: Evidence
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidate:
    text: str
    """To insert at the cursor, with LF line ends. It is empty where the model would add nothing."""
    evidence: Evidence
    is_finished: bool = True
    """Whether the text reaches the end of the site."""
    imports: tuple[str, ...] = ()
    """A provider gives those that it is sure of, and the check adds the rest."""
    warnings: int = 0
    """How many things keep the text from compiling until the user adds more, such as an import."""
    prefixes: tuple[Prefix, ...] = ()
    """The shortest first. The check keeps only those that end before the first warning."""
    rule: str | None = None
    """The name of the rule that proposed it, which the ranker weighs. None for a model's text."""

    @classmethod
    def by_rule(
        cls,
        rule: str,
        text: str,
        probability: float,
        imports: tuple[str, ...] = (),
        is_finished: bool = True,
    ) -> Self:
        """`probability` is the rule's own estimate that the user wants this text."""
        evidence = Evidence(-math.log(probability))
        prefixes = tuple(Prefix(text[:end], evidence) for end in prefix_ends(text))
        return cls(text, evidence, is_finished, imports, prefixes=prefixes, rule=rule)

    @classmethod
    def in_text(cls, rule: str, text: str, probability: float, is_finished: bool = True) -> Self:
        """A rule's candidate in a string or in Javadoc, where a prefix may end after any word."""
        evidence = Evidence(-math.log(probability))
        prefixes = tuple(Prefix(text[:end], evidence) for end in word_ends(text))
        return cls(text, evidence, is_finished, prefixes=prefixes, rule=rule)

    @property
    def nll(self) -> float:
        return self.evidence.nll

    @property
    def probability(self) -> float:
        return math.exp(-self.nll)
