"""One index for each workspace folder, so that no folder's code shapes another's suggestions."""

from collections.abc import Callable, Iterable
from pathlib import Path

from jdrift.index.project_index import ProjectIndex
from jdrift.index.watch import IndexKeeper
from jdrift.project.detector import Detector


class Workspaces:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._keepers: dict[Path, IndexKeeper] = {}

    @property
    def are_built(self) -> bool:
        return all(keeper.is_built for keeper in self._keepers.values())

    def follow(self, roots: Iterable[Path], on_change: Callable[[], object]) -> None:
        """Starts on the folders that are new, and forgets those that are gone."""
        old = self._keepers
        self._keepers = {
            root: old.get(root)
            or IndexKeeper(ProjectIndex(root, self._detector, waits=False), on_change)
            for root in dict.fromkeys(roots)
        }
        for root in old.keys() - self._keepers.keys():
            old[root].stop()

    def keeper_of(self, path: Path | None) -> IndexKeeper | None:
        holding = [root for root in self._keepers if path and path.is_relative_to(root)]
        return self._keepers[max(holding, key=lambda root: len(root.parts))] if holding else None

    def index_of(self, path: Path | None) -> ProjectIndex | None:
        return keeper.index if (keeper := self.keeper_of(path)) else None

    def libraries_of(self, path: Path | None) -> tuple[bool, str | None]:
        keeper = self.keeper_of(path)
        return keeper.libraries_of(path) if keeper and path else (True, None)

    def give_classpath(self, module: Path, main: Iterable[str], test: Iterable[str]) -> None:
        if keeper := self.keeper_of(module):
            for is_test, entries in ((False, main), (True, test)):
                keeper.index.classpaths.give(
                    module, is_test, tuple(filter(Path.is_absolute, map(Path, entries)))
                )

    def edit(self, path: Path | None, text: str | None) -> None:
        if path and (keeper := self.keeper_of(path)):
            keeper.index.edit(path, text)
