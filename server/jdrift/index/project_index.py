"""One workspace's Java, as tokens and as symbols."""

import logging
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jdrift.background import FailureLog
from jdrift.cancellation import CheckCancelled, never_cancelled
from jdrift.index.classpaths import ClasspathCache, ClasspathKey
from jdrift.index.lexicon import Lexicon
from jdrift.index.recent_edits import RecentEdits
from jdrift.index.source_file import SourceFile, is_generated
from jdrift.index.token_corpus import TokenCorpus
from jdrift.java.redaction import CredentialMemory
from jdrift.java.symbols.classpath import UNKNOWN, Classpath
from jdrift.java.symbols.table import Header, SourceSet, SymbolTable
from jdrift.project.detector import Detector
from jdrift.project.workspace import open_workspace
from jdrift.workspace.disk import Stamp, stamp_of
from jdrift.workspace.documents import Document

MAX_WORDS = 12_000_000

logger = logging.getLogger(__name__)


class _Entry(NamedTuple):
    stamp: Stamp
    encoding: str
    place: ClasspathKey
    is_output: bool


class ProjectIndex:
    """One thread may refresh it while another asks. What it hands out never changes."""

    def __init__(self, root: Path, detector: Detector | None = None, waits: bool = True) -> None:
        """Unless it `waits`, a request does without libraries until `classpaths` is refreshed."""
        self.root = root
        self.detector = detector or Detector()
        self.workspace = open_workspace(root, self.detector)
        self.classpaths = ClasspathCache(self.detector)
        self.credentials: defaultdict[Path, CredentialMemory] = defaultdict(CredentialMemory)
        self.removals = 0
        """How many files have left the index, as they do when they become ignored."""
        self._waits = waits
        self._lock = threading.RLock()
        self._idle = threading.Event()
        self._idle.set()
        self._symbols = SymbolTable(self.workspace.read)
        self._lexicon = Lexicon()
        self._entries: dict[Path, _Entry] = {}
        self._files: dict[Path, SourceFile] = {}
        self._words = 0
        self._unread: set[Path] = set()
        self._crowded_out: set[Path] = set()
        self._failed: dict[Path, str] = {}
        self._log = FailureLog(logger)
        self._edits = RecentEdits(self._lexicon)
        self._arranged: tuple[Path, ClasspathKey, TokenCorpus] | None = None

    @property
    def is_full(self) -> bool:
        return bool(self._crowded_out)

    @property
    def problem(self) -> str | None:
        """Why some file is missing from the index."""
        return next(iter(self._failed.copy().values()), None) or self.workspace.problem

    @property
    def _has_room(self) -> bool:
        return self._words < MAX_WORDS

    def refresh(
        self, path: Path | None = None, check_cancelled: CheckCancelled = never_cancelled
    ) -> None:
        """Reads what has changed at or below the path, on disk or in its build."""
        path = path or self.root
        sources = self.workspace.sources(path)
        place_in, encodings_in = cache(self._place_in), cache(self.detector.encodings_in)
        found = dict.fromkeys(sources.own, False) | dict.fromkeys(sources.generated, True)
        below = os.path.join(path, "")  # noqa: PTH118 - comparing strings is far faster
        with self._lock:
            for file in [f for f in self._entries if f == path or str(f).startswith(below)]:
                if file not in found:
                    self._forget(file)
        for file, is_output in found.items():
            folder = file.parent
            entry = _Entry(stamp_of(file), encodings_in(folder)(file), place_in(folder), is_output)
            if (known := self._entries.get(file)) == entry:
                continue
            if known and (known.stamp, known.encoding) == (entry.stamp, entry.encoding):
                self._move(file, entry.place)
            else:
                self._read_when_idle(file, entry, check_cancelled)
        for file in sorted(self._crowded_out.copy()):
            if self._has_room and (waiting := self._entries.get(file)):
                self._read_when_idle(file, waiting, check_cancelled)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Holds back `refresh`, so that a request has the CPU to itself."""
        self._idle.clear()
        try:
            yield
        finally:
            self._idle.set()

    def paths(self) -> list[Path]:
        """The files whose text may be suggested."""
        with self._lock:
            return sorted(self._files)

    def edit(self, path: Path, document: Document | str | None) -> None:
        """Notes the editor's document, or None once it is closed. It never waits."""
        self.workspace.edit(path, document)
        self._unread.add(path)

    def classpath(self, path: Path) -> Classpath:
        return self._classpath(path, self._catch_up(path))

    def around(self, path: Path) -> tuple[TokenCorpus, Classpath]:
        """The other files' tokens, and this file's classpath. Its own text is in the request."""
        place = self._catch_up(path)
        with self._lock:
            if self._arranged is None or self._arranged[:2] != (path, place):
                others = (file for name, file in self._files.items() if name != path)
                module, java = place.source_set.module, place.java
                arranged = TokenCorpus(self._lexicon, others, path, module, java, self._edits.spans)
                self._arranged = path, place, arranged
            arranged = self._arranged[2]
        return arranged, self._classpath(path, place)

    def source_set(self, path: Path) -> SourceSet:
        return self.placement(path).source_set

    def placement(self, path: Path) -> ClasspathKey:
        return self._place_in(path.parent)

    def _classpath(self, path: Path, place: ClasspathKey) -> Classpath:
        self.classpaths.want(place, path)
        if self._waits and self.classpaths.of(place) is None:
            self.classpaths.refresh()
        dependencies = self.classpaths.of(place) or UNKNOWN
        return Classpath(self._symbols, path, place.source_set, dependencies)

    def _place_in(self, folder: Path) -> ClasspathKey:
        built = self.detector.membership_of(folder / "Any.java")
        module = self.classpaths.module_of(folder, built.module)
        kind = built._replace(module=module).kind_in(folder, self.root)
        source_set = SourceSet(module, kind.is_test, self.workspace.lombok_config(folder))
        return ClasspathKey(source_set, built.kind.name if built.kind else None, built.java)

    def _catch_up(self, path: Path) -> ClasspathKey:
        """Reads the edited documents, and any change to this file's build that no watcher saw."""
        self._read_edits(but=path)
        place, known = self._place_in(path.parent), self._entries.get(path)
        if known and known.place != place:
            place_in = cache(self._place_in)
            for file in self._entries.copy():
                self._move(file, place_in(file.parent))
        return place

    def _move(self, path: Path, place: ClasspathKey) -> None:
        """Moves a file to another module or level, without reading it again."""
        with self._lock:
            if not (entry := self._entries.get(path)) or entry.place == place:
                return
            self._entries[path] = entry._replace(place=place)
            if header := self._symbols.header(path):
                self._symbols.put(path, header := replace(header, source_set=place.source_set))
                if file := self._files.get(path):
                    self._replace(path, replace(file, header=header, java=place.java))

    def _read_edits(self, but: Path) -> None:
        with self._lock:
            for path in self._unread - {but}:
                self._unread.discard(path)
                if entry := self._entries.get(path):
                    self._read(path, entry)

    def _read_when_idle(self, path: Path, entry: _Entry, check_cancelled: CheckCancelled) -> None:
        self._idle.wait()
        check_cancelled()
        with self._lock:
            self._read(path, entry)

    def _read(self, path: Path, entry: _Entry) -> None:
        """A file that cannot be indexed is left out until it changes."""
        is_typed = path in self._entries and self.workspace.is_typed_in(path)
        earlier, self._entries[path] = self._files.get(path), entry
        try:
            self._index(path, entry)
            self._edits.follow(path, earlier, self._files.get(path), is_typed)
        except Exception as error:
            self._forget(path)
            self._entries[path] = entry
            self._failed[path] = f"{path} cannot be indexed: see the log"
            self._log.report(f"{path} cannot be indexed", error)
        else:
            self._failed.pop(path, None)

    def _index(self, path: Path, entry: _Entry) -> None:
        text, place = self.workspace.read(path, entry.encoding), entry.place
        header = Header.read(path, text, place.source_set) if text else None
        self._symbols.put(path, header)
        self._crowded_out.discard(path)
        if (
            not (text and header)
            or entry.is_output
            or is_generated(path.relative_to(self.root), text)
        ):
            self._replace(path, None)
        elif path in self._files or self._has_room:
            self._replace(
                path,
                SourceFile.read(header, text, self._lexicon, place.java, self.credentials[path]),
            )
        else:
            self._crowded_out.add(path)

    def _forget(self, path: Path) -> None:
        del self._entries[path]
        self.removals += 1
        self._failed.pop(path, None)
        self._crowded_out.discard(path)
        self._edits.forget(path)
        self._symbols.put(path, None)
        self._replace(path, None)

    def _replace(self, path: Path, file: SourceFile | None) -> None:
        old = self._files.pop(path, None)
        if file:
            self._files[path] = file
        self._words += len(file.code if file else ()) - len(old.code if old else ())
        if self._arranged and self._arranged[0] != path:
            self._arranged = None
