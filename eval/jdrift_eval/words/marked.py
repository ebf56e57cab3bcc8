"""Guesses of a model whose pieces mark the end of each word, with and without the cache."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jdrift.java.lexer import ends_in_comment_or_literal
from jdrift.models.vocabulary import Vocabulary
from jdrift_eval.words.guesses import Guess, rank_of
from jdrift_eval.words.identifiers import WEIGHT, IdentifierCache
from jdrift_eval.words.search import BeamEntry, likeliest_words
from jdrift_training.nlm.projects import ProjectFile

Pieces = tuple[int, ...]
Probs = NDArray[np.float32]
_CHUNK_PIECES = 20
_WIDTH = 32
_LEAST_PROBABILITY = 1e-300


class PieceReader(Protocol):
    def begin(self, pieces: Sequence[int]) -> None:
        """Starts on a file. Its first piece is context, and is never predicted."""

    def chunk(self, start: int, end: int) -> Probs:
        """[end - start, vocabulary]: for each of those pieces. Chunks come in order."""

    def after(self, start: int, prefixes: Sequence[Pieces]) -> Probs:
        """[prefixes, vocabulary]: what follows each prefix, if put at `start` in the last chunk."""


class MarkedGuesser:
    variants = False, True

    def __init__(self, reader: PieceReader, vocabulary: Vocabulary) -> None:
        self._reader, self._vocabulary = reader, vocabulary
        self._pieces_of = cache(lambda word: tuple(vocabulary.encode(f"{word} ")))
        self.cache = IdentifierCache()

    def guess(self, file: ProjectFile, count: int) -> Iterator[Sequence[Guess]]:
        words = file.words()[:count]
        for at, (start, probs) in enumerate(self._read(words)):
            yield self._judge(words[at], start, probs, self.cache.offers(words, at))
            self.cache.note(words, at)

    def bits(self, file: ProjectFile, span: range) -> float:
        words = file.words()[: span.stop]
        each = [
            self._chance(word, own) for word, (_, own) in zip(words, self._read(words), strict=True)
        ]
        return -sum(map(math.log2, each[span.start :]))

    def _read(self, words: list[str]) -> Iterator[tuple[int, Probs]]:
        """Where each word starts, and the probs at each of its pieces."""
        pieces = list(self._pieces_of("}"))  # in training, a file follows the end of another
        starts = [len(pieces)]
        for word in words:
            pieces += self._pieces_of(word)
            starts.append(len(pieces))
        self._reader.begin(pieces)
        first = 0
        for last, end in enumerate(starts):
            if last > first and (end - starts[first] >= _CHUNK_PIECES or last == len(words)):
                probs = self._reader.chunk(starts[first], end)
                for at in range(first, last):
                    yield (
                        starts[at],
                        probs[starts[at] - starts[first] : starts[at + 1] - starts[first]],
                    )
                first = last

    def _chance(self, word: str, probs: Probs) -> float:
        pieces = self._pieces_of(word)
        return max(_LEAST_PROBABILITY, math.prod(probs[range(len(pieces)), pieces].tolist()))

    def _bits(self, chance: float) -> float | None:
        return None if self._vocabulary.controls else -math.log2(chance)

    def _is_known(self, word: str) -> bool:
        return self._vocabulary.control_ids.isdisjoint(self._pieces_of(word))

    def _judge(self, word: str, start: int, probs: Probs, offers: dict[str, float]) -> list[Guess]:
        """A word that a closed vocabulary lacks is missed, so that has no entropy."""
        known: dict[Pieces, Probs] = {(): probs[0]}
        known |= {self._pieces_of(word)[:n]: probs[n] for n in range(1, len(probs))}

        def after(prefixes: Sequence[Pieces]) -> list[Probs]:
            if new := [one for one in prefixes if one not in known]:
                known.update(zip(new, self._reader.after(start, new), strict=True))
            return [known[one] for one in prefixes]

        def expand(steps: Sequence[BeamEntry[Pieces]], least: float) -> Iterator[BeamEntry[Pieces]]:
            for step, row in zip(steps, after([step.node for step in steps]), strict=True):
                yield from self._longer(step, row, least)

        chance = self._chance(word, probs)
        own = chance * self._is_known(word)
        root: Pieces = ()
        # Rounding must not cut off the word's own path.
        found = {word: own} if own > 0.5 else likeliest_words(root, expand, word, 0.999 * own)
        rank = rank_of(found.pop(word, 0), found.values())
        alone = Guess(rank, self._bits(chance))
        if not offers:
            return [alone, alone]

        for other in offers.keys() - found.keys() - {word}:
            pieces = self._pieces_of(other)
            rows = [after([pieces[:n]])[0] for n in range(len(pieces))]
            found[other] = self._chance(other, np.array(rows)) * self._is_known(other)

        def mixed(one: str, its_own: float) -> float:
            return (1 - WEIGHT) * its_own + WEIGHT * offers.get(one, 0)

        is_listed = rank or word in offers
        rank = rank_of(mixed(word, own) if is_listed else 0, map(mixed, found, found.values()))
        return [alone, Guess(rank, self._bits(mixed(word, chance)))]

    def _longer(
        self, step: BeamEntry[Pieces], row: Probs, least: float
    ) -> Iterator[BeamEntry[Pieces]]:
        spellings = self._vocabulary.spellings
        likely = np.flatnonzero(row > least / step.chance)
        if len(likely) > _WIDTH:
            likely = likely[np.argpartition(-row[likely], _WIDTH)[:_WIDTH]]
        begun = b"".join(spellings[piece] for piece in step.node)
        for piece in likely.tolist():
            if spellings[piece]:
                text = (begun + spellings[piece]).decode(errors="replace")
                is_whole = text.endswith(" ") and not (
                    text[0] in "\"'" and ends_in_comment_or_literal(text)
                )
                chance = step.chance * float(row[piece])
                yield BeamEntry(chance, (*step.node, piece), text[:-1] if is_whole else None)
