"""How large and how sparse the vocabulary is, under each of the paper's choices."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from nltk.stem import PorterStemmer

from jdrift.java.lexer import is_comment, is_name, lexemes
from jdrift.models.spaced import plain
from jdrift_training.nlm.pieces import learn_tokenizer, subtokens

BANDS = 1, 10, 100, 1000
"""The most occurrences in each band of frequency. A last one takes the rest."""
_MERGES = 2000, 5000, 10_000
_IN_PROSE = re.compile(r"\w+|[^\w\s]")

Split = Callable[[str], Iterable[str]]
"""From a lexeme to what a model would see of it."""


@dataclass(frozen=True)
class Measured:
    choice: str
    size: int
    tokens: int
    bands: list[float]
    """Shares of the vocabulary."""
    unseen_entries: float
    """The share of the held-out code's vocabulary that is out of this one, as in the paper."""
    unseen_tokens: float


def count_lexemes(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(lexemes(text))
    return counts


class VocabularyStudy:
    def __init__(self, known: Counter[str]) -> None:
        splits = dict(_choices(known))
        self._choices = {name: (split, _under(split, known)) for name, split in splits.items()}

    def measure(self, held_out: Counter[str]) -> list[Measured]:
        rows = []
        for name, (split, known) in self._choices.items():
            other = _under(split, held_out)
            unseen = [count for entry, count in other.items() if entry not in known]
            bands = np.bincount(
                np.searchsorted(BANDS, list(known.values())), minlength=len(BANDS) + 1
            )
            rates = len(unseen) / max(1, len(other)), sum(unseen) / max(1, other.total())
            rows.append(
                Measured(
                    name, len(known), known.total(), (bands / max(1, len(known))).tolist(), *rates
                )
            )
        return rows


def _under(split: Split, counts: Counter[str]) -> Counter[str]:
    entries: Counter[str] = Counter()
    for lexeme, count in counts.items():
        for entry in split(lexeme):
            entries[entry] += count
    return entries


def _choices(known: Counter[str]) -> Iterator[tuple[str, Split]]:
    """Each builds on the last, as far as stemming. The rest cut the words that a GRU reads."""
    yield "unsplit", _unsplit
    yield "without non-ASCII", _ascii
    yield "and whitespace", lambda one: () if one.isspace() else _ascii(one)
    yield "and comments", lambda one: _ascii(one) if _is_code(one) else ()
    yield "and strings", _bare
    yield "split by convention", (split := _then(_bare, _by_convention))
    yield "and numbers", (split := _then(split, lambda one: one if one[0].isdigit() else [one]))
    stem = cache(PorterStemmer().stem)
    yield "and stemmed", _then(split, lambda one: [stem(one) if one.isalpha() else one])
    yield "characters", _then(_word, lambda one: f"{one} ")
    words = _under(_word, known)
    for merges in _MERGES:
        yield f"BPE, {merges:,}", _in_pieces(words, merges)


def _in_pieces(words: Counter[str], merges: int) -> Split:
    tokenizer = learn_tokenizer(words, "bpe", merges)
    return _then(_word, lambda one: tokenizer.encode(f"{one} ").tokens)


def _then(first: Split, second: Split) -> Split:
    return lambda lexeme: [entry for part in first(lexeme) for entry in second(part)]


def _is_code(lexeme: str) -> bool:
    return not (lexeme.isspace() or is_comment(lexeme))


def _unsplit(lexeme: str) -> list[str]:
    """Comments and strings count word by word."""
    is_prose = lexeme[0] in "\"'" or is_comment(lexeme)
    return _IN_PROSE.findall(lexeme) if is_prose else [lexeme]


def _ascii(lexeme: str) -> list[str]:
    return [one if one.isascii() else "<non-ASCII>" for one in _unsplit(lexeme)]


def _bare(lexeme: str) -> list[str]:
    return ["<string>"] if lexeme[0] in "\"'" else _ascii(lexeme) if _is_code(lexeme) else []


def _word(lexeme: str) -> list[str]:
    return [plain(lexeme)] if _is_code(lexeme) else []


def _by_convention(word: str) -> Iterator[str]:
    if not is_name(word):
        yield word
        return
    for part in subtokens(word):
        if part[0].isupper():
            yield "<UPPER>" if len(part) > 1 and part.isupper() else "<Upper>"
        yield part.lower()
