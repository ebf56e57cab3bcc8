"""The baseline: the server's nested cache, with a corpus as its outermost level."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from jdrift.index.lexicon import BREAK, Code, Ids, Lexicon, Places, joined
from jdrift.index.ngram import ORDER, Smoothing, weigh
from jdrift.models.spaced import spaced
from jdrift_eval.words.guesses import TOP, Guess, rank_of
from jdrift_training.nlm.projects import ProjectFile

# With no model beside it. Chosen on the default corpus's evaluation repositories.
_ALONE = Smoothing((0.5, 0.5, 0.5, 0.5), half_trust_words=0, occurrences=100)
_FAINT = 1e-12


class Background:
    """The training corpus, with each word's places."""

    def __init__(self, files: Sequence[ProjectFile]) -> None:
        self.lexicon = Lexicon()
        self.code = joined(self.lexicon.encode(spaced(file.text)) for file in files)
        self.has_code = bool(files)
        self.counts = np.bincount(self.code.ids)
        self.commonest = np.argsort(-self.counts[1:])[:TOP] + 1
        self._places = np.argsort(self.code.ids, kind="stable")
        self._ends = np.cumsum(self.counts)

    def places_of(self, word: int) -> Places:
        is_known = word < len(self.counts)
        return (
            self._places[self._ends[word] - self.counts[word] : self._ends[word]]
            if is_known
            else self._places[:0]
        )

    def probability_of(self, word: int) -> float:
        """With one added to each count, and one for every word that it has never seen."""
        count = self.counts[word] if word < len(self.counts) else 0
        return (
            float((count + 1) / (len(self.code) + len(self.counts) + 1))
            if self.has_code
            else _FAINT
        )


class NgramGuesser:
    """`known` are the project's other files. If it `learns`, it also knows all that it has read."""

    def __init__(
        self, background: Background, known: Sequence[ProjectFile] = (), learns: bool = True
    ) -> None:
        self.variants = (learns,)
        self._background, self._learns = background, learns
        self._lexicon = Lexicon(background.lexicon)
        self._known = [(file.path.parent, self._code(file)) for file in known]

    def guess(self, file: ProjectFile, count: int) -> Iterator[Sequence[Guess]]:
        return ([guess] for guess in self._guesses(file, range(count)))

    def bits(self, file: ProjectFile, span: range) -> float:
        bits = sum(guess.bits or 0 for guess in self._guesses(file, span))
        del self._known[-1:]
        return bits

    def _code(self, file: ProjectFile) -> Code:
        return self._lexicon.encode(spaced(file.text))

    def _guesses(self, file: ProjectFile, span: range) -> Iterator[Guess]:
        background, own, folder = self._background, self._code(file), file.path.parent
        far = [code for other, code in self._known if other != folder]
        near = [code for other, code in self._known if other == folder]
        project = joined([*far, *near, own]).ids
        ids: Ids = np.concatenate([background.code.ids, project])
        file_start = len(ids) - len(own)
        scopes = len(background.code), file_start - sum(map(len, near)), file_start
        for at in range(file_start + span.start, min(file_start + span.stop, len(ids) - 1)):
            visible = (at - 1 if self._learns else file_start - 1) - len(background.code)
            last = int(ids[at - 1])
            nearby = len(background.code) + np.flatnonzero(project[:visible] == last)
            ends = np.concatenate([background.places_of(last), nearby])
            context = ids[max(file_start, at - ORDER) : at - 1].tolist()
            yield self._judge(
                int(ids[at]), ids, weigh(ids, scopes, ends[ends + 1 < at], context, _ALONE)
            )
        if self._learns:
            self._known.append((folder, Code(own.ids[: span.stop], own.gaps[: span.stop])))

    def _judge(self, word: int, ids: Ids, weights: dict[int, float]) -> Guess:
        """The probability that the cache leaves over is spread by the corpus's frequencies."""
        probs: dict[int, float] = defaultdict(
            float, dict.fromkeys(self._background.commonest.tolist(), 0.0)
        )
        for following, weight in zip(
            ids[np.array([*weights], np.int64) + 1].tolist(), weights.values(), strict=True
        ):
            probs[following] += weight
        leftover, is_listed = 1 - sum(weights.values()), word in probs
        mixed = {
            one: own + leftover * self._background.probability_of(one)
            for one, own in ({word: 0.0} | probs).items()
        }
        chance = mixed.pop(word)
        mixed.pop(BREAK, None)
        # Without a corpus, nothing says how unlikely a new word is.
        bits = -math.log2(chance) if self._background.has_code else None
        return Guess(rank_of(chance * is_listed, mixed.values()), bits)
