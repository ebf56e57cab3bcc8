"""Two adapters as one: the sum of two low-rank products is the product of their concatenations."""

from functools import lru_cache

import numpy as np

from jdrift.models.adapters.peft_folder import Matrices
from jdrift.models.interface import Adapter
from jdrift.storage import digest


def stacked(lower: Adapter | None, upper: Adapter | None) -> Adapter | None:
    if lower is None or upper is None:
        return lower or upper
    name = f"{lower.name} + {upper.name}"
    return Adapter(name, digest(lower.sha256, upper.sha256), _concatenated(lower, upper))


@lru_cache(maxsize=4)
def _concatenated(*adapters: Adapter) -> Matrices:
    return {
        name: np.concatenate(
            [one.matrices[name] for one in adapters if name in one.matrices],
            axis=1 if name.endswith("_A") else 0,  # the rank
        )
        for name in {name for one in adapters for name in one.matrices}
    }
