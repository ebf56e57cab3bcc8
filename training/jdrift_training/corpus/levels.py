"""The level of every Java file in a folder."""

import re
from pathlib import Path

from jdrift.java.availability import Target
from jdrift.project.detector import Detector
from jdrift.project.workspace import open_workspace

_JDK_VERSIONS = "javax/lang/model/SourceVersion.java"


def file_levels(
    folder: Path, java: int | None = None, is_snapshot: bool = False
) -> dict[str, Target | None]:
    """`java` is for files whose build does not say. A JDK's own sources tell their release."""
    detector = Detector()
    workspace = open_workspace(folder, detector)
    paths = {path.relative_to(folder).as_posix(): path for path in workspace.own_sources()}
    # A name that is not UTF-8 could not be stored.
    paths = {name: path for name, path in paths.items() if name.isprintable()}
    java = java or next(
        (
            _release(workspace.read(p) or "")
            for name, p in paths.items()
            if name.endswith(_JDK_VERSIONS)
        ),
        None,
    )
    modules = {
        parent: detector.module_of(parent / "Any.java")
        for parent in {p.parent for p in paths.values()}
    }

    def target(path: Path) -> Target | None:
        module = modules[path.parent]
        # A build that happens to lie above the corpus has no say.
        if module is None or (is_snapshot and not module.folder.is_relative_to(folder)):
            return None
        return module.level_of(path).target

    return {name: target(path) or (Target(java) if java else None) for name, path in paths.items()}


def _release(source_version: str) -> int | None:
    return max(map(int, re.findall(r"return RELEASE_(\d+);", source_version)), default=None)
