"""How often, and how near the cursor, the code uses each word that begins in some way."""

import numpy as np

from jdrift.index.view import View

_NEARBY_WORDS = 100
_MOST_WORDS = 200


def usage_of(view: View, prefix: str) -> dict[str, dict[str, float]]:
    """For the most used first, log(1 + n) of each kind of use. `prefix` is the word at the cursor.

    Files at another level are left out, since this one may lack their keywords and classes.
    """
    ids, cursor = view.code.ids, len(view.code) - 2
    places = view.places_of(view.lexicon.starting_with(prefix))
    places = places[(places >= view.level_start) & (places != cursor)]
    is_own = places >= view.file_start
    follows_alike = ids[places - 1] == ids[cursor - 1]
    kinds = {
        "in_project": np.ones(len(places), np.bool_),
        "in_package": places >= view.package_start,
        "in_file": is_own,
        "nearby": places >= max(view.before_start, cursor - _NEARBY_WORDS),
        "after_this_word": follows_alike,
        "after_this_word_in_file": follows_alike & is_own,
        "after_these_two": follows_alike & (ids[places - 2] == ids[cursor - 2]),
    }
    words, which = np.unique(ids[places], return_inverse=True)
    uses = np.log1p([np.bincount(which, is_one, len(words)) for is_one in kinds.values()]).T
    best = np.argsort(-uses.sum(axis=1), kind="stable")[:_MOST_WORDS]
    names = map(view.lexicon.word, words[best].tolist())
    return {
        name: dict(zip(kinds, row, strict=True))
        for name, row in zip(names, uses[best].tolist(), strict=True)
    }
