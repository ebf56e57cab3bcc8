"""Windows that share rare words with the lines above the cursor, and the most similar file."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from jdrift.index.source_file import name_words
from jdrift.index.token_corpus import OWN_FILE, RECENTLY_EDITED, TokenCorpus, least_rarity
from jdrift.java.lexer import words

Scores = NDArray[np.float64]

_LINES = 6
# Each line counts for this much of the line below it.
_DECAY = 0.8
# A window also gets this much of the score of the one before it, since it says what came next.
_PRECEDING = 0.25
# What a file's name counts for, beside its words.
_NAME = 0.5
# A long file shares words with any other.
_USUAL_WORDS, _LENGTH_PENALTY = 500, 0.25


def similar_windows(
    corpus: TokenCorpus, above: str, own: Sequence[str], far: Sequence[bool], count: int
) -> list[str]:
    """The best first. `own` is this file in chunks, of which those that are `far` compete too."""
    own_words = list(map(words, own))
    lines = islice(filter(None, map(words, reversed(above.split("\n")))), _LINES)
    recency = {word: _DECAY**back for back, line in [*enumerate(lines)][::-1] for word in line}
    rarity = _rarity(corpus, list(recency), own_words)
    weights = {word: recency[word] * rarity[word] for word in rarity}

    table = corpus.windows
    elsewhere = _with_preceding(_overlap(corpus, weights), table.numbers > 0)
    elsewhere *= np.where(table.is_edited, RECENTLY_EDITED, corpus.nearness[table.files])
    shared = [math.fsum(weights[word] for word in weights.keys() & one) for one in own_words]
    here = _with_preceding(np.multiply(shared, far), np.array(far, np.bool_)) * OWN_FILE

    scores = np.concatenate([here, elsewhere])
    found = np.flatnonzero(scores)
    best = found[np.argsort(-scores[found], kind="stable")[:count]].tolist()
    texts = (own[at] if at < len(own) else corpus.window_text(at - len(own)) for at in best)
    return list(texts)


def last_edited_window(corpus: TokenCorpus) -> list[str]:
    """The window that the user last edited in another file, if there is one."""
    latest = [span.start for span in corpus.edited[-1:]]
    found = np.searchsorted(corpus.windows.starts, latest, "right") - 1
    return list(map(corpus.window_text, found.tolist()))


def most_similar_file(corpus: TokenCorpus, above: str, count: int) -> list[str]:
    """The first windows of the file that is most like this one, by its words and by its name."""
    own, mine = words(above), name_words(corpus.name)
    shared = _overlap(corpus, _rarity(corpus, list(dict.fromkeys(own)), [own]), by_file=True)
    shared /= (np.diff(corpus.starts) + _USUAL_WORDS) ** _LENGTH_PENALTY
    names = (file.name_words for file in corpus.files)
    by_name = np.array([len(mine & one) / max(1, len(mine | one)) for one in names])
    scores = (shared / shared.max(initial=1e-9) + _NAME * by_name) * corpus.nearness**2
    if not scores.any():
        return []
    found = np.flatnonzero(corpus.windows.files == scores.argmax())
    return [corpus.window_text(at) for at in found[:count].tolist()]


def _rarity(corpus: TokenCorpus, wanted: list[str], own: list[list[str]]) -> dict[str, float]:
    """The information in each word that is rare enough to search by."""
    in_file = Counter(word for one in own for word in one)
    total = len(corpus.code) + in_file.total()
    rarity = {word: math.log(total / max(1, in_file[word] + corpus.count(word))) for word in wanted}
    return {word: value for word, value in rarity.items() if value >= least_rarity(total)}


def _overlap(corpus: TokenCorpus, weights: Mapping[str, float], by_file: bool = False) -> Scores:
    """For each window or file, the sum of the weights of the words that it has."""
    starts = corpus.starts[:-1] if by_file else corpus.windows.starts
    ends = corpus.starts[1:] if by_file else corpus.windows.ends
    by_id = np.zeros(len(corpus.counts))
    for word, weight in weights.items():
        if corpus.count(word):
            by_id[corpus.lexicon.find(word)] = weight
    places = np.flatnonzero((by_id > 0).take(corpus.code.ids))
    spans = np.searchsorted(starts, places, "right") - 1
    is_inside = places < np.append(ends, 0)[spans]  # the imports are in no window
    pairs = np.unique(spans[is_inside] * len(by_id) + corpus.code.ids[places[is_inside]])
    spans, ids = np.divmod(pairs, len(by_id))
    return np.bincount(spans, by_id[ids], len(starts)).astype(np.float64)


def _with_preceding(scores: Scores, follows: NDArray[np.bool_]) -> Scores:
    return scores + _PRECEDING * np.roll(scores, 1) * follows
