"""Builds an index in the background, and keeps it current."""

import logging
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path

import watchfiles

from jdrift.background import FailureLog
from jdrift.cancellation import Cancelled, cancelled_by
from jdrift.index.project_index import MAX_WORDS, ProjectIndex
from jdrift.workspace.ignore import EXCLUDE_FILE, IGNORE_FILES
from jdrift.workspace.layout import is_build_file

# Past this many changes at once, one look at everything is quicker.
_MANY_CHANGES = 50
_SECONDS_TO_RETRY = 3
_SECONDS_BETWEEN_LOOKS = 1
_A_MOMENT = 0.5

logger = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.ERROR)


class IndexWatcher:
    def __init__(self, index: ProjectIndex, on_change: Callable[[], object]) -> None:
        """`on_change` is called from another thread when the state changes."""
        self.index = index
        self.is_built = False
        self._failure: str | None = None
        self._log = FailureLog(logger)
        self._on_change = on_change
        self._stopped = threading.Event()
        self._refreshed = threading.Condition()
        threading.Thread(target=self._keep, name="index", daemon=True).start()
        threading.Thread(target=self._keep_libraries, name="libraries", daemon=True).start()

    def libraries_of(self, path: Path) -> tuple[bool, str | None]:
        """Whether they have been read, and what is wrong with them. Asking has them read."""
        classpaths, place = self.index.classpaths, self.index.placement(path)
        classpaths.want(place, path)
        with self._refreshed:
            # Most are read in a moment, which is not worth a change of state.
            are_read = self._refreshed.wait_for(lambda: classpaths.of(place) is not None, _A_MOMENT)
        return are_read, classpaths.problem(place)

    def _keep_libraries(self) -> None:
        """Each look checks the classpath in use, and that of one open file, taken in turn."""
        classpaths, seen = self.index.classpaths, set[Path]()
        for turn in count():
            classpaths.is_wanted.wait(_SECONDS_BETWEEN_LOOKS)
            classpaths.is_wanted.clear()
            if self._stopped.is_set():
                return
            with self._log.surviving("the libraries cannot be followed"):
                self._announce(classpaths.refresh())
                paths = self.index.workspace.open_paths()
                # A file that was just opened need not wait for its turn.
                due, seen = set(paths) - seen, set(paths)
                if paths:
                    due.add(paths[turn % len(paths)])
                for path in due:
                    self._announce(classpaths.check(self.index.placement(path), path))

    def _announce(self, libraries_changed: bool) -> None:
        if libraries_changed:
            with self._refreshed:
                self._refreshed.notify_all()
            self._on_change()

    @property
    def problem(self) -> str | None:
        if self.index.is_full:
            return f"only the first {MAX_WORDS:,} tokens of Java are indexed: list some in .ignore"
        return self._failure or self.index.problem

    def stop(self) -> None:
        self._stopped.set()

    def _keep(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch_or_poll()
            except Cancelled:
                return
            except Exception as error:
                self._log.report("the project index failed", error)
                with self._log.surviving("the index's state cannot be announced"):
                    self._settle("the project index failed: see the log")
                self._stopped.wait(_SECONDS_TO_RETRY)

    def _watch_or_poll(self) -> None:
        try:
            self._watch()
        except (OSError, RuntimeError) as error:  # as when the system has no watches left
            self._catch_up(f"changes on disk are seen only every few seconds: {error}")
            self._stopped.wait(_SECONDS_TO_RETRY)

    def _watch(self) -> None:
        """Returns if the folder itself is replaced."""
        root = self.index.root
        folder = root.stat().st_ino
        batches = watchfiles.watch(
            root,
            watch_filter=None,
            debounce=300,
            rust_timeout=100,
            yield_on_timeout=True,
            stop_event=self._stopped,
            ignore_permission_denied=True,
        )
        # The watch begins before the first reading, so that no change falls between them.
        next(batches, None)
        self._catch_up(None)
        for batch in batches:
            changed = {Path(name) for _, name in batch}
            if root.stat().st_ino != folder or (watchfiles.Change.deleted, str(root)) in batch:
                return
            problem = self.problem
            has_new_build = any(map(is_build_file, changed))
            affected = {root} if has_new_build else set(map(self._affected, changed))
            self._refresh(list(filter(None, affected)))
            if self.problem != problem:
                self._on_change()

    def _catch_up(self, failure: str | None) -> None:
        problem = self.problem
        self._refresh([self.index.root])
        # A folder that is not there has nothing to watch.
        self._settle(failure if self.index.root.is_dir() else None, self.problem != problem)

    def _settle(self, failure: str | None, has_changed: bool = False) -> None:
        earlier = self.is_built, self._failure
        self.is_built, self._failure = True, failure
        if has_changed or (self.is_built, self._failure) != earlier:
            self._on_change()

    def _affected(self, path: Path) -> Path | None:
        root = self.index.root
        if not path.is_relative_to(root):  # macOS resolves links, and corrects the case
            path = root.joinpath(*path.parts[len(root.resolve().parts) :])
        for name in (*IGNORE_FILES, f".git/{EXCLUDE_FILE}"):
            if path.match(name):
                return path.parents[name.count("/")]
        is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        is_other_file = path.suffix == ".class" or (path.suffix != ".java" and path.is_file())
        return None if is_hidden or is_other_file else path

    def _refresh(self, paths: list[Path]) -> None:
        for path in paths if len(paths) < _MANY_CHANGES else [self.index.root]:
            self.index.refresh(path, cancelled_by(self._stopped))
