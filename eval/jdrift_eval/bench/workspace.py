"""A scratch copy of a project, in which a case's answer is gone from the disk too."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from jdrift.errors import JdriftError
from jdrift.java.lifetime import Target
from jdrift.project.detector import Detector
from jdrift.project.setting import SETTING_FILE
from jdrift.project.walk import is_build_file, own_files, read_source
from jdrift.storage import write_atomically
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


class Workspace:
    def __init__(self, root: Path, has_files: bool) -> None:
        self.root = root
        self._has_files = has_files
        self._detector = Detector()
        self._stated: Path | None = None

    @contextmanager
    def hiding(self, case: MaskedCase, heading: str | None = None) -> Iterator[Question]:
        if self._has_files:
            path = self.root / case.path
            text = self._source(path, case)
            before, after = text[: case.start], text[case.end :]
        else:
            path, text = self.root / _LONE_CLASS, ""
            before, after = f"class Lone {{\n{case.before}", f"{case.after}\n}}\n"
        self._state_level(path, case.target)
        path.write_text(before + after, "utf-8", newline="\n")
        heading = heading or case.scenario.name
        yield Question(path, case.target, before, after, case.before, case.after, heading)
        path.write_text(text, "utf-8", newline="\n")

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

    def _source(self, path: Path, case: MaskedCase) -> str:
        is_ours = path.resolve().is_relative_to(self.root) and path.is_file()
        text = read_source(path) if is_ours else ""
        method = case.before + case.answer + case.after
        if not text.startswith(method, case.start - len(case.before)):
            raise JdriftError(
                f"{case.path} of {case.repository} has changed since its cases were made:"
                " run again, or get the corpus again"
            )
        return text


@contextmanager
def scratch_copy(project: Path | None) -> Iterator[Workspace]:
    """Has sources and build files, and neither history nor build output."""
    if project and not project.is_dir():
        raise JdriftError(f"{project} is missing: run `jdrift corpus`, or name it with --corpus")
    with TemporaryDirectory(prefix="jdrift-") as scratch:
        root = Path(scratch).resolve()
        for path in own_files(project) if project else ():
            if project and (path.suffix == ".java" or is_build_file(path)):
                copy = root / path.relative_to(project)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        yield Workspace(root, has_files=project is not None)
