"""One index for each workspace folder, so that no folder's code shapes another's suggestions."""

from collections.abc import Callable, Iterable
from pathlib import Path

from jdrift.index.project_index import ProjectIndex
from jdrift.index.watch import IndexWatcher
from jdrift.project.detector import Detector
from jdrift.workspace.documents import Document


class Workspaces:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._watchers: dict[Path, IndexWatcher] = {}

    def is_indexed(self, path: Path | None) -> bool:
        """Whether this file's folder is indexed. For no file of any folder, whether all are."""
        own = self.watcher_of(path)
        return own.is_built if own else all(one.is_built for one in self._watchers.values())

    def follow(self, roots: Iterable[Path], on_change: Callable[[], object]) -> None:
        """Starts on the folders that are new, and forgets those that are gone."""
        old = self._watchers
        self._watchers = {
            root: old.get(root)
            or IndexWatcher(ProjectIndex(root, self._detector, waits=False), on_change)
            for root in dict.fromkeys(roots)
        }
        for root in old.keys() - self._watchers.keys():
            old[root].stop()

    def watcher_of(self, path: Path | None) -> IndexWatcher | None:
        holding = [root for root in self._watchers if path and path.is_relative_to(root)]
        return self._watchers[max(holding, key=lambda root: len(root.parts))] if holding else None

    def index_of(self, path: Path | None) -> ProjectIndex | None:
        return watcher.index if (watcher := self.watcher_of(path)) else None

    def libraries_of(self, path: Path | None) -> tuple[bool, str | None]:
        watcher = self.watcher_of(path)
        return watcher.libraries_of(path) if watcher and path else (True, None)

    def give_classpath(self, module: Path, main: Iterable[str], test: Iterable[str]) -> None:
        if watcher := self.watcher_of(module):
            for is_test, entries in ((False, main), (True, test)):
                watcher.index.classpaths.give(
                    module, is_test, tuple(filter(Path.is_absolute, map(Path, entries)))
                )

    def edit(self, path: Path | None, document: Document | None) -> None:
        if path and (watcher := self.watcher_of(path)):
            watcher.index.edit(path, document)
