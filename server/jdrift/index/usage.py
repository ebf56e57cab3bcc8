"""How often, and how near the cursor, the code uses each word that begins in some way."""

import numpy as np
from numpy.typing import NDArray

from jdrift.index.view import View

_NEARBY_WORDS = 100


def usage_of(view: View, prefix: str) -> tuple[list[str], dict[str, NDArray[np.intp]]]:
    """The words, and for each kind of use their counts. `prefix` is the word at the cursor.

    Files at another level are left out, since this one may lack their keywords and classes.
    """
    ids, cursor = view.code.ids, len(view.code) - 2
    words = np.array(view.lexicon.starting_with(prefix), np.intp)
    places = view.places_of(words.tolist())
    places = places[(places >= view.level_start) & (places != cursor)]
    is_own = places >= view.file_start
    follows_one = ids[places - 1] == ids[cursor - 1]
    kinds = {
        "in_project": np.ones(len(places), np.bool_),
        "in_package": places >= view.package_start,
        "in_file": is_own,
        "nearby": places >= max(view.before_start, cursor - _NEARBY_WORDS),
        "after_this_word": follows_one,
        "after_this_word_in_file": follows_one & is_own,
        "after_these_two": follows_one & (ids[places - 2] == ids[cursor - 2]),
    }
    size = len(view.lexicon)
    counts = {
        kind: np.bincount(ids[places[is_one]], minlength=size)[words]
        for kind, is_one in kinds.items()
    }
    return list(map(view.lexicon.word, words.tolist())), counts
