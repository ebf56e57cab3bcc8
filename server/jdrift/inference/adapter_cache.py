"""The adapters' weights, of which the least recently used are dropped."""

import threading
from collections import OrderedDict
from collections.abc import Callable

import numpy as np

from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices

_CAPACITY = 8


class AdapterCache:
    """Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: OrderedDict[Adapter, Matrices] = OrderedDict()
        self._pinned: dict[Adapter, Matrices] = {}

    def load(self, adapter: Adapter, read: Callable[[], Matrices]) -> None:
        """Reads it unless it is here. Call it for each request, just before the model runs."""
        with self._lock:
            if adapter not in self._recent:
                self._recent[adapter] = read()
            self._recent.move_to_end(adapter)
            while len(self._recent) > _CAPACITY:
                self._recent.popitem(last=False)

    def pin(self, adapter: Adapter, matrices: Matrices) -> Adapter:
        """It is never dropped."""
        self._pinned[adapter] = matrices
        return adapter

    def weights(self, adapter: Adapter) -> Matrices:
        if adapter.parts:
            return _concatenated([self.weights(part) for part in adapter.parts])
        with self._lock:
            return self._pinned.get(adapter) or self._recent[adapter]


def _concatenated(parts: list[Matrices]) -> Matrices:
    """The sum of two low-rank products is the product of their concatenations."""
    return {
        name: np.concatenate(
            [part[name] for part in parts if name in part],
            axis=1 if name.endswith("_A") else 0,  # the rank
        )
        for name in {name for part in parts for name in part}
    }
