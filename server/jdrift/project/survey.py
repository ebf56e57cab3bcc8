"""The levels in a folder: one for each module, and one for each source root that differs."""

from collections.abc import Iterator
from pathlib import Path

from jdrift.project.detector import Detector
from jdrift.project.level import Level
from jdrift.workspace.layout import marks_a_module
from jdrift.workspace.walk import own_files

ANY_SOURCE = "Any.java"


def survey(top: Path, detector: Detector) -> list[tuple[Path, Level]]:
    """`top` is absolute. There is always at least one row."""
    files, with_sources = own_files(top), set()
    modules = {file.parent for file in files if marks_a_module(file.name)}
    for folder in {file.parent for file in files if file.suffix == ".java"}:
        module = detector.module_of(folder / ANY_SOURCE)
        with_sources.add(max(top, module.folder) if module else top)
    modules |= with_sources
    aggregators = {above for folder in modules for above in folder.parents} - with_sources
    rows = []
    for folder in sorted(modules or {top}):
        level = detector.level_of(folder / ANY_SOURCE)
        # A pom that only lists modules has no need of a level.
        if level.java or level.problem or folder not in aggregators:
            rows.append((folder, level))
        rows += _differing_roots(folder, detector)
    return rows


def survey_classpaths(top: Path, detector: Detector) -> list[tuple[Path, Level]]:
    """As `survey`, with the source roots whose classpath differs too."""
    rows = dict(survey(top, detector))
    for folder in list(rows):
        classpaths = detector.classpaths_of(folder / ANY_SOURCE)
        around = classpaths.of(folder / ANY_SOURCE)
        roots = {
            root: found
            for root, found in classpaths.source_roots
            if found != around and root.is_relative_to(folder) and root.is_dir()
        }
        for root, found in roots.items():
            if not any(root in inner.parents and roots[inner] == found for inner in roots):
                rows.setdefault(root, detector.level_of(root / ANY_SOURCE))
    return sorted(rows.items())


def _differing_roots(folder: Path, detector: Detector) -> Iterator[tuple[Path, Level]]:
    module = detector.module_of(folder / ANY_SOURCE)
    for root in sorted({root for root, _ in module.source_roots} if module else ()):
        if root != folder and root.is_relative_to(folder) and root.exists():
            level = detector.level_of(root / ANY_SOURCE if root.is_dir() else root)
            around = detector.level_of(root.with_name(ANY_SOURCE))
            if (level.java, level.preview) != (around.java, around.preview):
                yield root, level
