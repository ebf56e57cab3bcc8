"""A scratch copy of a project, in which a case's answer is gone from the disk too."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.index.project_index import ProjectIndex
from jdrift.java.availability import Target
from jdrift.project.detector import Detector
from jdrift.project.setting import SETTING_FILE
from jdrift.project.workspace import open_workspace
from jdrift.storage import write_atomically
from jdrift.workspace.layout import is_build_file
from jdrift.workspace.walk import own_files
from jdrift_training.dataset.cases import MaskedCase

_LONE_CLASS = "Lone.java"


@dataclass(frozen=True)
class Question:
    """All that a completer is told."""

    path: Path
    target: Target | None
    before: str
    after: str
    method_before: str
    method_after: str
    heading: str
    """The study's word for the scenario."""
    unsaved: tuple[tuple[Path, str], ...] = ()
    """The other files that the user has edited and left open, with their text."""


class Scratch:
    def __init__(self, root: Path, has_files: bool) -> None:
        self.root = root
        self._has_files = has_files
        self._detector = Detector()
        self.workspace = open_workspace(root, self._detector)
        self._stated: Path | None = None

    @cached_property
    def project(self) -> ProjectIndex:
        project = ProjectIndex(self.root, self._detector)
        project.refresh()
        return project

    def write(self, path: Path, text: str) -> None:
        """As its build here declares, which is how a server will read it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, self._detector.encoding_of(path), "replace", newline="\n")
        if "project" in vars(self):  # it has been built
            self.project.refresh(path)

    @contextmanager
    def hiding(self, case: MaskedCase, heading: str | None = None) -> Iterator[Question]:
        if self._has_files:
            path = self.root / case.path
            text, start = self._find(path, case)
            before, after = text[:start], text[start + len(case.answer) :]
        else:
            path, text = self.root / _LONE_CLASS, ""
            before, after = f"class Lone {{\n{case.before}", f"{case.after}\n}}\n"
        self._state_level(path, case.target)
        self.write(path, before + after)
        heading = heading or case.heading
        yield Question(path, case.target, before, after, case.before, case.after, heading)
        self.write(path, text)

    @contextmanager
    def with_unsaved(self, question: Question) -> Iterator[None]:
        """Gives the index the user's unsaved edits, which it then counts as the recent ones."""
        self.project.around(question.path)  # reads the files that the last case has closed
        for path, text in question.unsaved:
            self.project.edit(path, text)
        yield
        for path, _ in question.unsaved:
            self.project.edit(path, None)

    def _state_level(self, path: Path, target: Target | None) -> None:
        """A server reads it from the disk. It is the whole module's, which ranks its files."""
        if self._stated:  # it would override the builds below it
            self._stated.unlink()
            self._stated = None
        if target and self._detector.level_of(path).target != target:
            module = self._detector.module_of(path)
            is_inside = module and module.folder.is_relative_to(self.root)
            self._stated = (module.folder if module and is_inside else self.root) / SETTING_FILE
            setting = f"java = {target.java}\npreview = {str(target.preview).lower()}\n"
            write_atomically(self._stated, setting)

    def _find(self, path: Path, case: MaskedCase) -> tuple[str, int]:
        """The file, and where its answer starts. A stored offset may count another decoding."""
        is_ours = path.resolve().is_relative_to(self.root)
        text = (self.workspace.read(path) if is_ours else None) or ""
        copies = re.finditer(re.escape(case.method), text)
        if not (starts := [copy.start() + len(case.before) for copy in copies]):
            raise JdriftError(
                f"{case.path} of {case.repository} has changed since its cases were made:"
                " run again, or get the corpus again"
            )
        return text, min(starts, key=lambda start: abs(start - case.start))


@contextmanager
def scratch_copy(project: Path | None) -> Iterator[Scratch]:
    """Has sources and build files, and no history."""
    if project and not project.is_dir():
        raise JdriftError(f"{project} is missing: run `jdrift corpus`, or name it with --corpus")
    with TemporaryDirectory(prefix="jdrift-") as folder:
        scratch = Scratch(Path(folder).resolve(), has_files=project is not None)
        if project:
            _copy(project, scratch)
        yield scratch


def _copy(project: Path, scratch: Scratch) -> None:
    for path in filter(is_build_file, own_files(project)):
        copy = scratch.root / path.relative_to(project)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    workspace = open_workspace(project)
    for path in chain(*workspace.sources()):
        if (text := workspace.read(path)) is not None:
            scratch.write(scratch.root / path.relative_to(project), text)
