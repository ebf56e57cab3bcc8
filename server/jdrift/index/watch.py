"""Builds an index in the background, and keeps it current."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from jdrift.cancellation import Cancelled, cancelled_by
from jdrift.errors import kind_and_place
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


class IndexKeeper:
    def __init__(self, index: ProjectIndex, on_change: Callable[[], object]) -> None:
        """`on_change` is called from another thread when the state changes."""
        self.index = index
        self.is_built = False
        self._failure: str | None = None
        self._libraries_failed = False
        self._on_change = on_change
        self._stopped = threading.Event()
        self._is_wanted = threading.Event()
        self._refreshed = threading.Condition()
        threading.Thread(target=self._keep, name="index", daemon=True).start()
        threading.Thread(target=self._keep_libraries, name="libraries", daemon=True).start()

    def libraries_of(self, path: Path) -> tuple[bool, str | None]:
        """Whether they have been read, and what is wrong with them. Asking has them read."""
        classpaths, source_set = self.index.classpaths, self.index.source_set(path)
        classpaths.want(source_set, path)

        def are_read() -> bool:
            return classpaths.of(source_set) is not None or self._libraries_failed

        with self._refreshed:
            if not are_read():
                self._is_wanted.set()
            # Most are read in a moment, which is not worth a change of state.
            return self._refreshed.wait_for(are_read, _A_MOMENT), classpaths.problem(source_set)

    def _keep_libraries(self) -> None:
        try:
            while not self._stopped.is_set():
                self._is_wanted.wait(_SECONDS_BETWEEN_LOOKS)
                self._is_wanted.clear()
                for path in self.index.workspace.open_paths():
                    self.index.classpaths.want(self.index.source_set(path), path)
                if self.index.classpaths.refresh():
                    with self._refreshed:
                        self._refreshed.notify_all()
                    self._on_change()
        except Exception as error:
            logger.error("%s", kind_and_place(error))
            self._libraries_failed, self._failure = (
                True,
                "reading the libraries failed: see the log",
            )
            self._on_change()

    @property
    def problem(self) -> str | None:
        if self.index.is_full:
            return f"only the first {MAX_WORDS:,} tokens of Java are indexed: list some in .ignore"
        return self._failure or self.index.workspace.problem

    def stop(self) -> None:
        self._stopped.set()

    def _keep(self) -> None:
        try:
            while not self._stopped.is_set():
                try:
                    self._watch()
                except (OSError, RuntimeError) as error:  # as when the system has no watches left
                    self._catch_up(f"changes on disk are seen only every few seconds: {error}")
                    self._stopped.wait(_SECONDS_TO_RETRY)
        except Cancelled:
            pass
        except Exception as error:
            logger.error("%s", kind_and_place(error))
            self.is_built, self._failure = True, "the project index failed: see the log"
            self._on_change()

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
        earlier = self.is_built, self.problem
        self._refresh([self.index.root])
        # A folder that is not there has nothing to watch.
        self.is_built, self._failure = True, failure if self.index.root.is_dir() else None
        if (self.is_built, self.problem) != earlier:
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
