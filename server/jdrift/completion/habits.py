"""What is a project's choice more than a level's, and so is not left to the model."""

import numpy as np

from jdrift.index.view import View

_NEAREST, _FEWEST = 200, 8
# The share of declarations for which a model, knowing nothing of a project, writes `var`.
_USUAL_SHARE = 0.1


def var_weight(view: View) -> float:
    """What to multiply the probability of `var` by, from the declarations nearest the cursor."""
    ids, (var, final, equals) = view.code.ids, view.ids(["var", "final", "="])
    starts = view.statement_starts[view.statement_starts < len(ids) - 3]
    starts = starts + (ids[starts] == final)
    types = ids[starts[ids[starts + 2] == equals]][-_NEAREST:]
    if len(types) < _FEWEST:
        return 1.0
    share = (np.count_nonzero(types == var) + _USUAL_SHARE) / (len(types) + 1)
    odds = float(share / (1 - share) * (1 - _USUAL_SHARE) / _USUAL_SHARE)
    # A model that reads the file sees a habit that is there, but not one that is absent.
    return min(odds, odds**0.5)
