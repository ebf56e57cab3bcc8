"""Which adapter serves a level. Each answer is checked against the disk."""

import threading
from dataclasses import dataclass

from jdrift.errors import JdriftError
from jdrift.models.adapters.peft_folder import Widths, check_fit
from jdrift.models.adapters.shelf import Installed, Routes, Shelf
from jdrift.models.interface import Adapter
from jdrift.models.transformer import Transformer

# Generics and lambdas changed how Java is written too much for an older adapter to help.
_WATERSHEDS = (5, 8)
_MOST_RELEASES_OLDER = 4


@dataclass(frozen=True)
class Route:
    adapter: Adapter | None = None
    java: int | None = None
    """The level for which the adapter was installed."""
    problem: str | None = None
    """Why what should serve does not."""


def in_order_of_use(routes: Routes, java: int) -> list[tuple[int, Installed]]:
    """The nearest level first, and each level's newest adapter first."""
    oldest = max(java - _MOST_RELEASES_OLDER, *(first for first in _WATERSHEDS if first <= java), 0)
    levels = range(java, oldest - 1, -1)
    return [(level, one) for level in levels for one in reversed(routes.levels.get(level, []))]


class Router:
    """Thread-safe. Where an adapter cannot be loaded, the next in order serves."""

    def __init__(self, shelf: Shelf, widths: Widths, follows_changes: bool = True) -> None:
        self.shelf = shelf
        self._widths = widths
        self._lock = threading.Lock()
        self._loaded: dict[Installed, Adapter] = {}
        self._follows_changes = follows_changes
        self.routes = Routes() if follows_changes else shelf.routes()

    @classmethod
    def of(cls, model: Transformer, follows_changes: bool = True) -> "Router":
        return cls(Shelf(model.manifest), model.lora_widths, follows_changes)

    def _refresh(self) -> tuple[Routes, str | None]:
        """If the list is damaged, the last good one holds."""
        with self._lock:
            problem = None
            try:
                if self._follows_changes:
                    self.routes = self.shelf.routes()
            except (JdriftError, OSError) as error:
                problem = str(error)
            histories = self.routes.levels.values()
            self._loaded = {
                installed: adapter
                for installed, adapter in self._loaded.items()
                if any(installed in history[-2:] for history in histories)
            }
            return self.routes, problem

    def route(self, java: int | None) -> Route:
        routes, problem = self._refresh()
        for level, installed in in_order_of_use(routes, java) if java else ():
            try:
                return Route(self._load(installed), level, problem)
            except (JdriftError, OSError) as error:
                if self._refresh()[0] != routes:  # it was removed just now
                    return self.route(java)
                problem = problem or f"the adapter {installed.name} {error}"
        return Route(problem=problem)

    def _load(self, installed: Installed) -> Adapter:
        with self._lock:
            if installed not in self._loaded:
                matrices = self.shelf.matrices(installed)
                check_fit(matrices, self.shelf.model.name, self._widths)
                self._loaded[installed] = Adapter(installed.name, installed.sha256, matrices)
            return self._loaded[installed]
