"""Running sums of reciprocal ranks and of bits."""

from pydantic import BaseModel, Field

from jdrift.java.lexer import is_identifier
from jdrift_eval.words.guesses import Guess


class Sums(BaseModel):
    n: int = 0
    reciprocal_ranks: float = 0.0
    bits: float | None = 0.0

    def add(self, other: "Sums") -> None:
        self.n += other.n
        self.reciprocal_ranks += other.reciprocal_ranks
        self.bits = None if self.bits is None or other.bits is None else self.bits + other.bits

    def means(self) -> tuple[float | None, float | None]:
        return (
            (self.reciprocal_ranks / self.n, self.bits and self.bits / self.n)
            if self.n
            else (None, None)
        )


class RankTally(BaseModel):
    has_cache: bool
    every: Sums = Field(default_factory=Sums)
    identifiers: Sums = Field(default_factory=Sums)

    def note(self, word: str, guess: Guess) -> None:
        one = Sums(n=1, reciprocal_ranks=guess.rank and 1 / guess.rank, bits=guess.bits)
        self.every.add(one)
        if is_identifier(word):
            self.identifiers.add(one)
