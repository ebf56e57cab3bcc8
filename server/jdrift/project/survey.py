"""The levels in a folder: one for each module, and one for each source root that differs."""

import os
from collections.abc import Iterator
from pathlib import Path

from jdrift.project.detector import GRADLE_SCRIPTS, Detector
from jdrift.project.level import Level
from jdrift.project.maven.lineage import POM
from jdrift.project.setting import SETTING_FILE

_MODULE_FILES = {POM, *GRADLE_SCRIPTS, SETTING_FILE, ".classpath"}
_OUTPUT_FOLDERS = {"target", "build", "out", "bin"}
_ANY_SOURCE = "Any.java"


def survey(top: Path, detector: Detector) -> list[tuple[Path, Level]]:
    """`top` is absolute. There is always at least one row."""
    modules, with_sources = set(), set()
    for folder, names in _walk(top):
        if _holds_module(names):
            modules.add(folder)
        if any(name.endswith(".java") for name in names):
            module = detector.module_of(folder / _ANY_SOURCE)
            with_sources.add(max(top, module.folder) if module else top)
    modules |= with_sources
    aggregators = {above for folder in modules for above in folder.parents} - with_sources
    rows = []
    for folder in sorted(modules or {top}):
        level = detector.level_of(folder / _ANY_SOURCE)
        # A pom that only lists modules has no need of a level.
        if level.java or level.problem or folder not in aggregators:
            rows.append((folder, level))
        rows += _differing_roots(folder, detector)
    return rows


def _differing_roots(folder: Path, detector: Detector) -> Iterator[tuple[Path, Level]]:
    module = detector.module_of(folder / _ANY_SOURCE)
    for root in sorted({root for root, _ in module.source_roots} if module else ()):
        if root != folder and root.is_relative_to(folder) and root.exists():
            level = detector.level_of(root / _ANY_SOURCE if root.is_dir() else root)
            around = detector.level_of(root.with_name(_ANY_SOURCE))
            if (level.java, level.preview) != (around.java, around.preview):
                yield root, level


def _walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    for path, below, names in os.walk(top):
        folder = Path(path)
        below[:] = [name for name in below if not _is_skipped(folder / name, names)]
        yield folder, names


def _is_skipped(folder: Path, neighbours: list[str]) -> bool:
    if folder.name.startswith(".") or folder.name == "node_modules":
        return True
    # `build` may also be a package, or a module.
    return (
        folder.name in _OUTPUT_FOLDERS
        and _holds_module(neighbours)
        and not any(os.path.lexists(folder / name) for name in _MODULE_FILES)
    )


def _holds_module(names: list[str]) -> bool:
    return any(name in _MODULE_FILES or name.endswith(".iml") for name in names)
