"""The adapters' weights, of which the least recently used are dropped."""

import threading
from collections.abc import Callable

import numpy as np
from cachetools import Cache, LRUCache

from jdrift.models.adapters.adapter import Adapter
from jdrift.models.adapters.peft_folder import Matrices

_CAPACITY = 8


class AdapterCache:
    """Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: LRUCache[Adapter, Matrices] = LRUCache(_CAPACITY)
        self._pinned: dict[Adapter, Matrices] = {}

    def load(self, adapter: Adapter, read: Callable[[], Matrices]) -> None:
        """Reads the adapter unless it is held. Call it just before each request runs."""
        with self._lock:
            if self._recent.get(adapter) is None:
                self._recent[adapter] = read()

    def pin(self, adapter: Adapter, matrices: Matrices) -> Adapter:
        """Holds the adapter for good."""
        self._pinned[adapter] = matrices
        return adapter

    def weights(self, adapter: Adapter) -> Matrices:
        if adapter.parts:
            return _concatenated([self.weights(part) for part in adapter.parts])
        with self._lock:
            # Only `load` counts as a use, so this look-up leaves the order of eviction alone.
            return self._pinned.get(adapter) or Cache.__getitem__(self._recent, adapter)


def _concatenated(parts: list[Matrices]) -> Matrices:
    """The sum of two low-rank products is the product of their concatenations."""
    return {
        name: np.concatenate(
            [part[name] for part in parts if name in part],
            axis=1 if name.endswith("_A") else 0,  # the rank
        )
        for name in {name for part in parts for name in part}
    }
