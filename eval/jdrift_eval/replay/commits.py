"""Scores one commit at a time, as the editor would have scored its files when they were saved."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from jdrift.completion.limits import MAX_FILE_CHARACTERS
from jdrift.index.project_index import ProjectIndex
from jdrift.index.source_file import is_generated
from jdrift.inference.onnx_model import OnnxModel
from jdrift.inference.router import Routing
from jdrift.java.layout import squeezed
from jdrift.monitor.compared_adapters import Replaced
from jdrift.monitor.shadow import score_window
from jdrift.monitor.signals import Score
from jdrift.monitor.store import EventStore
from jdrift.monitor.windows import ChangedFile, Window, windows_of
from jdrift.scoring.masking import is_test_path
from jdrift_eval.replay.history import Commit, History, Tree

# A commit that touches more is a migration, a reformatting or an import.
_MOST_FILES = 30
_STATEMENT_LINE = re.compile(r"^[ \t]+(?!private |public |protected )\w.*;", re.MULTILINE)

IsNew = Callable[[str, int, int], bool]


class CommittedFile(NamedTuple):
    path: Path
    text: str


class WrittenFile(NamedTuple):
    path: Path
    text: str
    is_new: IsNew


class CommitScorer:
    def __init__(
        self, history: History, model: OnnxModel, routes: Routing, store: EventStore, scratch: Path
    ) -> None:
        self.project = ProjectIndex(scratch)
        self._history = history
        self._model = model
        self._routes = routes
        self._store = store
        self._scored: dict[tuple[Path, int | None], set[str]] = defaultdict(set)
        self._commit, self._time = "", 0.0

    def written(self, commit: str, fewest: int = 0) -> Iterator[WrittenFile]:
        """Moves to a commit, and gives its files: first the one with the most new statements.

        It gives none unless that has `fewest`. What was moved or laid out anew is not new.
        """
        change = self._history.change(commit)
        if not (change and (names := _production(change.written))):
            return
        is_bulk = max(len(change.written), len(change.replaced)) > _MOST_FILES
        earlier = "" if is_bulk else self.code_before(change)
        contents = self._history.contents({name: change.tree[name] for name in names})
        sizes = {
            name: _new_statements(content, earlier) for name, content in contents if not is_bulk
        }
        if max(sizes.values(), default=0) < fewest:
            return
        self.move_to(commit, change.tree)

        def is_new(code: str, start: int, end: int) -> bool:
            line = squeezed(code[code.rfind("\n", 0, start) + 1 : end])
            return not is_bulk and line not in earlier

        names.sort(key=lambda name: -sizes.get(name, 0))
        yield from (WrittenFile(path, text, is_new) for path, text in self._read(names))

    def present(self, commit: str) -> Iterator[CommittedFile]:
        """Moves to a commit, and gives all the files that it has, shuffled."""
        self.move_to(commit, tree := self._history.tree(commit))
        names = _production([name for name in tree if name.endswith(".java")])
        return self._read(random.Random(commit).sample(names, len(names)))

    def code_before(self, change: Commit) -> str:
        """The earlier text of the files that the commit changed, without whitespace."""
        workspace, old = self.project.workspace, self._history.contents(change.replaced)
        texts = (workspace.decode(workspace.root / name, content) for name, content in old)
        return squeezed("".join(filter(None, texts)))

    def move_to(self, commit: str, tree: Tree) -> None:
        self._history.lay_out(tree, self.project.root)
        self.project.refresh()
        self._commit, self._time = commit, self._history.time(commit)

    def java_of(self, path: Path) -> int | None:
        return self.project.detector.level_of(path).java

    def windows(self, path: Path, text: str, is_new: IsNew) -> list[Window]:
        java, workspace = self.java_of(path), str(self._history.root)
        scored = self._scored[path, java]
        change = ChangedFile(workspace, self.project, path, text, self._time, is_new, scored)
        return windows_of(change, self._model.format, self._routes.route(java), self._store)

    def score(
        self, window: Window, label: str | None = None, replaced: Replaced | None = None
    ) -> list[Score]:
        """`label` stands for the commit's hash."""
        self._scored[window.path, window.java].update(window.idioms)
        self._time += 0.001  # which tells one pass from the next
        route = self._routes.route(window.java)
        scores = score_window(self._model, window, route, self._time, replaced)
        return [replace(one, commit=label or self._commit) for one in scores]

    def _read(self, names: list[str]) -> Iterator[CommittedFile]:
        for name in names:
            if self.project.source_set(path := self.project.root / name).is_test:
                continue
            text = self.project.workspace.read(path)
            if text and len(text) <= MAX_FILE_CHARACTERS and not is_generated(Path(name), text):
                yield CommittedFile(path, text)


def _new_statements(content: bytes, earlier: str) -> int:
    """A guess that needs no parser: indented lines that end in a semicolon."""
    lines = _STATEMENT_LINE.findall(content.decode(errors="replace"))
    return sum(squeezed(line) not in earlier for line in lines)


def _production(names: Iterable[str]) -> list[str]:
    """Leaves out tests by their names. `_read` also leaves out what the build calls tests."""
    return [name for name in names if not is_test_path(PurePosixPath(name))]
