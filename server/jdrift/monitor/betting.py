"""Tests whether one adapter does worse than another on the same code. It may be run at any time.

A gambler bets on each loss, and wealth of 1 / error settles it (Ville's inequality). Each loss is
squashed to within -1 and 1, so that nothing is assumed of its distribution.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The fractions of its wealth that the gambler bets. A large stake wins soonest on a clear loss,
# and a small stake on a slight one.
_STAKES = np.array([0.3, 0.6, 0.95])
_OUT_OF_SIGHT = 300


@dataclass(frozen=True)
class BettingEvidence:
    group: int
    """The index of the group with the strongest evidence."""
    is_certain: bool
    needed: int | None
    """How many more such losses would settle the test. None if it would take too many."""


def weigh(losses: NDArray[np.float64], groups: NDArray[np.bool_], error: float) -> BettingEvidence:
    """`losses` are in nats, in the order in which they came. Each row of `groups` is a subset."""
    bets = np.log1p(_STAKES[:, None, None] * np.tanh(losses) * groups)  # [stakes, groups, losses]
    wealth = bets.cumsum(axis=2) - math.log(len(_STAKES) * len(groups))
    total = np.logaddexp.reduce(wealth.reshape(-1, len(losses)), axis=0)
    stake, group = np.unravel_index(wealth[..., -1].argmax(), wealth.shape[:2])
    lacking = -math.log(error) - total[-1]
    growth = bets[stake, group].sum() / max(1, groups[group].sum())
    is_in_sight = growth > 0 and lacking < _OUT_OF_SIGHT * growth
    needed = max(1, math.ceil(lacking / growth)) if is_in_sight else None
    return BettingEvidence(int(group), bool(total.max() >= -math.log(error)), needed)
