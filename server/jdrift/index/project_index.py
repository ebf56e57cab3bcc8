"""One workspace's Java files, as they are on disk or in the editor."""

import os
import threading
from dataclasses import replace
from pathlib import Path

from jdrift.index.arrangement import Arrangement
from jdrift.index.lexicon import Lexicon
from jdrift.index.source_file import SourceFile, is_generated
from jdrift.models.interface import Checkpoint, never_cancelled
from jdrift.project.detector import Detector
from jdrift.project.level import Module
from jdrift.project.walk import own_files, read_source
from jdrift.workspace.disk import Stamp, stamp_of

MAX_FILE_BYTES = 1_000_000
MAX_WORDS = 12_000_000
_RECENT_EDITS = 5


class ProjectIndex:
    """Hold `lock` while using an arrangement: indexing then waits, and leaves the CPU alone."""

    def __init__(self, root: Path, detector: Detector | None = None) -> None:
        self.root = root
        self.lock = threading.RLock()
        self._detector = detector or Detector()
        self._lexicon = Lexicon()
        self._files: dict[Path, SourceFile] = {}
        self._words = 0
        self._stamps: dict[Path, Stamp] = {}
        self._unsaved: dict[Path, str] = {}
        self._unread: set[Path] = set()
        self._crowded_out: set[Path] = set()
        self._edits: dict[Path, range] = {}
        self._arranged: tuple[Path, Arrangement] | None = None

    @property
    def is_full(self) -> bool:
        return bool(self._crowded_out)

    @property
    def _has_room(self) -> bool:
        return self._words < MAX_WORDS

    def refresh(self, path: Path | None = None, checkpoint: Checkpoint = never_cancelled) -> None:
        """Reads what has changed on disk, at or below the path."""
        path = path or self.root
        modules: dict[Path, Module | None] = {}
        found = set()
        for file in own_files(self.root, ".java", within=path):
            found.add(file)
            if self._stamps.get(file) != (stamp := stamp_of(file)):
                checkpoint()
                if file.parent not in modules:
                    modules[file.parent] = self._detector.module_of(file)
                with self.lock:
                    self._stamps[file] = stamp
                    if file not in self._unsaved or file not in self._files:
                        self._read(file, modules[file.parent])
        with self.lock:
            below = os.path.join(path, "")  # noqa: PTH118 - comparing strings is far faster
            for file in [f for f in self._stamps if f == path or str(f).startswith(below)]:
                if file not in found:
                    del self._stamps[file]
                    self._crowded_out.discard(file)
                    self._replace(file, None)
            waiting = sorted(self._crowded_out) if self._has_room else []
        for file in waiting:
            if not self._has_room:
                break
            checkpoint()
            with self.lock:
                self._read(file, self._detector.module_of(file))

    def relocate(self) -> None:
        """Looks up each file's module and level again, after a build has changed."""
        with self.lock:
            folders = {file.folder: file.path for file in self._files.values()}
        modules = {folder: self._detector.module_of(path) for folder, path in folders.items()}
        with self.lock:
            for path, file in self._files.items():
                module, java = _place(path, modules.get(file.folder))
                if file.folder in modules and (module, java) != (file.module, file.java):
                    self._files[path] = replace(file, module=module, java=java)
            self._arranged = None

    def paths(self) -> list[Path]:
        with self.lock:
            return sorted(self._files)

    def edit(self, path: Path, text: str | None) -> None:
        """Notes the editor's text, or None once it is closed. It never waits."""
        if text is None:
            self._unsaved.pop(path, None)
        else:
            self._unsaved[path] = text
        self._unread.add(path)

    def around(self, path: Path) -> Arrangement:
        """Never with the file itself: a request's text is all that is known of that."""
        with self.lock:
            for edited in self._unread - {path}:
                self._unread.discard(edited)
                if edited in self._stamps:
                    self._read_edit(edited)
            if self._arranged is None or self._arranged[0] != path:
                place, known = _place(path, self._detector.module_of(path)), self._files.get(path)
                if known and (known.module, known.java) != place:  # its build has changed
                    self.relocate()
                others = (file for name, file in self._files.items() if name != path)
                self._arranged = path, Arrangement(self._lexicon, others, path, *place, self._edits)
            return self._arranged[1]

    def _read_edit(self, path: Path) -> None:
        earlier = self._files.get(path)
        self._read(path, self._detector.module_of(path))
        now = self._files.get(path) if path in self._unsaved else None
        if earlier and now and (span := now.edited_since(earlier)):
            self._edits = dict([*self._edits.items(), (path, span)][-_RECENT_EDITS:])

    def _read(self, path: Path, module: Module | None) -> None:
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                text = ""
            elif (unsaved := self._unsaved.get(path)) is not None:
                text = unsaved[:MAX_FILE_BYTES]
            else:
                text = read_source(path)
        except OSError:  # it has just gone, or is not ours to read
            text = ""
        has_room = path in self._files or self._has_room
        (self._crowded_out.discard if has_room else self._crowded_out.add)(path)
        if text and has_room and not is_generated(path.relative_to(self.root), text):
            self._replace(path, SourceFile.read(path, text, self._lexicon, *_place(path, module)))
        else:
            self._replace(path, None)

    def _replace(self, path: Path, file: SourceFile | None) -> None:
        old = self._files.pop(path, None)
        if file:
            self._files[path] = file
        self._words += len(file.code if file else ()) - len(old.code if old else ())
        if not (old and file and old.code.ids.tobytes() == file.code.ids.tobytes()):
            self._edits.pop(path, None)
        if self._arranged and self._arranged[0] != path:
            self._arranged = None


def _place(path: Path, module: Module | None) -> tuple[Path | None, int | None]:
    return (module.folder, module.level_of(path).java) if module else (None, None)
